import type { Delivery } from "../core/notice.js";
import type { Check } from "../schema/options.js";

export const ENDPOINT: Check = [
  (value) => {
    const url = typeof value === "string" && URL.canParse(value) ? new URL(value) : undefined;
    return url !== undefined && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  },
  "an http or https URL with no user or password in it",
];

/** A date is counted from the sender's own `Date`, since its clock may not be ours. */
export function retryAfterMs(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  if (/^\d+(\.\d+)?$/.test(value)) return Math.ceil(Number(value) * 1000);
  // HTTP's oldest form of date names no zone, and is in GMT as the others are.
  const timeOf = (date: string): number =>
    /[a-z]{3}/i.test(date) ? Date.parse(`${date.replace(/ GMT$/, "")} GMT`) : NaN;
  const ms = timeOf(value) - (timeOf(headers.get("date") ?? "") || Date.now());
  return ms > 0 ? ms : undefined;
}

/** Only its code: the text of a network error names the host. */
function causeOf(error: unknown): string {
  const { code, message } = Object(Object(error).cause) as { code?: unknown; message?: unknown };
  if (message === "bad port") return "its port is one that the Fetch standard blocks";
  return typeof code === "string" && /^[A-Z\d_]+$/.test(code) ? `no answer (${code})` : "no answer";
}

/** One attempt. A redirect is not followed, and the reply's body is never read. */
export async function postJson(
  url: string,
  { body, headers, signal }: { body: string; headers: Record<string, string>; signal: AbortSignal },
): Promise<Delivery> {
  let response: Response;
  try {
    response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", "user-agent": "holdpoint", ...headers },
      body,
      redirect: "manual",
      signal,
    });
  } catch (error) {
    return { status: "failed", cause: causeOf(error) };
  }
  response.body?.cancel().catch(() => {});
  if (response.ok) return { status: "sent" };
  const cause = `HTTP ${response.status}${response.status < 400 ? ", a redirect, which is not followed" : ""}`;
  if (response.status === 410) return { status: "gone", cause };
  return { status: "failed", cause, afterMs: retryAfterMs(response.headers) };
}
