// Applies `Change`s in one statement, through functions in the store's schema. sqlite/commit.ts does the same.
import { CHECK_SHARED_FACTS, PAUSE_TRIGGER, WRITE_SHARED_FACTS } from "./shared-facts.js";

/** "Hold" in ASCII: the first half of the key of each of our advisory locks. */
export const LOCK_CLASS = 0x486f6c64;

/** Starts the outcome of a change that did not conflict. The numbers of its events follow, each after a space. */
export const APPLIED = "applied";

/**
 * Part of format 2. `apply_change` writes all but the events, and gives null on a conflict. Every fact is checked under
 * a row lock or by a unique index, so the checks hold at whatever isolation level a program's own pool has chosen. Pauses
 * are the exception: above READ COMMITTED, one that commits while this statement runs is not seen. What it inserts
 * before the last check (a thread, a run, a tool's definition) is harmless if that check then fails.
 *
 * `commit_changes` gives each change's outcome, with commas between them: `APPLIED`, or nothing for a conflict. A group
 * takes its locks in no fixed order and could deadlock, so it waits only 100 ms for one. commit-queue.ts then sends its
 * changes one by one.
 *
 * `notice` is the payload to NOTIFY with, and is set where the function is the whole transaction. It then takes the lock
 * that orders events itself, last, and the commit follows without waiting for the client. Inside a longer transaction
 * it is null, and the trigger numbers the events at COMMIT.
 */
