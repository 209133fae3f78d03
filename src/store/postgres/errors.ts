import { describeError, HoldpointError } from "../../core/errors.js";

// By SQLSTATE, or the start of one: https://www.postgresql.org/docs/current/errcodes-appendix.html
const CORRUPT = /^(XX00[12]|42P01|42703)$/;
/** A broken connection, a deadlock, a server that is stopping or starting, or a standby that may yet be promoted. */
const PASSING = /^(08|40001|40P01|57P0[1235]|53300|25P03|25006)/;
const MENDS: [RegExp, string][] = [
  [/^55P03/, "Another process has held a lock for too long."],
  [/^53100/, "The database's disk is full."],
  // The driver itself complains where there is no password at all.
  [/^(28|SASL)/, "Check the user and the password."],
  [/^3D/, "Create the database first."],
  [/^42501/, "Its user needs to own the schema, or be allowed to create it."],
  [/^25006/, "It must be the primary, not a standby."],
];

/** Undefined where the error is not the server's own, such as a socket's. */
function sqlStateOf(error: unknown): string | undefined {
  const { severity, code } = Object(error) as { severity?: unknown; code?: unknown };
  return typeof severity === "string" && typeof code === "string" ? code : undefined;
}

const passing = new WeakSet<object>();

/** Whether the same transaction might succeed on another try. */
export function mayPass(error: unknown): boolean {
  return passing.has(Object(error));
}

/** The driver's error is left off: it can hold the connection's settings, and a row's values. */
export function storeError(label: string, cause: unknown): HoldpointError {
  if (cause instanceof HoldpointError) return cause;
  const sqlState = sqlStateOf(cause);
  const text = describeError(cause instanceof AggregateError ? cause.errors[0] : cause);
  const details = { sqlState };
  if (sqlState && CORRUPT.test(sqlState)) {
    const message = `The store ${label} is corrupt (${text}). Restore it from a backup.`;
    return new HoldpointError("store_corrupt", message, { details });
  }
  const mend = MENDS.find(([state]) => state.test(sqlState ?? text))?.[1] ?? "Check that it is up and can be reached.";
  const error = new HoldpointError("store_unavailable", `The store ${label} cannot be used (${text}). ${mend}`, {
    details,
  });
  if (sqlState === undefined || PASSING.test(sqlState)) passing.add(error);
  return error;
}
