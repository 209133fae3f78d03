// A round's state as format 2 stores it: one small JSON document in the round's row. Wherever the state has a value
// that may be large, the document has that value if it is small, and else its hash. The value itself is then in
// `contents`, written once. So a step costs the same however large the round's arguments and results are.
import { randomInt } from "node:crypto";
import { HoldpointError } from "../../core/errors.js";
import { contentHash, loadContents, SHARED } from "../../store/contents.js";
import { handleOf, roundWithId } from "../../store/rounds.js";
import type { ContentRow, RoundRow } from "../../store/rows.js";
import type { Session } from "../../store/store.js";
import { type CallState, dueAt, type RoundState } from "../machine/state.js";
import { cacheContent, cachedContent, cachedLength, freeze } from "./content-cache.js";

const INLINE_CHARACTERS = 512;

/** A tool's definition is shared by the whole store, and a run by its thread. The rest goes with its round. */
type Owner = "store" | "thread" | "round";
type Fields = Record<string, unknown>;

/** A round as it was loaded, or as a step will store it. */
export interface StoredRound {
  row: RoundRow;
  state: RoundState;
  /** The store's clock when it was read. */
  now: number;
  /** For each value in the state that may be large, what stands for it in the document. */
  forms: Map<unknown, unknown>;
  /** The length of its JSON with all those values. Infinity if one of them is no longer cached. */
  characters: number;
}

/** A copy of a state or a document, with each value that may be large replaced. It names every field that is stored. */
function mapContents(round: RoundState, replace: (value: unknown, owner: Owner) => unknown): Fields {
  const own = (value: unknown): unknown => value && replace(value, "round");
  const mapCall = (call: CallState): Fields => {
    const { id, callId, tool, input, assessment, edit, phase, requirements, votes, attempts } = call;
    return {
      id,
      callId,
      aliases: call.aliases,
      tool: replace(tool, "store"),
      input: own(input),
      assessment: own(assessment),
      edit: edit && { ...edit, args: own(edit.args), originalAssessment: own(edit.originalAssessment) },
      phase: "ending" in phase ? { ...phase, ending: own(phase.ending) } : phase,
      requirements,
      escalated: call.escalated,
      votes,
      voided: call.voided,
      grant: call.grant,
      attempts,
      shares: call.shares,
      promptedAt: call.promptedAt,
      promptAnswered: call.promptAnswered,
      label: call.label,
      grantsMade: call.grantsMade,
      deliveredEnding: own(call.deliveredEnding),
      lateEnding: own(call.lateEnding),
      resolution: call.resolution,
    } satisfies Record<keyof CallState, unknown>;
  };
  const { operation, key, changedAt, runIds, agentKey, policy, messages, hasCheckpoint, attached, waiter } = round;
  return {
    operation,
    key,
    turn: round.turn,
    changedAt,
    run: replace(round.run, "thread"),
    runIds,
    agentKey,
    traceparent: round.traceparent,
    policy,
    messages,
    hasCheckpoint,
    attached,
    waiter,
    paused: round.paused,
    stopped: round.stopped,
    resultAgeMs: round.resultAgeMs,
    requests: round.requests,
    calls: round.calls.map(mapCall),
  } satisfies Record<Exclude<keyof RoundState, keyof Columns>, unknown>;
}

/** The fields of a state that have columns of their own, and so are not in its document. */
type Columns = Pick<RoundState, "id" | "threadId" | "gate" | "identity" | "version" | "createdAt" | "delivered">;

function withColumns(
  fields: Fields,
  { id, threadId, gate, identity, version, createdAt, delivered }: Columns,
): RoundState {
  return Object.assign(fields, {
    id,
    threadId,
    gate,
    identity,
    version,
    createdAt,
    delivered,
  }) as unknown as RoundState;
}

