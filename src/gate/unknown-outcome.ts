// Which errors leave open whether a tool's effect happened. The shapes are those that common clients really throw.
import { describeError } from "../core/errors.js";

const CODES = new Set<unknown>([
  // Node's sockets, streams and child processes; axios and got use these too.
  "ETIMEDOUT",
  "ETIMEOUT",
  "TIMEOUT",
  "ESOCKETTIMEDOUT",
  "ECONNRESET",
  "ECONNABORTED",
  "ENETRESET",
  "EPIPE",
  "ABORT_ERR",
  "ERR_CANCELED",
  "ERR_SOCKET_CLOSED",
  "ERR_STREAM_PREMATURE_CLOSE",
  "ERR_HTTP2_SESSION_ERROR",
  "ERR_HTTP2_STREAM_ERROR",
  "ERR_HTTP2_STREAM_CANCEL",
  "ERR_CHILD_PROCESS_STDIO_MAXBUFFER",
  // fetch
  "UND_ERR_SOCKET",
  "UND_ERR_ABORTED",
  "UND_ERR_HEADERS_TIMEOUT",
  "UND_ERR_BODY_TIMEOUT",
  "UND_ERR_RES_CONTENT_LENGTH_MISMATCH",
  // mysql2, then postgres.js
  "PROTOCOL_CONNECTION_LOST",
  "PROTOCOL_SEQUENCE_TIMEOUT",
  "CONNECTION_CLOSED",
  "CONNECTION_DESTROYED",
  // SQLSTATE: the connection failed, the commit's fate is unknown, or the server went down.
  "08006",
  "08007",
  "40003",
  "57P01",
  "57P02",
]);

/** By name and not by class, since a second copy of a package has classes of its own. */
const NAMES =
  /^(OutcomeUnknown|StripeAPIError|Mongo\w*NetworkError)$|Timeout|(Abort|Connection|ClosedUnexpectedly)Error$/;

const TEXTS = [
  /timed out|time-?out (of|after|exceeded|expired|awaiting|\d+ ?ms)|(read|query|operation|request|response|socket|gateway) time-?out|^timeout$/i,
  /deadline[ _]exceeded|bad gateway|\b(HTTP|status|code|error|failed|returned|responded|with)\W{0,3}50[24]\b|^50[24]\b/i,
  /socket hang up|other side closed|closed the connection|broken pipe|\bECONNRESET\b/i,
  /\b(connection|socket) ((is|was|has been) )?(unexpectedly )?(reset|terminated|closed|ended|lost|dropped|aborted)/i,
  /lost connection/i,
  // gRPC says UNAVAILABLE both for a connection that broke and for one that was never made.
  /^1 CANCELLED:|^13 INTERNAL: Received RST_STREAM|^14 UNAVAILABLE: (?!No connection established|Name resolution)/,
];

/** A gateway lost the server behind it, which may still be at work. 520 and 524 are Cloudflare's forms. */
const GATEWAY_STATUSES = [502, 504, 520, 524];

/** Where libraries keep the error that they wrap. */
const WRAPPED = ["cause", "errors", "original", "originalError", "driverError", "lastError"];
const MAX_ERRORS = 32;

type Fields = Record<string, unknown>;
const fieldsOf = (value: unknown): Fields => Object(value);

function hasOpenStatus({ code, status, statusCode, response, $metadata }: Fields): boolean {
  const replied = [fieldsOf(response).status, fieldsOf(response).statusCode, fieldsOf($metadata).httpStatusCode];
  if ([code, status, statusCode, ...replied].some((each) => GATEWAY_STATUSES.includes(Number(each)))) return true;
  // The server reported success, and reading its reply failed.
  return replied.some((each) => typeof each === "number" && each >= 200 && each < 300);
}

/** `timeout` exits with 124, and a shell with 137 or 143 when its command is killed. */
const KILLED_EXITS: unknown[] = [124, 137, 143];
/** curl's exits for a partial reply, a time-out, an empty reply and a broken connection. */
const CURL_EXITS: unknown[] = [18, 28, 52, 55, 56];

/** `execFile` gives the exit in `code`, and `execFileSync` in `status`. */
function hasOpenExit({ code, status }: Fields, text: string): boolean {
  if (!text.startsWith("Command failed")) return false;
  const exit = status ?? code;
  return KILLED_EXITS.includes(exit) || (/\bcurl\b/.test(text) && CURL_EXITS.includes(exit));
}

function isOpen(error: unknown): boolean {
  const fields = fieldsOf(error);
  const { code, name, syscall, killed, signal } = fields;
  const text = describeError(error);
  return (
    CODES.has(code) ||
    // EHOSTUNREACH, say, on a connection that had been made.
    (syscall === "read" && typeof code === "string" && code.endsWith("UNREACH")) ||
    // A child process that was killed part way, as by the `timeout` of `execFile`.
    killed === true ||
    (typeof signal === "string" && signal.startsWith("SIG")) ||
    [name, fieldsOf(fields.constructor).name].some((each) => typeof each === "string" && NAMES.test(each)) ||
    TEXTS.some((pattern) => pattern.test(text)) ||
    hasOpenStatus(fields) ||
    hasOpenExit(fields, text)
  );
}

/** Whether an error, or one that it wraps, leaves open that the effect happened. A refused connection does not. */
export function leavesOutcomeOpen(thrown: unknown): boolean {
  const errors = [thrown];
  try {
    for (let index = 0; index < Math.min(errors.length, MAX_ERRORS); index++) {
      const error = errors[index];
      if (isOpen(error)) return true;
      const wrapped = WRAPPED.flatMap((field) => fieldsOf(error)[field] ?? []);
      errors.push(...wrapped.slice(0, MAX_ERRORS));
    }
    return false;
  } catch {
    // An error that cannot be examined rules nothing out.
    return true;
  }
}
