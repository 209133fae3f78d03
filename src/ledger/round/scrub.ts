import { isJsonObject } from "../../core/json.js";
import { scrubText, secretTexts } from "../../core/secrets.js";
import { clip } from "../../core/visible.js";
import type { CallRecord } from "../../store/records.js";

const MOST_REASON_CHARACTERS = 8000;

/** Every secret that the call has carried, in any of its versions. */
export function secretsOf(call: CallRecord): string[] {
  if (call.tool.secrets.length === 0) return [];
  const versions = [call.args, call.raw, call.edit?.originalArgs].filter(isJsonObject);
  return versions.flatMap((args) => secretTexts(args, call.tool.secrets));
}

/** An error's text, fit for the audit trail. It is cut last, since a cut could halve a secret. */
export function scrubReason(reason: string, ...calls: CallRecord[]): string {
  return clip(scrubText(reason, calls.flatMap(secretsOf)), MOST_REASON_CHARACTERS);
}
