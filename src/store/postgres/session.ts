// What Holdpoint does with the connections of its own pool, and never with those of a program's.
import type { Socket } from "node:net";
import type { PooledClient } from "./pool.js";

/** Some statements vary with their number of parameters. Past so many, one is planned each time. */
const MOST_PREPARED = 200;

/** A pooler makes up the process id that it greets us with. Behind one, the session is others' too. */
export async function isDirect(client: Pick<PooledClient, "query">): Promise<boolean> {
  const { rows } = (await client.query({ text: "SELECT pg_backend_pid() AS pid" })) as { rows: { pid: number }[] };
  return Number(rows[0]?.pid) === (client as { processID?: number }).processID;
}

/** One connection, in pipeline mode: a statement is sent without waiting for the answer to the one before. */
export class Session {
  readonly #socket: Socket;
  readonly #names = new Map<string, string>();
  /** Undefined until it has been asked. */
  direct: boolean | undefined;

  constructor(client: PooledClient) {
    this.#socket = (client as unknown as { connection: { stream: Socket } }).connection.stream;
  }

  /** The name under which the server keeps its plan, if it may. */
  nameOf(sql: string): string | undefined {
    if (this.direct && !this.#names.has(sql) && this.#names.size < MOST_PREPARED) {
      this.#names.set(sql, `holdpoint_${this.#names.size}`);
    }
    return this.#names.get(sql);
  }

  /** What is sent before the next wait goes in one packet. */
  gather(): void {
    if (this.#socket.writableCorked > 0) return;
    this.#socket.cork();
    process.nextTick(() => this.#socket.uncork());
  }

  /** To end it politely would be to wait for answers that may never come. */
  cut(): void {
    this.#socket.destroy();
  }
}
