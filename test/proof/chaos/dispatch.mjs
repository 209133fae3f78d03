import { EventEmitter } from "node:events";
import { draw } from "../seeded.mjs";
import { roundOf } from "./plan.mjs";

const IN_FLIGHT = 48;

/** Sends each round to two workers at once, and again to one that was killed. Emits `finished` as each round is. */
export class Dispatch extends EventEmitter {
  #seed;
  #workers;
  #queue = [];
  /** By round, the workers that have yet to report it. */
  #owing = new Map();
  reports = [];

  constructor(seed, workers) {
    super();
    this.#seed = seed;
    this.#workers = workers;
    for (const worker of workers) {
      worker.on("message", (message) => message.results && this.#receive(worker, message));
      worker.on("ready", () => {
        for (const [round, owing] of this.#owing) if (owing.has(worker)) worker.send({ round });
      });
    }
  }

  /** Resolves once every worker has reported on all of them. */
  async run(rounds) {
    this.#queue = rounds.toReversed();
    this.#fill();
    while (this.#owing.size > 0) await new Promise((resolve) => this.once("finished", resolve));
  }

  #fill() {
    while (this.#owing.size < IN_FLIGHT && this.#queue.length > 0) {
      const round = this.#queue.pop();
      const order = (worker) => draw(this.#seed, round, this.#workers.indexOf(worker));
      // Two callers without ids would be two calls.
      const callers = roundOf(this.#seed, round).key ? 2 : 1;
      const chosen = this.#workers.toSorted((a, b) => order(a) - order(b)).slice(0, callers);
      this.#owing.set(round, new Set(chosen));
      for (const worker of chosen) worker.send({ round });
    }
  }

  #receive(worker, report) {
    this.reports.push(report);
    const owing = this.#owing.get(report.round);
    owing.delete(worker);
    if (owing.size > 0) return;
    this.#owing.delete(report.round);
    this.#fill();
    this.emit("finished");
  }
}
