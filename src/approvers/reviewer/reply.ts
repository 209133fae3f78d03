import { isJsonObject, type JsonObject, sameJson } from "../../core/json.js";
import { deferral, type Review } from "../../core/review.js";

// Other strings are matched only to be passed over.
const STRING_OR_KEY = /"[^"\\]*(?:\\.[^"\\]*)*"\s*(:)?/g;

/** Small models put their JSON in a code fence. It counts only if nothing is said outside it. */
const ONE_FENCE = /^```(?:json)?[ \t]*\r?\n(.*)\n[ \t]*```$/is;

/** `JSON.parse` keeps the last of a repeated key, so the keys are also counted as they were written. */
function parseFlatObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    const written = [...text.matchAll(STRING_OR_KEY)].filter(([, colon]) => colon).length;
    return isJsonObject(value) && Object.keys(value).length === written ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Only an approval that names exactly the held calls counts. An invalid reply is described, and never quoted. */
export function readReply(text: string | undefined, held: string[], mostBytes: number): Review {
  const invalid = (reason: string): Review => deferral("invalid_response", reason);
  if (text === undefined) return invalid("The model gave no complete reply in text.");
  if (Buffer.byteLength(text) > mostBytes) return invalid(`The reply is over the limit of ${mostBytes} bytes.`);
  const reply = parseFlatObject(ONE_FENCE.exec(text.trim())?.[1] ?? text);
  if (!reply) return invalid("The reply is not one strict JSON object.");

  const { decision, calls, reason = "" } = reply;
  const hasOnly = (field: string): boolean => Object.keys(reply).every((key) => key === "decision" || key === field);
  if (decision === "ask" && hasOnly("reason") && typeof reason === "string") return deferral("asked", reason);
  if (decision !== "approve" || !hasOnly("calls")) return invalid("The reply is neither an approval nor a question.");
  const named = Array.isArray(calls) && calls.every((id) => typeof id === "string") ? calls : [];
  if (held.length > 0 && sameJson(named.toSorted(), held.toSorted())) return { verdict: "approve" };
  return invalid("The approval does not name exactly the held calls.");
}
