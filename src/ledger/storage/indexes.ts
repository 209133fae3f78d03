// The rows by which rounds are found: each call's status and search text, each request's status, and who may see them.
// They all follow from the state, so a commit writes those that differ from the state before.

import { digest } from "../../core/fingerprint.js";
import type { Json, JsonObject } from "../../core/json.js";
import { maskSecrets, scrubText } from "../../core/secrets.js";
import { OWNER_OR_ADMIN } from "../../store/audiences.js";
import type { Change } from "../../store/change.js";
import { peopleText } from "../../store/history.js";
import { releasedAs } from "../../store/rounds.js";
import { type CallState, endingOf, type RoundState } from "../machine/state.js";
import { approversOf, escalatedToOf, requirementsOf } from "../machine/votes.js";
import { secretsOf } from "../secrets.js";

const MAX_SEARCH_CHARACTERS = 8192;

export function changedIndexes(
  before: RoundState | undefined,
  round: RoundState,
): Pick<Change, "calls" | "requests" | "audiences"> {
  const calls = round.calls.flatMap((call, position) => {
    const [earlier, { status }] = [before?.calls[position], call.phase];
    const search = earlier && isSameForSearch(earlier, call) ? null : searchTextOf(round, call);
    if (search === null && earlier?.phase.status === status) return [];
    const released_as = status === "released" ? releasedAs(round.threadId, call.callId) : null;
    // To read twice does no harm, and a call without an assessment had no valid arguments.
    const isRepeatable = call.tool.effect === "read" || !call.assessment;
    const args_digest = earlier || isRepeatable ? null : argsDigest(call.tool, call.input.args);
    const edit_digest = call.edit ? argsDigest(call.tool, call.edit.args) : null;
    const people = search && peopleText(peopleOf(call));
    return { id: call.id, position, status, released_as, search, people, args_digest, edit_digest };
  });
  const requests = round.requests.flatMap(({ id, status }, index) => {
    const earlier = before?.requests[index];
    return earlier?.status === status ? [] : { id, status, agent_key: round.agentKey ?? null, isNew: !earlier };
  });
  const earlierAudiences = new Map(before && audiencesOf(before));
  const audiences = audiencesOf(round)
    .filter(([subject, members]) => JSON.stringify(members) !== JSON.stringify(earlierAudiences.get(subject)))
    .map(([subject, members]) => ({ subject, members }));
  return { calls, requests, audiences };
}

/** It only narrows a search, so it can be short. It holds no secret, so that it cannot be used to guess one. */
export function argsDigest({ name, secrets }: CallState["tool"], args: JsonObject): string {
  return digest([name, maskSecrets(args, secrets)]).slice(0, 16);
}

/** A lost read that nobody was asked about can simply be made again, so adapters need not find it. */
export function isListedTurn({ turn, requests, calls }: RoundState): boolean {
  return (
    turn !== undefined && (turn.startsAgent || requests.length > 0 || calls.some(({ tool }) => tool.effect !== "read"))
  );
}

/** Those who see any of these calls: the approvers that its rules name, else its owner and the admins. */
export function audienceOf(...calls: CallState[]): string[] {
  const members = calls.flatMap((call) => {
    const requirements = requirementsOf(call);
    const named = approversOf(requirements);
    return [...(named.length > 0 ? named : [OWNER_OR_ADMIN]), ...escalatedToOf(requirements)];
  });
  return [...new Set(members)];
}

/**
 * With the id of the round, and of each request and call. Empty where no call is under a `require` rule, as is usual.
 * So the requests that have requirements can be found without reading the others.
 */
function audiencesOf({ id, requests, calls }: RoundState): (readonly [string, string[]])[] {
  // An edit that named somebody may have been undone since, so a round that has had one is written again.
  const revised = requests.some((request) => request.revision > 1);
  if (!revised && calls.every((call) => requirementsOf(call).length === 0)) return [];
  return [
    [id, audienceOf(...calls)],
    ...requests.map((each) => [each.id, audienceOf(...calls.filter((call) => each.calls.includes(call.id)))] as const),
    ...calls.map((call) => [call.id, audienceOf(call)] as const),
  ];
}

function isSameForSearch(a: CallState, b: CallState): boolean {
  const [endingA, endingB] = [endingOf(a), endingOf(b)];
  return (
    a.votes === b.votes &&
    a.edit === b.edit &&
    a.tool.secrets.length === b.tool.secrets.length &&
    endingA?.by === endingB?.by &&
    endingA?.reason === endingB?.reason
  );
}

function wordsIn(value: Json): string {
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return value.map(wordsIn).join(" ");
  return Object.entries(value)
    .map(([key, inner]) => `${key} ${wordsIn(inner)}`)
    .join(" ");
}

/** The form in which stored text and a search's words are compared. */
function foldForSearch(text: string): string {
  return text.toWellFormed().normalize("NFC").toLowerCase().replaceAll("\0", " ");
}

export function searchWords(search: string): string[] {
  return foldForSearch(search).split(/\s+/).filter(Boolean);
}

/** Those who approved, edited or ended it. */
function peopleOf(call: CallState): string[] {
  return [...call.votes.map((vote) => vote.actor.label), endingOf(call)?.by, call.edit?.by].filter(
    (by) => by !== undefined,
  );
}

/** What the history finds a call by. It holds no secret, so that a search cannot be used to guess one. */
export function searchTextOf({ run }: RoundState, call: CallState): string {
  const { tool, input, edit } = call;
  const ending = endingOf(call);
  const about = [tool.name, run.owner, run.thread, ...run.lineage.map((link) => link.agent), ...peopleOf(call)];
  const versions = [edit?.args, input.args].map((args) => args && wordsIn(maskSecrets(args, tool.secrets)));
  const content = scrubText([ending?.reason, ...versions].filter(Boolean).join(" "), secretsOf(call));
  return foldForSearch(`${about.filter(Boolean).join(" ")} ${content.slice(0, MAX_SEARCH_CHARACTERS)}`);
}
