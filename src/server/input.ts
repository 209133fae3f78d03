import { z } from "zod";
import { HoldpointError, hasCode } from "../core/errors.js";
import { isJsonObject } from "../core/json.js";
import { type Limits, limitExceeded } from "../core/limits.js";
import { parseInput } from "../schema/inbox-input.js";
import { requireExactNumbers } from "../schema/plain-json.js";
import { maxBodyBytes, type Route } from "./route.js";

const NO_QUERY = z.strictObject({});
const LARGE_BODY = 1024 * 1024;
const UTF8 = new TextDecoder("utf-8", { fatal: true });

/** A whole number in a query string. */
export function whole(least: number, most: number): z.ZodType<number> {
  const toNumber = (text: unknown): unknown => (/^\d{1,15}$/.test(String(text)) ? Number(text) : text);
  return z.preprocess(toNumber, z.int().min(least).max(most));
}

/** `true` or `false` in a query string. */
export const flag = z.stringbool({ truthy: ["true"], falsy: ["false"] }).optional();

export const search = z
  .string()
  .max(256)
  .optional()
  .describe(
    "Words that must all occur, in the names or the first 8,192 characters of the reason and arguments. A secret is never searched.",
  );

export function readQuery(route: Route, request: Request): unknown {
  const start = request.url.indexOf("?");
  if (start < 0 && !route.query) return {};
  const entries = start < 0 ? [] : [...new URLSearchParams(request.url.slice(start))];
  const query = Object.fromEntries(entries);
  if (Object.keys(query).length < entries.length) {
    throw new HoldpointError("invalid_input", "A parameter is given twice. Give each once.");
  }
  return parseInput(route.query ?? NO_QUERY, query, "invalid_input");
}

/** Hono's `bodyLimit` makes a new `Request` from the Node adapter's, which needs the adapter to replace the global class. */
async function readBytes(request: Request, most: number): Promise<Uint8Array> {
  const tooLarge = (): HoldpointError =>
    new HoldpointError("limit_exceeded", `The body is over the limit of ${most} bytes.`, {
      details: { maximum: most },
    });
  const declared = request.headers.get("content-length");
  if (Number(declared) > most) throw tooLarge();
  if (declared !== null && !request.headers.has("transfer-encoding"))
    return new Uint8Array(await request.arrayBuffer());
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > most) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function parseJson(bytes: Uint8Array, route: Route, limits: Limits): Promise<unknown> {
  let [text, value]: [string, unknown] = ["", {}];
  try {
    text = UTF8.decode(bytes);
    if (text.length > LARGE_BODY) (await import("./body-outline.js")).checkOutline(text, limits);
    if (text !== "") value = JSON.parse(text);
  } catch (error) {
    if (hasCode(error, "limit_exceeded")) throw error;
    // The parser's message may quote the text, which may hold a secret.
    throw new HoldpointError(route.malformed ?? "invalid_input", "The body is not valid JSON in UTF-8.");
  }
  // A tool's result is never refused, since the tool has already run.
  if (!(isJsonObject(value) && "output" in value)) requireExactNumbers(text);
  return value;
}

export async function readBody(route: Route, request: Request, limits: Limits): Promise<unknown> {
  if (!route.body) return undefined;
  const bytes = await readBytes(request, maxBodyBytes(route, limits));
  const isJson = /^application\/json\b/i.test(request.headers.get("content-type") ?? "");
  // A form on another site can send any text, but neither this type nor a bearer token.
  if (bytes.length > 0 && !isJson && !/^Bearer /i.test(request.headers.get("authorization") ?? "")) {
    throw new HoldpointError("invalid_input", "Send the body with Content-Type: application/json.");
  }
  const value = await parseJson(bytes, route, limits);
  for (const list of ["calls", "answers"]) {
    const items = isJsonObject(value) ? value[list] : undefined;
    if (Array.isArray(items) && items.length > limits.calls)
      throw limitExceeded(limits, "calls", `The number of ${list}`);
  }
  return parseInput(route.body, value, route.malformed ?? "invalid_input");
}
