/** How long a process gathers its events before it seals them. */
export const SEAL_AFTER_MS = 1000;

/**
 * Links events into the chain after their commit, so that no writer waits for another's hash. A seal covers every
 * process's events, so those of one that died are sealed by the next that writes.
 */
export class Sealer {
  readonly #seal: () => Promise<unknown>;
  #timer: NodeJS.Timeout | undefined;
  #sealing: Promise<void> = Promise.resolve();
  #closed = false;

  constructor(seal: () => Promise<unknown>) {
    this.#seal = seal;
  }

  /** This process has committed events. */
  schedule(): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => this.#run(), SEAL_AFTER_MS).unref();
  }

  /** Seals what is waiting. */
  close(): Promise<void> {
    this.#closed = true;
    if (this.#timer) this.#run();
    return this.#sealing;
  }

  #run(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sealing = this.#sealing.then(this.#seal).then(
      () => {},
      () => this.schedule(),
    );
  }
}
