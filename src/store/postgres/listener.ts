import type { Client } from "pg";
import { isDirect } from "./pipeline.js";

const RECONNECT_MS = 1000;

type Listening = Client & { unref?(): void };

/** Hears of other processes' commits, on a connection of its own. Polling covers whatever it misses. */
export class Listener {
  readonly #newClient: () => Listening;
  readonly #isFromOthers: (payload: string) => boolean;
  readonly #onCommit: () => void;
  #client: Listening | undefined;
  #started = false;
  #stopped = false;

  constructor(newClient: () => Client, isFromOthers: (payload: string) => boolean, onCommit: () => void) {
    this.#newClient = newClient;
    this.#isFromOthers = isFromOthers;
    this.#onCommit = onCommit;
  }

  start(): void {
    if (!this.#started) this.#listen().catch(() => {});
    this.#started = true;
  }

  stop(): void {
    this.#stopped = true;
    // Not waited for: a connection that has gone silent would never answer.
    this.#client?.end().catch(() => {});
  }

  async #listen(): Promise<void> {
    if (this.#stopped) return;
    const client = this.#newClient();
    this.#client = client;
    client.on("error", () => void client.end().catch(() => {}));
    client.once("end", () => setTimeout(() => this.#listen().catch(() => {}), RECONNECT_MS).unref());
    client.on("notification", ({ payload = "" }) => this.#isFromOthers(payload) && this.#onCommit());
    try {
      await client.connect();
      client.unref?.();
      // Behind a pooler, LISTEN would stay on a session that other clients get.
      if (!(await isDirect(client))) return this.stop();
      await client.query("LISTEN holdpoint");
      this.#onCommit();
    } catch {
      await client.end();
    }
  }
}
