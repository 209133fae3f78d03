// Pipelining and prepared statements. They are used only on Holdpoint's own pool, never on one that a program passes in.
import type { Socket } from "node:net";
import type { PooledClient } from "./pool.js";

/** Some statements vary with their number of parameters. Past so many, one is planned each time. */
const MAX_PREPARED = 200;

/** False behind a pooler such as PgBouncer, which invents the process id that it reports, and shares sessions. */
export async function isDirect(client: Pick<PooledClient, "query">): Promise<boolean> {
  const { rows } = (await client.query({ text: "SELECT pg_backend_pid() AS pid" })) as { rows: { pid: number }[] };
  return Number(rows[0]?.pid) === (client as { processID?: number }).processID;
}

/** One connection, in pipeline mode: a statement is sent without waiting for the answer to the one before. */
export class Pipeline {
  readonly #socket: Socket;
  readonly #names = new Map<string, string>();
  /** Undefined until it has been asked. */
  direct: boolean | undefined;

  constructor(client: PooledClient) {
    this.#socket = (client as unknown as { connection: { stream: Socket } }).connection.stream;
  }

  /** The name of the prepared statement for this SQL. Undefined where it must not be prepared. */
  preparedName(sql: string): string | undefined {
    if (this.direct && !this.#names.has(sql) && this.#names.size < MAX_PREPARED) {
      this.#names.set(sql, `holdpoint_${this.#names.size}`);
    }
    return this.#names.get(sql);
  }

  /** Buffers what is sent in this tick, so that it goes in one packet. */
  cork(): void {
    if (this.#socket.writableCorked > 0) return;
    this.#socket.cork();
    process.nextTick(() => this.#socket.uncork());
  }

  /** Closes the socket at once. A clean shutdown would wait for answers that may never come. */
  destroy(): void {
    this.#socket.destroy();
  }
}
