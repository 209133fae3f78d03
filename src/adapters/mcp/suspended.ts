import { randomUUID } from "node:crypto";
import { CODE, failure, type Reply } from "./protocol.js";

/** How long a client may take over a server's question. A person may be answering it. */
const ANSWER_MS = 15 * 60_000;

export const STALE_STATE: Reply = failure(
  CODE.invalidParams,
  "That requestState is unknown, has expired or was used already. Nothing was run for this request.",
);

/** Requests that wait for their client's input. Each is taken up by a token, which works once. */
export class Suspended<Work extends { abandon(): void }> {
  readonly #waiting = new Map<unknown, { work: Work; timer: NodeJS.Timeout }>();

  keep(work: Work): string {
    const token = randomUUID();
    this.#waiting.set(token, { work, timer: setTimeout(() => this.take(token)?.abandon(), ANSWER_MS).unref() });
    return token;
  }

  take(token: unknown, fits: (work: Work) => boolean = () => true): Work | undefined {
    const entry = this.#waiting.get(token);
    if (!entry || !fits(entry.work)) return undefined;
    this.#waiting.delete(token);
    clearTimeout(entry.timer);
    return entry.work;
  }

  abandonAll(): void {
    for (const token of [...this.#waiting.keys()]) this.take(token)?.abandon();
  }
}
