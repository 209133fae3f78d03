import { HoldpointError } from "../../core/errors.js";
import { isJsonObject, type JsonObject } from "../../core/json.js";

/** Far above the limit on arguments, since a result comes this way too. */
const MAX_BYTES = 32 * 1024 * 1024;
/** A host writes its input at once. */
const TIMEOUT_MS = 5000;

function readInput(): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const late = (): void => reject(new HoldpointError("invalid_input", "The hook's input did not end within 5 s."));
    const timer = setTimeout(late, TIMEOUT_MS);
    process.stdin.on("error", reject).on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MAX_BYTES) chunks.push(chunk);
      else reject(new HoldpointError("limit_exceeded", "The hook's input is over the limit of 32 MiB."));
    });
    process.stdin.on("end", () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks));
    });
  });
}

export function parsePayload(input: Buffer): JsonObject {
  try {
    // Drops the byte order mark that Cursor sends on Windows. A guess at bad bytes would not be what the host runs.
    const payload: unknown = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(input));
    if (isJsonObject(payload)) return payload;
  } catch {
    // The parser's message would quote the input, secrets and all.
  }
  const fault = input.length === 0 ? "is empty" : "is not a JSON object in UTF-8";
  throw new HoldpointError("invalid_input", `The hook's input ${fault}.`);
}

export async function readPayload(): Promise<JsonObject> {
  return parsePayload(await readInput());
}
