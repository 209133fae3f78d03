// Modern HTTP requests repeat parts of their body in headers, for gateways to route by.
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../core/json.js";
import { META, type MethodCall, metaOf, objectAt } from "./protocol.js";

type Mirror = Record<string, string | number | boolean>;

const WRAPPED = /^=\?base64\?(.*)\?=$/s;
const NAMED_BY = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
]);

/** The arguments that a tool's schema marks with `x-mcp-header`, by header. */
export function mirroredArguments(schema: Json | undefined, args: Json | undefined): Mirror {
  const mirror: Mirror = {};
  for (const [key, property] of Object.entries(objectAt(schema, "properties"))) {
    const [name, value] = [ownValue(property, "x-mcp-header"), ownValue(args, key)];
    if (isJsonObject(value)) Object.assign(mirror, mirroredArguments(property, value));
    else if (typeof name === "string" && value !== undefined && typeof value !== "object")
      mirror[`Mcp-Param-${name}`] = value;
  }
  return mirror;
}

export function mirroredRequest(request: MethodCall): Mirror {
  const name = request.params?.[NAMED_BY.get(request.method) ?? ""];
  return {
    "MCP-Protocol-Version": String(metaOf(request)[META.version]),
    "Mcp-Method": request.method,
    ...(typeof name === "string" && { "Mcp-Name": name }),
  };
}

function encode(text: string): string {
  const isPlain = /^[!-~]([ -~]*[!-~])?$/.test(text) && !WRAPPED.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

function decode(header: string): string | undefined {
  const wrapped = WRAPPED.exec(header)?.[1];
  if (wrapped === undefined) return header;
  const bytes = Buffer.from(wrapped, "base64");
  return bytes.toString("base64") === wrapped ? bytes.toString() : undefined;
}

export function argumentHeaders(schema: Json | undefined, args: JsonObject): Record<string, string> {
  const entries = Object.entries(mirroredArguments(schema, args));
  return Object.fromEntries(entries.map(([name, value]) => [name, encode(String(value))]));
}

/** What is wrong, if a header is missing or says something else than the body. */
export function mismatchIn(headers: Headers, mirror: Mirror): string | undefined {
  for (const [name, value] of Object.entries(mirror)) {
    const header = headers.get(name);
    if (header === null) return `The ${name} header is missing.`;
    const text = decode(header);
    const same = text === String(value) || (/^-?\d+(\.\d+)?$/.test(text ?? "") && Number(text) === value);
    if (!same) return `The ${name} header does not match the request's body.`;
  }
  return undefined;
}
