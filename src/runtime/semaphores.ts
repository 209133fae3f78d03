interface Queue {
  free: number;
  holders: number;
  waiting: { places: number; start(): void }[];
}

/** A first-come, first-served semaphore for each name. A name that nobody is using takes no memory. */
export class Semaphores {
  readonly #capacity: number;
  readonly #queues = new Map<string, Queue>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** How many hold or wait for this name. */
  users(name: string): number {
    const queue = this.#queues.get(name);
    return queue ? queue.holders + queue.waiting.length : 0;
  }

  /** Waits for that many places, or for all if it has fewer. Gives the function that frees them. */
  acquire(name: string, wanted = 1): Promise<() => void> {
    const queue = this.#queues.get(name) ?? { free: this.#capacity, holders: 0, waiting: [] };
    this.#queues.set(name, queue);
    const places = Math.min(wanted, this.#capacity);
    const release = (): void => {
      queue.free += places;
      queue.holders--;
      this.#startWaiting(name, queue);
    };
    return new Promise((resolve) => {
      queue.waiting.push({ places, start: () => resolve(release) });
      this.#startWaiting(name, queue);
    });
  }

  #startWaiting(name: string, queue: Queue): void {
    for (let [next] = queue.waiting; next && next.places <= queue.free; [next] = queue.waiting) {
      queue.waiting.shift();
      queue.free -= next.places;
      queue.holders++;
      next.start();
    }
    if (queue.holders === 0) this.#queues.delete(name);
  }
}
