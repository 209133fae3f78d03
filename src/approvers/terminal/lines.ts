import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";

/** Far longer than any answer. More of a line is dropped, which cannot turn it into "yes". */
const LONGEST_LINE = 1024;

/** The next chunk; undefined at the end, on an error, or once the signal aborts. The stream is left paused. */
export function nextChunk(input: Readable, signal: AbortSignal): Promise<Buffer | string | undefined> {
  return new Promise((resolve) => {
    if (signal.aborted || !input.readable) return resolve(undefined);
    const finish = (chunk?: Buffer | string): void => {
      input.pause().off("data", finish).off("end", stop).off("close", stop).off("error", stop);
      signal.removeEventListener("abort", stop);
      resolve(chunk);
    };
    const stop = (): void => finish();
    signal.addEventListener("abort", stop);
    input.on("data", finish).on("end", stop).on("close", stop).on("error", stop).resume();
  });
}

/** A stream's lines, read only while one is wanted, so that an idle approver keeps no process alive. */
class Lines {
  readonly #input: Readable;
  readonly #decoder = new StringDecoder("utf8");
  #whole: string[] = [];
  #partial = "";

  constructor(input: Readable) {
    this.#input = input;
  }

  /** Waits for a line without taking it. False at the end of the input, after an error, or once aborted. */
  async hasMore(signal: AbortSignal): Promise<boolean> {
    while (this.#whole.length === 0) {
      const chunk = await nextChunk(this.#input, signal);
      if (chunk === undefined) {
        // A last line may lack its line break. One that an error cut short is no answer.
        if (!this.#input.readableEnded || this.#partial === "") return false;
        [this.#whole, this.#partial] = [[this.#partial], ""];
      } else {
        this.#whole = (this.#partial + this.#decoder.write(chunk)).split("\n");
        const rest = this.#whole.pop() ?? "";
        this.#partial = rest.length > LONGEST_LINE ? "(too long)" : rest;
      }
    }
    return !signal.aborted;
  }

  async next(signal: AbortSignal): Promise<string | undefined> {
    return (await this.hasMore(signal)) ? this.#whole.shift() : undefined;
  }
}

const readers = new WeakMap<Readable, Lines>();

/** One reader for each stream, so that a line read ahead is not lost. */
export function linesOf(input: Readable): Lines {
  const lines = readers.get(input) ?? new Lines(input);
  readers.set(input, lines);
  return lines;
}
