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
