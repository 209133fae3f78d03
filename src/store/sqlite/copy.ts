import { writeFileSync } from "node:fs";
import { HoldpointError } from "../../core/errors.js";
import { connect } from "./open.js";

/** Writes one snapshot of a store to a new file, while others go on using the store. */
export async function copySqlite(path: string, target: string): Promise<void> {
  const { connection } = await connect(path);
  try {
    // Made here, since it holds secrets and SQLite would let others read it.
    writeFileSync(target, "", { flag: "wx", mode: 0o600 });
    const [check] = await connection.retryWhileBusy(() =>
      connection.all<{ quick_check: string }>("PRAGMA quick_check(1)"),
    );
    if (check?.quick_check !== "ok") {
      throw new HoldpointError("store_corrupt", `The store ${path} is corrupt (${check?.quick_check}).`);
    }
    await connection.retryWhileBusy(() => connection.run("VACUUM INTO ?", target));
  } finally {
    connection.close();
  }
}
