/** The part of an `AbortSignal` that a wait needs. */
export interface Signal {
  readonly aborted: boolean;
  addEventListener(type: "abort", listener: () => void): void;
  removeEventListener(type: "abort", listener: () => void): void;
}

/**
 * A signal that aborts when told to, or when any that it follows does. Abort it when done, which lets go of them.
 * It is for our own waits, of which one call has several: an `AbortController` takes 15 µs to make and abort, and
 * adding a listener to its signal walks all the others.
 */
export class Halt implements Signal {
  aborted = false;
  /** Most have one listener, and need no set. */
  #first: (() => void) | undefined;
  #others: Set<() => void> | undefined;
  readonly #followed: (Signal | undefined)[];

  constructor(...followed: (Signal | undefined)[]) {
    this.#followed = followed;
    if (followed.some((signal) => signal?.aborted)) this.aborted = true;
    else for (const signal of followed) signal?.addEventListener("abort", this.abort);
  }

  readonly abort = (): void => {
    if (this.aborted) return;
    this.aborted = true;
    for (const signal of this.#followed) signal?.removeEventListener("abort", this.abort);
    this.#first?.();
    for (const listener of this.#others ?? []) listener();
    this.#first = this.#others = undefined;
  };

  addEventListener(_type: "abort", listener: () => void): void {
    this.#first ??= listener;
    if (this.#first !== listener) this.#others = (this.#others ?? new Set()).add(listener);
  }

  removeEventListener(_type: "abort", listener: () => void): void {
    if (this.#first === listener) this.#first = undefined;
    this.#others?.delete(listener);
  }
}