export const COMMIT_FUNCTION = `
  DROP TRIGGER number_event ON events;
  CREATE CONSTRAINT TRIGGER number_event AFTER INSERT ON events DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
    WHEN (current_setting('holdpoint.numbered', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION number_event();

  ${PAUSE_TRIGGER}
  CREATE FUNCTION apply_change(change jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
  DECLARE
    v_now bigint := change->>'now';
    v_thread text := change#>>'{thread,id}';
    v_owner text := change#>>'{thread,owner}';
    v_name text := change#>>'{thread,name}';
    v_row jsonb := change->'round';
    v_round text := v_row->>'id';
    v_revision bigint := v_row->>'revision';
    v_replaces bigint := change->>'replaces';
    item jsonb;
  BEGIN
    IF change#>'{thread,isNew}' = 'true' THEN
      INSERT INTO threads (id, owner, name) VALUES (v_thread, v_owner, v_name) ON CONFLICT DO NOTHING;
    END IF;
    PERFORM FROM threads WHERE id = v_thread FOR SHARE;
    IF NOT FOUND THEN RETURN NULL; END IF;
    FOR i IN 0 .. jsonb_array_length(change->'runs') - 1 LOOP
      item := change->'runs'->i;
      INSERT INTO runs (thread_id, id, data, changed_at) VALUES (v_thread, item->>'id', item->>'data', v_now)
        ON CONFLICT DO NOTHING;
      PERFORM FROM runs WHERE thread_id = v_thread AND id = item->>'id' AND data = item->>'data' FOR SHARE;
      IF NOT FOUND THEN RETURN NULL; END IF;
    END LOOP;
    FOR i IN 0 .. jsonb_array_length(change->'grantsUsed') - 1 LOOP
      PERFORM FROM grants WHERE id = change->'grantsUsed'->>i FOR KEY SHARE;
      IF NOT FOUND THEN RETURN NULL; END IF;
    END LOOP;
    IF change ? 'accounts' THEN
      PERFORM FROM settings WHERE name = 'accounts' AND value = change->>'accounts' FOR SHARE;
      IF NOT FOUND THEN RETURN NULL; END IF;
    END IF;
    -- Shared contents have no thread to lock, so each is locked itself, against being pruned.
    FOR i IN 0 .. jsonb_array_length(change->'contents') - 1 LOOP
      CONTINUE WHEN change#>>ARRAY['contents', i::text, 'scope'] <> '';
      item := change->'contents'->i;
      LOOP
        PERFORM FROM contents WHERE scope = '' AND hash = item->>'hash' FOR KEY SHARE;
        EXIT WHEN FOUND;
        INSERT INTO contents (scope, hash, data) VALUES ('', item->>'hash', item->>'data') ON CONFLICT DO NOTHING;
      END LOOP;
    END LOOP;
    ${CHECK_SHARED_FACTS}

    IF v_replaces IS NULL THEN
      INSERT INTO rounds (id, thread_id, gate, handle, identity, created_at, delivered, version, revision, due_at, data, is_turn)
        SELECT v_round, v_thread, v_row->>'gate', v_row->>'handle', v_row->>'identity', (v_row->>'created_at')::bigint,
          (v_row->>'delivered')::bigint, (v_row->>'version')::bigint, v_revision, (v_row->>'due_at')::bigint, v_row->>'data',
          (change->>'isTurn')::boolean::integer
        WHERE NOT EXISTS (SELECT FROM used_keys WHERE owner = v_owner AND thread = v_name AND round_key = change->>'roundKey')
        ON CONFLICT DO NOTHING;
    ELSE
      UPDATE rounds SET delivered = (v_row->>'delivered')::bigint, version = (v_row->>'version')::bigint,
        revision = v_revision, due_at = (v_row->>'due_at')::bigint, data = v_row->>'data'
        WHERE id = v_round AND revision = v_replaces;
    END IF;
    IF NOT FOUND THEN RETURN NULL; END IF;

    ${WRITE_SHARED_FACTS}
    IF change->'contents' <> '[]' THEN
      INSERT INTO contents (scope, hash, data)
        SELECT * FROM jsonb_to_recordset(change->'contents') AS given (scope text, hash text, data text)
        WHERE given.scope <> '' ORDER BY given.hash ON CONFLICT DO NOTHING;
    END IF;
    FOR i IN 0 .. jsonb_array_length(change->'calls') - 1 LOOP
      item := change->'calls'->i;
      IF v_replaces IS NULL THEN
        INSERT INTO calls (id, round_id, position, status, released_as, search, people, args_digest)
          VALUES (item->>'id', v_round, (item->>'position')::bigint, item->>'status', item->>'released_as', item->>'search', item->>'people',
            item->>'args_digest');
      ELSE
        UPDATE calls SET status = item->>'status', released_as = item->>'released_as', search = coalesce(item->>'search', search),
          people = coalesce(item->>'people', people), edit_digest = item->>'edit_digest'
          WHERE round_id = v_round AND position = (item->>'position')::bigint;
      END IF;
    END LOOP;
    FOR i IN 0 .. jsonb_array_length(change->'requests') - 1 LOOP
      item := change->'requests'->i;
      IF item->'isNew' = 'true' THEN
        INSERT INTO requests (id, round_id, owner, thread, status, agent_key)
          VALUES (item->>'id', v_round, v_owner, v_name, item->>'status', item->>'agent_key');
      ELSE
        UPDATE requests SET status = item->>'status' WHERE id = item->>'id';
      END IF;
    END LOOP;
    FOR i IN 0 .. jsonb_array_length(change->'audiences') - 1 LOOP
      item := change->'audiences'->i;
      DELETE FROM audiences WHERE subject = item->>'subject';
      INSERT INTO audiences (subject, member) SELECT item->>'subject', jsonb_array_elements_text(item->'members');
    END LOOP;
    FOR i IN 0 .. jsonb_array_length(change->'grantsMade') - 1 LOOP
      item := change->'grantsMade'->i;
      INSERT INTO grants (id, thread_id, owner, thread, lookup, only_thread, expires_at, data)
        VALUES (item->>'id', v_thread, v_owner, v_name, item->>'lookup', item->>'only_thread', (item->>'expires_at')::bigint, item->>'data');
    END LOOP;
    FOR i IN 0 .. jsonb_array_length(change->'grantsRevoked') - 1 LOOP
      DELETE FROM grants WHERE id = change->'grantsRevoked'->>i;
    END LOOP;
    FOR i IN 0 .. jsonb_array_length(change->'notices') - 1 LOOP
      item := change->'notices'->i;
      INSERT INTO outbox (destination, round_id, queued_at, due_at, attempts, data)
        SELECT name, v_round, v_now, v_now, 0, item->>'data' FROM destinations
        WHERE seen_at > (change->>'destinationsSince')::bigint AND strpos(events, '"' || (item->>'type') || '"') > 0;
    END LOOP;
    RETURN true;
  END $$;

  CREATE FUNCTION commit_changes(changes jsonb, home text, lock_ms text, notice text) RETURNS text LANGUAGE plpgsql AS $$
  DECLARE
    last integer := jsonb_array_length(changes) - 1;
    applied boolean[];
    has_events boolean := false;
    change jsonb;
    ignored text;
    outcomes text[];
    number bigint;
  BEGIN
    ignored := set_config('search_path', quote_ident(home) || ', pg_temp', true);
    ignored := set_config('lock_timeout', CASE WHEN last = 0 THEN lock_ms ELSE '100' END, true);
    IF current_setting('synchronous_commit') = 'off' THEN ignored := set_config('synchronous_commit', 'on', true); END IF;
    FOR c IN 0 .. last LOOP
      applied[c] := apply_change(changes->c);
      has_events := has_events OR (applied[c] IS TRUE AND changes#>ARRAY[c::text, 'events'] <> '[]');
    END LOOP;

    IF notice IS NOT NULL AND has_events THEN
      ignored := set_config('holdpoint.numbered', 'on', true) || set_config('lock_timeout', lock_ms, true);
      PERFORM pg_notify('holdpoint', notice), pg_advisory_xact_lock(${LOCK_CLASS}, 'events'::text::regclass::oid::integer);
    END IF;
    FOR c IN 0 .. last LOOP
      outcomes[c] := CASE WHEN applied[c] THEN '${APPLIED}' ELSE '' END;
      CONTINUE WHEN applied[c] IS NULL;
      change := changes->c;
      FOR i IN 0 .. jsonb_array_length(change->'events') - 1 LOOP
        INSERT INTO events (at, owner, thread, gate, round_id, data, salt, digest)
          VALUES ((change->>'now')::bigint, change#>>'{thread,owner}', change#>>'{thread,name}', change#>>'{round,gate}',
            change#>>'{round,id}', change->'events'->>i, change->'digests'->i->>'salt', change->'digests'->i->>'digest')
          RETURNING seq INTO number;
        outcomes[c] := outcomes[c] || ' ' || number;
      END LOOP;
    END LOOP;
    RETURN array_to_string(outcomes, ',');
  END $$;
  `;
