/** Released, so it never changes. */
export const FORMAT_1: string = `
  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
  CREATE TABLE policies (digest TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT;

  CREATE TABLE threads (id TEXT PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (owner, name)) STRICT;

  CREATE TABLE runs (
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (thread_id, id)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE rounds (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    gate TEXT NOT NULL,
    handle TEXT NOT NULL,
    identity TEXT,
    created_at INTEGER NOT NULL,
    version INTEGER NOT NULL,
    delivered INTEGER NOT NULL,
    due_at INTEGER,
    data TEXT NOT NULL,
    UNIQUE (thread_id, handle)
  ) STRICT;
  CREATE INDEX rounds_undelivered ON rounds (thread_id, identity) WHERE delivered = 0;
  CREATE INDEX rounds_due ON rounds (due_at) WHERE due_at IS NOT NULL;

  -- The keys of pruned rounds, so that a replay of one is refused and not taken for a new round.
  CREATE TABLE pruned_keys (
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    round_key TEXT NOT NULL,
    PRIMARY KEY (thread_id, round_key)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE attachments (
    round_id TEXT NOT NULL REFERENCES rounds (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (round_id, kind)
  ) STRICT;

  CREATE TABLE calls (
    id TEXT NOT NULL,
    round_id TEXT NOT NULL REFERENCES rounds (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    status TEXT NOT NULL,
    released_as TEXT,
    search TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (round_id, position)
  ) STRICT;
  CREATE INDEX calls_released ON calls (released_as) WHERE released_as IS NOT NULL;
  CREATE INDEX calls_unknown ON calls (round_id) WHERE status = 'unknown';

  CREATE TABLE requests (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    round_id TEXT NOT NULL REFERENCES rounds (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    thread TEXT NOT NULL,
    status TEXT NOT NULL
  ) STRICT;
  CREATE INDEX requests_by_round ON requests (round_id);
  CREATE INDEX requests_open ON requests (seq) WHERE status IN ('reviewing', 'waiting');

  CREATE TABLE grants (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    thread TEXT NOT NULL,
    lookup TEXT NOT NULL,
    expires_at INTEGER,
    data TEXT NOT NULL
  ) STRICT;
  CREATE INDEX grants_by_lookup ON grants (owner, lookup);
  CREATE INDEX grants_by_thread ON grants (thread_id);

  -- No reference to its thread: the audit trail outlives it. AUTOINCREMENT keeps a cursor from being used twice.
  CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    owner TEXT NOT NULL,
    thread TEXT NOT NULL,
    gate TEXT,
    round_id TEXT,
    data TEXT NOT NULL
  ) STRICT;
  CREATE INDEX events_by_round ON events (round_id);

  -- Who sees a call, request or round that a rule sends to named approvers. It outlives its thread, as events do.
  CREATE TABLE audiences (
    subject TEXT NOT NULL,
    member TEXT NOT NULL,
    PRIMARY KEY (subject, member)
  ) STRICT, WITHOUT ROWID;

  -- Where servers send notices. Nothing refers to it, since a reference would make events wait for a sender's lock.
  CREATE TABLE destinations (
    name TEXT PRIMARY KEY,
    events TEXT NOT NULL,
    seen_at INTEGER NOT NULL,
    data TEXT NOT NULL
  ) STRICT;

  -- No reference to its round: that a request went with its thread is still to be told.
  CREATE TABLE outbox (
    seq INTEGER PRIMARY KEY,
    destination TEXT NOT NULL,
    round_id TEXT NOT NULL,
    queued_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    lease TEXT,
    data TEXT NOT NULL
  ) STRICT;
  CREATE INDEX outbox_due ON outbox (destination, due_at, seq);
  CREATE INDEX outbox_by_round ON outbox (destination, round_id, seq);
  CREATE INDEX outbox_leased ON outbox (destination, due_at) WHERE lease IS NOT NULL;

  CREATE TABLE outbox_memos (
    destination TEXT NOT NULL,
    request_id TEXT NOT NULL,
    round_id TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (destination, request_id)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE accounts (name TEXT PRIMARY KEY, slack TEXT UNIQUE, identity TEXT UNIQUE, data TEXT NOT NULL) STRICT;
  CREATE TABLE newcomers (identity TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT;
  CREATE TABLE access_changes (seq INTEGER PRIMARY KEY, operation TEXT NOT NULL UNIQUE, data TEXT NOT NULL) STRICT;
  CREATE TABLE agent_keys (digest TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, data TEXT NOT NULL) STRICT;

  CREATE TABLE sign_ins (
    digest TEXT PRIMARY KEY,
    account TEXT NOT NULL REFERENCES accounts (name) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    expires_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX sign_ins_by_account ON sign_ins (account);

  CREATE TABLE sign_in_attempts (digest TEXT PRIMARY KEY, tries INTEGER NOT NULL, expires_at INTEGER NOT NULL) STRICT;
  `;
