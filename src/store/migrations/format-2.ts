// Format 1 kept each call as one large document. Format 2 keeps a round's small state in its row, and whatever is
// large in `contents`. The documents' shapes are written out here, so that later changes to the ledger cannot alter
// what this does.
import { CHAIN_START, eventDigest, MIGRATED_MARK, newSalt, sealAfter } from "../chain.js";
import { contentHash, SHARED } from "../contents.js";
import { peopleText } from "../history.js";
import type { EventRow, SqlValue } from "../rows.js";
import { placeholders } from "../sql.js";
import type { Transaction } from "../store.js";

export const FORMAT_2 = `
  -- Written once and never changed. The scope is the id of the round or the thread that owns it, or '' if none does.
  CREATE TABLE contents (scope TEXT NOT NULL, hash TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (scope, hash)) STRICT;
  INSERT INTO contents SELECT '', digest, data FROM policies;
  INSERT INTO contents SELECT round_id, 'checkpoint', data FROM attachments WHERE kind = 'state';
  INSERT INTO contents SELECT thread_id, round_id, attachments.data FROM attachments JOIN rounds ON rounds.id = round_id
    WHERE kind = 'messages';
  DROP TABLE policies;
  DROP TABLE attachments;

  -- Changes with every write to the row. A commit names the revision that it was made from.
  ALTER TABLE rounds ADD COLUMN revision INTEGER NOT NULL DEFAULT 1;

  -- An adapter made it, and a model whose transcript has lost it must be told of it.
  ALTER TABLE rounds ADD COLUMN is_turn INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX rounds_of_turns ON rounds (thread_id, seq) WHERE is_turn = 1;

  -- Null in a run from format 1, which is as old as its last round.
  ALTER TABLE runs ADD COLUMN changed_at INTEGER;

  ALTER TABLE requests ADD COLUMN agent_key TEXT;
  CREATE INDEX requests_open_by_key ON requests (agent_key)
    WHERE status IN ('reviewing', 'waiting') AND agent_key IS NOT NULL;

  -- Those who approved, edited or ended the call, for the history's filter.
  ALTER TABLE calls ADD COLUMN people TEXT NOT NULL DEFAULT '';

  -- Of the tool's name with the model's arguments, and with an edit's, for finding the same call made before.
  ALTER TABLE calls ADD COLUMN args_digest TEXT;
  ALTER TABLE calls ADD COLUMN edit_digest TEXT;
  CREATE INDEX calls_by_args ON calls (args_digest) WHERE args_digest IS NOT NULL;
  CREATE INDEX calls_by_edit ON calls (edit_digest) WHERE edit_digest IS NOT NULL;

  -- The name of the only thread in which the grant holds, or '' if it holds in all of its owner's.
  ALTER TABLE grants ADD COLUMN only_thread TEXT NOT NULL DEFAULT '';
  UPDATE grants SET only_thread = thread WHERE data LIKE '%"scope":"thread"%';
  DROP INDEX grants_by_lookup;
  CREATE INDEX grants_by_lookup ON grants (owner, lookup, only_thread);

  -- The keys of pruned rounds outlive their thread's row, so that an empty thread can be pruned too.
  CREATE TABLE used_keys (
    owner TEXT NOT NULL,
    thread TEXT NOT NULL,
    round_key TEXT NOT NULL,
    PRIMARY KEY (owner, thread, round_key)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO used_keys SELECT owner, name, round_key FROM pruned_keys JOIN threads ON threads.id = thread_id;
  DROP TABLE pruned_keys;

  -- A budget's running total, and the calls' shares of it. The id is a keyed digest, and amounts are whole millionths.
  -- Nothing refers to a thread or an owner: totals outlive pruning and erasure. A total expires with its last share.
  CREATE TABLE budget_totals (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    used TEXT NOT NULL,
    used_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    data TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE budget_shares (
    total TEXT NOT NULL REFERENCES budget_totals (id) ON DELETE CASCADE,
    call_id TEXT NOT NULL,
    amount TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (total, call_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX budget_shares_by_expiry ON budget_shares (total, expires_at);

  -- What a thread remembers of its sources: see store/passages.ts.
  CREATE TABLE passages (
    seq INTEGER PRIMARY KEY,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    round_id TEXT REFERENCES rounds (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    size INTEGER NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (thread_id, id)
  ) STRICT;
  CREATE INDEX passages_by_round ON passages (round_id);

  -- An empty owner or agent stands for all.
  CREATE TABLE pauses (owner TEXT NOT NULL, agent TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (owner, agent)) STRICT;

  -- Changes with every change to an account, so that a commit can check that the accounts are as it read them.
  INSERT INTO settings (name, value) VALUES ('accounts', '');

  -- The audit trail's chain: see store/chain.ts. The setting is only there to be locked.
  ALTER TABLE events ADD COLUMN salt TEXT;
  ALTER TABLE events ADD COLUMN digest TEXT;
  ALTER TABLE events ADD COLUMN link TEXT;
  ALTER TABLE events ADD COLUMN follows INTEGER;
  CREATE TABLE erased_events (
    seq INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    link TEXT NOT NULL,
    follows INTEGER,
    erasure TEXT NOT NULL
  ) STRICT;
  INSERT INTO settings (name, value) VALUES ('chain', '');
  `;

