import { createInterface } from "node:readline";
import type { ReadStream } from "node:tty";
import { linkedController, sleep } from "../../runtime/signals.js";
import { nextChunk } from "./lines.js";
import type { Screen } from "./screen.js";

const CTRL_C = "\x03";
const CTRL_D = "\x04";
const ESCAPE = "\x1b";

/** Thrown through a dialog when its input has ended or its signal has aborted. */
export class NoAnswer extends Error {}

/** A terminal's keys, in raw mode while a dialog lasts. */
export class Keyboard {
  readonly #input: ReadStream;
  readonly #screen: Screen;
  readonly #signal: AbortSignal;
  readonly #wasRaw: boolean;

  constructor(input: ReadStream, screen: Screen, signal: AbortSignal) {
    this.#input = input;
    this.#screen = screen;
    this.#signal = signal;
    this.#wasRaw = input.isRaw;
    input.setRawMode(true);
  }

  release(): void {
    if (this.#input.readable) this.#input.setRawMode(this.#wasRaw);
  }

  /** Drops what is typed for a moment, so that a key meant for something else cannot answer the next question. */
  async discardFor(ms: number): Promise<void> {
    const over = linkedController(this.#signal);
    const timer = sleep(ms, over.signal).then(() => over.abort());
    try {
      while ((await this.#read(over.signal)) !== undefined);
    } finally {
      over.abort();
      await timer;
    }
  }

  /** Waits for one of the keys, or for a whole word in their place. Pasted text that merely holds one is ignored. */
  async choose<Choice>(choices: Record<string, Choice>): Promise<Choice> {
    for (;;) {
      const typed = await this.#read(this.#signal);
      if (typed === undefined || typed === CTRL_D) throw new NoAnswer();
      const key = typed === ESCAPE ? "escape" : typed.trim().toLowerCase();
      if (Object.hasOwn(choices, key)) return choices[key] as Choice;
    }
  }

  /** A line, edited in place. Undefined if Ctrl-C or Ctrl-D gave it up. */
  async line(prompt: string, initial = ""): Promise<string | undefined> {
    const signal = this.#signal;
    if (signal.aborted) throw new NoAnswer();
    const editor = createInterface({ input: this.#input, output: this.#screen.output, terminal: true, prompt, signal });
    const typed = await new Promise<string | undefined>((resolve) => {
      const giveUp = (): void => resolve(undefined);
      editor.on("line", resolve).on("SIGINT", giveUp).on("close", giveUp).on("error", giveUp).prompt();
      editor.write(initial);
    });
    editor.close();
    if (signal.aborted || !this.#input.readable) throw new NoAnswer();
    this.#input.setRawMode(true);
    if (typed === undefined) await this.#screen.print("");
    return typed;
  }

  /** Hands the terminal to another program for a while. */
  async withoutRawMode<Result>(use: () => Promise<Result>): Promise<Result> {
    this.#input.setRawMode(false);
    try {
      return await use();
    } finally {
      this.#input.setRawMode(true);
    }
  }

  async #read(signal: AbortSignal): Promise<string | undefined> {
    const typed = (await nextChunk(this.#input, signal))?.toString();
    if (!typed?.includes(CTRL_C)) return typed;
    // Raw mode has kept the terminal from doing this itself.
    this.release();
    process.kill(process.pid, "SIGINT");
    throw new NoAnswer();
  }
}
