import type { ChildProcess } from "node:child_process";
import { finished } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { following, pause } from "../core/pause.js";

/** A command that ran has a result, whatever its exit code. */
export interface ShellResult {
  /** 128 and the signal's number, if one killed it. */
  exitCode: number;
  stdout: string;
  stderr: string;
  /** It was killed for taking too long. */
  timedOut?: true;
  /** What the sandbox undid. */
  notes?: string[];
}

/** A process that has left the command's group can hold its pipes open for ever. */
const DRAIN_MS = 1000;

/** The start and the end of a stream, within a fixed amount of memory. */
export class BoundedText {
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);
  #total = 0;
  readonly #half: number;

  constructor(bytes: number) {
    this.#half = Math.ceil(bytes / 2);
  }

  add(chunk: Buffer): void {
    this.#total += chunk.length;
    const room = this.#half - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room)]).subarray(-this.#half);
  }

  toString(): string {
    const missing = this.#total - this.#head.length - this.#tail.length;
    if (missing === 0) return Buffer.concat([this.#head, this.#tail]).toString();
    return `${this.#head}\n[${missing} bytes left out]\n${this.#tail}`;
  }
}

/** Reads what a process that has ended left in its pipes. */
export async function drain({ stdout, stderr }: ChildProcess): Promise<void> {
  const streams = [stdout, stderr].filter((stream) => stream !== null);
  const over = following();
  const closed = Promise.allSettled(streams.map((stream) => finished(stream, { writable: false })));
  await Promise.race([closed, pause(DRAIN_MS, over.signal).then(() => setImmediate())]);
  over.abort();
  for (const stream of streams) stream.destroy();
}

/** Waits for a command's end, and calls `kill` if its time or the signal runs out first. */
export async function endWithin<Ending>(
  ended: Promise<Ending>,
  kill: () => void,
  { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal },
): Promise<{ ending: Ending; killed: boolean }> {
  const over = following(signal);
  const inTime = await Promise.race([ended.then(() => true), pause(timeoutMs, over.signal)]).finally(() =>
    over.abort(),
  );
  if (!inTime) kill();
  const ending = await ended;
  if (!inTime) signal.throwIfAborted();
  return { ending, killed: !inTime };
}