interface Call1 {
  id: string;
  callId: string;
  status: string;
  tool: { effect: string };
  parsed: boolean;
  args: object;
  raw?: unknown;
  preview?: string;
  assessment?: object;
  requirements: object[];
  votes: { actor: { label: string } }[];
  edit?: { by: string; automatic: boolean; originalArgs: object; originalAssessment: object };
  grantsMade?: string[];
  claimBy?: number;
  tokens: string[];
  leaseUntil?: number;
  settled?: string[];
  verifyDue?: boolean;
  ending?: { by?: string };
  deliveredEnding?: object;
  lateEnding?: object;
  resolution?: string;
}

interface Round1 {
  id: string;
  threadId: string;
  operation: string;
  key?: string;
  createdAt: number;
  run: object;
  runIds: string[];
  policy?: string;
  attached: boolean;
  waiter?: object;
  stopped: boolean;
  hasState: boolean;
  hasMessages: boolean;
  requests: { accepted: { essence: string; notices: string[] }[] }[];
}

const INLINE_CHARACTERS = 512;
const ROUNDS_AT_ONCE = 200;
/** A page ends early at this size, so that large calls cannot exhaust the memory. */
const PAGE_CHARACTERS = 16_000_000;
const ROWS_A_STATEMENT = 100;
const EVENTS_AT_ONCE = 200;

/** Gives what stands in the state for a value: the value itself if it is small, else its hash. */
type Keep = (scope: string, value: object | undefined, inline?: boolean) => object | string | undefined;

function convertCall(call: Call1, round: string, keep: Keep): object {
  const { id, callId, status, parsed, raw, preview, edit, claimBy, leaseUntil, verifyDue } = call;
  const own = (value: object | undefined): object | string | undefined => keep(round, value, true);
  return {
    id,
    callId,
    // Format 1 did not tell a declared `irreversible` from the default. A claim brings the tool as it is now.
    tool: keep(SHARED, call.tool.effect === "irreversible" ? { ...call.tool, effectAssumed: true } : call.tool),
    input: own({ parsed, args: edit?.originalArgs ?? call.args, raw, preview }),
    assessment: own(call.assessment),
    edit: edit && {
      by: edit.by,
      automatic: edit.automatic,
      args: own(call.args),
      originalAssessment: own(edit.originalAssessment),
    },
    phase: { status, claimBy, leaseUntil, verifyDue, ending: own(call.ending) },
    requirements: call.requirements,
    votes: call.votes,
    attempts: call.tokens.map((token) => ({ token, settled: call.settled?.includes(token) || undefined })),
    grantsMade: call.grantsMade,
    deliveredEnding: own(call.deliveredEnding),
    lateEnding: own(call.lateEnding),
    resolution: call.resolution,
  };
}

function convertRound(round: Round1, calls: Call1[], changedAt: number | null, keep: Keep): object {
  const { id, operation, key, runIds, policy, attached, waiter, stopped } = round;
  return {
    operation,
    key,
    changedAt: changedAt ?? round.createdAt,
    run: keep(round.threadId, round.run),
    runIds,
    policy,
    attached,
    waiter,
    stopped,
    hasCheckpoint: round.hasState,
    messages: round.hasMessages ? id : undefined,
    requests: round.requests.map(({ accepted, ...request }) => ({
      ...request,
      decisions: accepted.map(({ essence, notices }) => ({ hash: essence, notices })),
    })),
    calls: calls.map((call) => convertCall(call, id, keep)),
  };
}

type Sql = Pick<Transaction, "all" | "run">;

async function insertContents(sql: Sql, rows: SqlValue[][]): Promise<void> {
  for (let start = 0; start < rows.length; start += ROWS_A_STATEMENT) {
    const some = rows.slice(start, start + ROWS_A_STATEMENT);
    const values = some.map((row) => `(${placeholders(row)})`).join(", ");
    await sql.run(`INSERT INTO contents (scope, hash, data) VALUES ${values} ON CONFLICT DO NOTHING`, ...some.flat());
  }
}

