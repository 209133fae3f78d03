import { describeError, HoldpointError } from "../../core/errors.js";

// By SQLSTATE, or the start of one: https://www.postgresql.org/docs/current/errcodes-appendix.html
const CORRUPT = /^(XX00[12]|42P01|42703)$/;
/** A broken connection, a deadlock, a server that is stopping or starting, or a standby that may yet be promoted. */
const TRANSIENT = /^(08|40001|40P01|57P0[1235]|53300|25P03|25006)/;
/** The server is starting, the driver's time for connecting ran out, or Neon's proxy has not yet woken the server. */
const STARTING_UP = /^57P03 |timeout expired|due to connection timeout|connect to (the )?compute node/;
/** By Node's code, or the driver's text. Trying again does not help with these. */
const TLS_HINTS: [RegExp, string][] = [
  [/ERR_TLS_CERT_ALTNAME_INVALID/, "Use the host name that its certificate is for."],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, "Renew its certificate, or correct this machine's clock."],
  [
    /SELF_SIGNED_CERT|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/,
    "Add sslrootcert=FILE to the URL, with your provider's CA certificate. sslmode=no-verify encrypts without checking whom it talks to.",
  ],
  [/^E(NOENT|ACCES) .*, open '/, "Correct the path in sslrootcert, sslcert or sslkey, and let this user read it."],
  [/does not support SSL/, "Turn on TLS there, or on a network that you trust, use sslmode=disable."],
];
const HINTS: [RegExp, string][] = [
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

const transient = new WeakSet<object>();
const startingUp = new WeakSet<object>();

export function isStartingUp(error: unknown): boolean {
  return startingUp.has(Object(error));
}

/** Whether the same transaction might succeed on another try. */
export function isTransient(error: unknown): boolean {
  return transient.has(Object(error));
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
  const ofTls = sqlState ? undefined : TLS_HINTS.find(([fault]) => fault.test(`${Object(cause).code} ${text}`))?.[1];
  const unencrypted =
    sqlState === "28000" && /no encryption|SSL off/.test(text)
      ? "If it demands TLS, add sslmode=require to the URL."
      : undefined;
  const hint =
    ofTls ??
    unencrypted ??
    HINTS.find(([state]) => state.test(sqlState ?? text))?.[1] ??
    "Check that it is up and can be reached.";
  const error = new HoldpointError("store_unavailable", `The store ${label} cannot be used (${text}). ${hint}`, {
    details,
  });
  if (sqlState === undefined ? !ofTls : TRANSIENT.test(sqlState)) transient.add(error);
  if (STARTING_UP.test(`${sqlState} ${text}`)) for (const faults of [transient, startingUp]) faults.add(error);
  return error;
}