function storedRound(row: RoundRow, state: RoundState, now: number, forms: StoredRound["forms"]): StoredRound {
  let characters = row.data.length;
  for (const form of forms.values()) if (typeof form === "string") characters += cachedLength(form) ?? Infinity;
  return { row, state, now, forms, characters };
}

/** The state as it will be stored, and the contents that `before` did not have. */
export function encode(
  given: RoundState,
  before: StoredRound | undefined,
  now: number,
): { after: StoredRound; contents: ContentRow[] } {
  const scopes = { store: SHARED, thread: given.threadId, round: given.id };
  const contents = new Map<string, ContentRow>();
  const forms: StoredRound["forms"] = new Map();
  // A new value is replaced by a frozen copy from its JSON, so that what runs is what is stored, whatever a caller does.
  const adopt = (value: unknown, owner: Owner): unknown => {
    const known = before?.forms.get(value);
    if (known) {
      forms.set(value, known);
      return value;
    }
    const data = JSON.stringify(value);
    const hash = owner === "round" && data.length <= INLINE_CHARACTERS ? undefined : contentHash(data);
    const copy = hash ? cacheContent(hash, data) : freeze(JSON.parse(data));
    // A claim brings its own copy of the tool's definition, which has seldom changed.
    if (hash && !before?.forms.has(copy)) contents.set(hash, { scope: scopes[owner], hash, data });
    forms.set(copy, hash ?? copy);
    return copy;
  };
  const state = withColumns(mapContents(given, adopt), given);
  const row: RoundRow = {
    id: state.id,
    thread_id: state.threadId,
    gate: state.gate,
    handle: handleOf(state),
    identity: state.identity ?? null,
    created_at: state.createdAt,
    version: state.version,
    revision: randomInt(2 ** 47),
    delivered: Number(state.delivered),
    due_at: dueAt(state) ?? null,
    data: JSON.stringify(mapContents(state, (value) => forms.get(value))),
  };
  return { after: storedRound(row, state, now, forms), contents: [...contents.values()] };
}

/** The hashes of the contents and the ids of the runs that a row needs. Reads nothing. */
export function referencesOf({ data }: RoundRow): Pick<RoundState, "runIds" | "messages"> & { hashes: string[] } {
  const document = JSON.parse(data) as RoundState;
  const hashes = [document.policy ?? [], document.messages ?? []].flat();
  mapContents(document, (form) => typeof form === "string" && hashes.push(form));
  return { hashes, runIds: document.runIds, messages: document.messages };
}

/** Undefined if the round has been erased since its row was read. */
export async function decode(session: Session, row: RoundRow, now: number): Promise<StoredRound | undefined> {
  const document = JSON.parse(row.data) as RoundState;
  const [values, missing] = [new Map<unknown, unknown>(), new Set<string>()];
  const forms: StoredRound["forms"] = new Map();
  const fill = (form: unknown): unknown => {
    const value = typeof form === "string" ? (values.get(form) ?? cachedContent(form)) : freeze(form);
    if (value === undefined) missing.add(form as string);
    else forms.set(value, form);
    // Held here too, since the cache may drop it while the others are read.
    if (value !== form) values.set(form, value);
    return value;
  };

  let fields = mapContents(document, fill);
  if (missing.size > 0) {
    const found = await loadContents(session, [SHARED, row.thread_id, row.id], [...missing]);
    if (found.size < missing.size) {
      if ((await roundWithId(session, row.id)).rows.length === 0) return undefined;
      throw new HoldpointError("store_corrupt", `Part of round ${row.id} is missing. Restore the store from a backup.`);
    }
    for (const [hash, data] of found) values.set(hash, cacheContent(hash, data));
    fields = mapContents(document, fill);
  }
  const state = withColumns(fields, {
    id: row.id,
    threadId: row.thread_id,
    gate: row.gate,
    identity: row.identity ?? undefined,
    version: row.version,
    createdAt: row.created_at,
    delivered: row.delivered === 1,
  });
  return storedRound(row, state, now, forms);
}
