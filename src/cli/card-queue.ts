import { hasCode } from "../core/errors.js";
import type { Inbox } from "../core/inbox.js";
import type { ApprovalRequest } from "../core/request.js";

const EVENT_PAGE = 1000;
/** Somebody who joins a group comes to see older requests, and no event says so. */
const LIST_AGAIN_MS = 60_000;

/** The cards that a terminal has yet to show, oldest first. It lists the open requests, and then follows the events. */
export class CardQueue {
  /** Every event up to here has been taken into account. */
  cursor = "0";
  readonly #inbox: Inbox;
  /** Ids of the requests that may have a card to show. */
  readonly #candidates = new Set<string>();
  /** By request, the fingerprint of the card that was shown. */
  #shown = new Map<string, string>();
  #listedAt = -Infinity;

  constructor(inbox: Inbox) {
    this.#inbox = inbox;
  }

  /** Gives each card once, and again only if it has changed. Undefined if there is none now. */
  async next(): Promise<ApprovalRequest | undefined> {
    const listingIsDue = this.#candidates.size === 0 && performance.now() - this.#listedAt > LIST_AGAIN_MS;
    await (listingIsDue ? this.#list() : this.#readEvents());
    for (const id of this.#candidates) {
      this.#candidates.delete(id);
      const request = await this.#inbox.get(id).catch((error: unknown) => {
        if (!hasCode(error, "not_found")) throw error;
      });
      if (!request || !this.#isNew(request)) continue;
      this.#shown.set(id, request.fingerprint);
      return request;
    }
    return undefined;
  }

  #isNew({ id, status, fingerprint, calls }: ApprovalRequest): boolean {
    return status === "waiting" && calls.length > 0 && this.#shown.get(id) !== fingerprint;
  }

  async #list(): Promise<void> {
    // The cursor comes first, so that nothing falls between the listing and the events.
    this.cursor = (await this.#inbox.events({ last: 1 }))[0]?.cursor ?? "0";
    const open = await this.#inbox.list();
    this.#listedAt = performance.now();
    const ids = new Set(open.map(({ id }) => id));
    this.#shown = new Map([...this.#shown].filter(([id]) => ids.has(id)));
    for (const request of open) if (this.#isNew(request)) this.#candidates.add(request.id);
  }

  async #readEvents(): Promise<void> {
    for (let more = true; more; ) {
      const events = await this.#inbox.events({ after: this.cursor, limit: EVENT_PAGE });
      for (const event of events) {
        if (event.type === "request.waiting" || event.type === "request.voted" || event.type === "request.escalated")
          this.#candidates.add(event.request);
        // It may be reopened, if its edit is refused.
        else if (event.type === "request.decided") this.#shown.delete(event.request);
        this.cursor = event.cursor;
      }
      more = events.length === EVENT_PAGE;
    }
  }
}
