import type { ChildProcess } from "node:child_process";
import { finished } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { within } from "../runtime/signals.js";

/** A process that has left the command's group can hold its pipes open for ever. */
const DRAIN_MS = 1000;

/** Reads what a process that has ended left in its pipes. */
export async function drain({ stdout, stderr }: ChildProcess): Promise<void> {
  const streams = [stdout, stderr].filter((stream) => stream !== null);
  const closed = Promise.allSettled(streams.map((stream) => finished(stream, { writable: false })));
  // After a stall the timer fires first, though there is still something to read.
  if (!(await within(closed, DRAIN_MS))) await setImmediate();
  for (const stream of streams) stream.destroy();
}

/** Waits for a command's end, and calls `kill` if its time or the signal runs out first. */
export async function endWithin<Ending>(
  ended: Promise<Ending>,
  kill: () => void,
  { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal },
): Promise<{ ending: Ending; killed: boolean }> {
  const inTime = await within(
    ended.then(() => true),
    timeoutMs,
    signal,
  );
  if (!inTime) kill();
  const ending = await ended;
  if (!inTime) signal.throwIfAborted();
  return { ending, killed: !inTime };
}
