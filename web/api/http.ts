import { signal } from "@preact/signals";
import { describeError, type ErrorCode } from "../../src/core/errors.js";
import { setServerTime } from "../state/clock.js";

const TIMEOUT_MS = 20_000;

/** The server's refusal, or `unreachable` where no answer came. */
export class Problem extends Error {
  readonly code: ErrorCode | "unreachable" | "unexpected";
  readonly status: number;
  readonly details: Record<string, unknown>;

  constructor(code: Problem["code"], message: string, status = 0, details: Record<string, unknown> = {}) {
    super(message);
    this.code = code;
    this.status = status;
    this.details = details;
  }
}

export function toProblem(error: unknown): Problem {
  return error instanceof Problem ? error : new Problem("unexpected", describeError(error));
}

/** Goes up whenever the server says that nobody is signed in. */
export const unauthenticated = signal(0);

export type Query = Record<string, string | number | undefined>;

export function address(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `v1/${path}?${search}` : `v1/${path}`;
}

function refusal(status: number, body: unknown): Problem {
  const { code, detail, details } = Object(body) as { code?: ErrorCode; detail?: string; details?: Problem["details"] };
  if (code && detail) return new Problem(code, detail, status, details);
  // A proxy answered in the server's place.
  return new Problem("unreachable", `The server cannot be reached (HTTP ${status}).`, status);
}

export async function send<Reply>(method: string, url: string, body?: object): Promise<Reply> {
  const response = await fetch(url, {
    method,
    cache: "no-store",
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...(body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Problem("unreachable", "The server cannot be reached.");
  });
  setServerTime(response.headers.get("date"));
  if (response.status === 204) return undefined as Reply;
  const reply: unknown = await response.json().catch(() => undefined);
  if (response.ok && reply !== undefined) return reply as Reply;
  // Somebody who is signed in can still offer a link or a password that is refused.
  if (response.status === 401 && !(method === "POST" && url === address("session"))) unauthenticated.value += 1;
  throw refusal(response.status, reply);
}
