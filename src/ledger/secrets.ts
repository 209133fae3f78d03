// Keeps a call's secret arguments out of whatever else is stored or shown.
import { isJsonObject } from "../core/json.js";
import { scrubText, secretTexts } from "../core/secrets.js";
import { clip } from "../text/visible.js";
import type { CallState } from "./machine/state.js";

const MAX_REASON_CHARACTERS = 8000;

/** Every secret that the call has carried, in any of its versions. */
export function secretsOf({ tool, input, edit }: CallState): string[] {
  if (tool.secrets.length === 0) return [];
  return [input.args, input.raw, edit?.args].filter(isJsonObject).flatMap((args) => secretTexts(args, tool.secrets));
}

/** An error's text, fit for the audit trail. It is cut last, since a cut could halve a secret. */
export function scrubReason(reason: string, ...calls: CallState[]): string {
  return clip(scrubText(reason, calls.flatMap(secretsOf)), MAX_REASON_CHARACTERS);
}