async function indexPeople(sql: Sql, callsByRound: Map<string, Call1[]>): Promise<void> {
  const rows = [...callsByRound].flatMap(([round, calls]) =>
    calls.flatMap(({ id, votes, ending, edit }) => {
      const labels = [...votes.map(({ actor }) => actor.label), ending?.by, edit?.by].filter((by) => by !== undefined);
      return labels.length > 0 ? [[round, id, peopleText(labels)]] : [];
    }),
  );
  for (let start = 0; start < rows.length; start += ROWS_A_STATEMENT) {
    const some = rows.slice(start, start + ROWS_A_STATEMENT);
    await sql.run(
      `UPDATE calls SET people = page.column3 FROM (VALUES ${some.map(() => "(?, ?, ?)").join(", ")}) AS page
       WHERE round_id = page.column1 AND id = page.column2`,
      ...some.flat(),
    );
  }
}

/** Converts the next page of rounds, and gives the `seq` of its last. */
async function convertPage(sql: Sql, after: number): Promise<number | undefined> {
  type Row = { seq: number; id: string; data: string; size: number | null; changed_at: number | null };
  const listed = await sql.all<Row>(
    `SELECT seq, id, data, (SELECT sum(length(data)) FROM calls WHERE round_id = rounds.id) AS size,
       (SELECT max(at + 0) FROM events WHERE round_id = rounds.id) AS changed_at
     FROM rounds WHERE seq > ? ORDER BY seq LIMIT ${ROUNDS_AT_ONCE}`,
    after,
  );
  let room = PAGE_CHARACTERS;
  const rounds = listed.filter(({ size }, index) => {
    room -= size ?? 0;
    return index === 0 || room >= 0;
  });
  if (rounds.length === 0) return undefined;

  const calls = new Map(rounds.map(({ id }): [string, Call1[]] => [id, []]));
  const ids = [...calls.keys()];
  const ofCalls = `SELECT round_id, data FROM calls WHERE round_id IN (${placeholders(ids)}) ORDER BY round_id, position`;
  for (const { round_id, data } of await sql.all<{ round_id: string; data: string }>(ofCalls, ...ids)) {
    calls.get(round_id)?.push(JSON.parse(data));
  }

  const contents = new Map<string, SqlValue[]>();
  const keep: Keep = (scope, value, inline) => {
    const text = value && JSON.stringify(value);
    if (text === undefined || (inline && text.length <= INLINE_CHARACTERS)) return value;
    const hash = contentHash(text);
    contents.set(`${scope} ${hash}`, [scope, hash, text]);
    return hash;
  };
  const states = rounds.flatMap(({ seq, id, data, changed_at }) => [
    seq,
    JSON.stringify(convertRound(JSON.parse(data), calls.get(id) ?? [], changed_at, keep)),
  ]);
  await insertContents(sql, [...contents.values()]);
  await indexPeople(sql, calls);
  const values = rounds.map(() => "(CAST(? AS BIGINT), ?)").join(", ");
  await sql.run(
    `UPDATE rounds SET data = page.column2 FROM (VALUES ${values}) AS page WHERE seq = page.column1`,
    ...states,
  );
  return rounds.at(-1)?.seq;
}

/** Chains format 1's events as they stand. Nothing can show whether they were changed before, so each is marked. */
async function sealEvents(sql: Sql): Promise<void> {
  for (let head = CHAIN_START; ; ) {
    const page = await sql.all<EventRow>(
      `SELECT * FROM events WHERE seq > ? ORDER BY seq LIMIT ${EVENTS_AT_ONCE}`,
      head.seq,
    );
    if (page.length === 0) return;
    const seals = page.flatMap((row) => {
      const salt = MIGRATED_MARK + newSalt();
      const seal = sealAfter(head, row.seq, eventDigest(salt, row));
      head = seal;
      return [seal.seq, salt, seal.link, seal.follows];
    });
    const values = page.map(() => "(CAST(? AS BIGINT), ?, ?, CAST(? AS BIGINT))").join(", ");
    await sql.run(
      `UPDATE events SET salt = seal.column2, link = seal.column3, follows = seal.column4
       FROM (VALUES ${values}) AS seal WHERE seq = seal.column1`,
      ...seals,
    );
  }
}

export async function convertToFormat2(sql: Sql): Promise<void> {
  await sealEvents(sql);
  for (let after: number | undefined = 0; after !== undefined; ) after = await convertPage(sql, after);
  await sql.run("ALTER TABLE calls DROP COLUMN data");
}
