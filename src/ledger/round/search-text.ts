import type { Json } from "../../core/json.js";
import { maskSecrets, scrubText } from "../../core/secrets.js";
import type { CallRecord, RoundRecord } from "../../store/records.js";
import { secretsOf } from "./scrub.js";

const MOST_CHARACTERS = 8192;

function wordsIn(value: Json): string {
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return value.map(wordsIn).join(" ");
  return Object.entries(value)
    .map(([key, inner]) => `${key} ${wordsIn(inner)}`)
    .join(" ");
}

/** The form in which stored text and a search's words are compared. */
export function foldForSearch(text: string): string {
  return text.toWellFormed().normalize("NFC").toLowerCase().replaceAll("\0", " ");
}

/** What the history finds a call by. It holds no secret, so that a search cannot be used to guess one. */
export function searchTextOf({ run }: RoundRecord, call: CallRecord): string {
  const { tool, ending, edit } = call;
  const people = [...call.votes.map((vote) => vote.actor.label), ending?.by, edit?.by];
  const about = [call.id, tool.name, run.owner, run.thread, ...run.lineage.map((link) => link.agent), ...people];
  const versions = [call.args, edit?.originalArgs].map((args) => args && wordsIn(maskSecrets(args, tool.secrets)));
  const said = scrubText([ending?.reason, ...versions].join(" "), secretsOf(call));
  return foldForSearch(`${about.join(" ")} ${said.slice(0, MOST_CHARACTERS)}`);
}
