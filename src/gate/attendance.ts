import type { ApprovalRequest } from "../core/request.js";
import type { GateParts } from "./parts.js";

/** Keeps a person's approver asking about the card that is open now: once for each card, and about no other. */
export class Attendance {
  readonly #attend: GateParts["attend"];
  #current: { card: string; stop: AbortController; asking: Promise<void> } | undefined;

  constructor(attend: GateParts["attend"]) {
    this.#attend = attend;
  }

  async follow(request: ApprovalRequest | undefined): Promise<void> {
    const card = request?.status === "waiting" ? `${request.id} ${request.fingerprint}` : undefined;
    if (card === this.#current?.card) return;
    this.#current?.stop.abort();
    await this.#current?.asking;
    this.#current = undefined;
    if (!request || !card || !this.#attend) return;
    const stop = new AbortController();
    // An approver that fails has deferred, and the request can still be answered elsewhere.
    this.#current = { card, stop, asking: this.#attend(request.id, stop.signal).catch(() => {}) };
  }
}
