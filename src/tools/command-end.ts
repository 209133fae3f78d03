import type { ChildProcess } from "node:child_process";
import { finished } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { linkedController, sleep } from "../runtime/signals.js";

/** A process that has left the command's group can hold its pipes open for ever. */
const DRAIN_MS = 1000;

/** Reads what a process that has ended left in its pipes. */
export async function drain({ stdout, stderr }: ChildProcess): Promise<void> {
  const streams = [stdout, stderr].filter((stream) => stream !== null);
  const over = linkedController();
  const closed = Promise.allSettled(streams.map((stream) => finished(stream, { writable: false })));
  await Promise.race([closed, sleep(DRAIN_MS, over.signal).then(() => setImmediate())]);
  over.abort();
  for (const stream of streams) stream.destroy();
}

/** Waits for a command's end, and calls `kill` if its time or the signal runs out first. */
export async function endWithin<Ending>(
  ended: Promise<Ending>,
  kill: () => void,
  { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal },
): Promise<{ ending: Ending; killed: boolean }> {
  const over = linkedController(signal);
  const inTime = await Promise.race([ended.then(() => true), sleep(timeoutMs, over.signal)]).finally(() =>
    over.abort(),
  );
  if (!inTime) kill();
  const ending = await ended;
  if (!inTime) signal.throwIfAborted();
  return { ending, killed: !inTime };
}
