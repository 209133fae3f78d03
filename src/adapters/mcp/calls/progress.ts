import { type Exchange, type Message, type MethodCall, metaOf } from "../protocol.js";

const BEAT_MS = 1000;
/** Progress must rise with every notification. Steps this small leave the server's own figures room. */
const STEP = 1e-6;

/** Tells a client that asked for progress that its call is held, which keeps many clients from giving up. */
export class HeldProgress {
  readonly #beat: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #last = 0;

  constructor(call: MethodCall, { send }: Exchange) {
    const { progressToken } = metaOf(call);
    if (progressToken === undefined) return;
    this.#beat = () => {
      this.#last += STEP;
      const params = { progressToken, progress: this.#last, message: "Waiting for approval in Holdpoint" };
      send({ method: "notifications/progress", params });
    };
  }

  start(): void {
    if (this.#timer || !this.#beat) return;
    this.#beat();
    this.#timer = setInterval(this.#beat, BEAT_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  /** The server's message, with its progress raised above ours if need be. */
  keepRising(message: Message): Message {
    if (this.#last === 0 || message.method !== "notifications/progress") return message;
    if (Number(message.params?.progress) > this.#last) return message;
    this.#last += STEP;
    return { ...message, params: { ...message.params, progress: this.#last } };
  }
}
