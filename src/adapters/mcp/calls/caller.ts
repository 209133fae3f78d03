import { type Exchange, isCancellation, type MethodCall, type Reply } from "../protocol.js";

/** One `tools/call` request. A call has several where the server asks for input on the way. */
export interface Leg {
  request: MethodCall;
  exchange: Exchange;
  /** Of the HTTP request, in the modern era. */
  headers?: Headers;
  answer(reply: Reply): void;
}

/** A client that has only run out of time will be back for the result, so that is no reason to stop the tool. */
function wantsItStopped(reason: unknown): boolean {
  return isCancellation(reason) && !/timed? ?out/i.test(String(reason.reason));
}

/** The client's side of one call, across its legs. */
export class Caller {
  readonly #gone = new AbortController();
  readonly #cancelled = new AbortController();
  /** Nobody will see the result. Nothing may be started after this. */
  readonly gone: AbortSignal = this.#gone.signal;
  /** The client has asked for the tool to stop. */
  readonly cancelled: AbortSignal = this.#cancelled.signal;
  #leg!: Leg;

  constructor(first: Leg) {
    this.follow(first);
  }

  get leg(): Leg {
    return this.#leg;
  }

  follow(leg: Leg): void {
    this.#leg = leg;
    const { signal } = leg.exchange;
    const leave = (): void => {
      this.#gone.abort();
      if (wantsItStopped(signal.reason)) this.#cancelled.abort(signal.reason);
    };
    if (signal.aborted) leave();
    else signal.addEventListener("abort", leave);
  }

  /** Answers before the gate has, and marks the caller as gone so that the gate starts nothing. */
  dismiss(reply: Reply): void {
    this.#gone.abort();
    this.#leg.answer(reply);
  }
}
