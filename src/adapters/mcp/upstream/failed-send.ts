import { describeError, OutcomeUnknown } from "../../../core/errors.js";
import { clip } from "../../../text/visible.js";
import { CODE, failure, objectAt, type Reply } from "../protocol.js";

const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

type SendError = { data?: { status?: number; text?: string }; cause?: { code?: unknown } };

export function statusOf(error: unknown): number | undefined {
  return (Object(error) as SendError).data?.status;
}

function errorIn(body: string | undefined): Reply | undefined {
  try {
    const { code, message, data } = objectAt(JSON.parse(body ?? ""), "error");
    return typeof code === "number" && typeof message === "string" ? failure(code, message, data) : undefined;
  } catch {
    return undefined;
  }
}

/** What a failed HTTP request means: the server's refusal, a request that never arrived, or no knowing. */
export function readFailedSend(error: unknown): Reply | Error {
  const { data, cause } = Object(error) as SendError;
  const status = statusOf(error);
  if (status === undefined) {
    const text = clip(describeError(cause ?? error), 200);
    return NEVER_CONNECTED.test(String(cause?.code))
      ? new Error(`The MCP server cannot be reached: ${text}.`)
      : new OutcomeUnknown(`The connection to the MCP server broke: ${text}.`);
  }
  const answered = `The MCP server answered HTTP ${status}`;
  // A gateway says these while the server behind it may be at work.
  if (status >= 500 || status === 408 || status < 400) return new OutcomeUnknown(`${answered}.`);
  if (status === 401 || status === 403) return new Error(`${answered}. Check the proxy's --header.`);
  if (status === 429) return new Error(`${answered}: too many requests.`);
  return errorIn(data?.text) ?? failure(CODE.invalidRequest, `${answered}.`);
}
