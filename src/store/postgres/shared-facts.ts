// The part of `apply_change` that concerns what many rounds share: budgets, pauses and passages. sqlite/shared-facts.ts does
// the same. The two fragments use that function's variables.
import { forgetOldest } from "../passages.js";

/** "Paus" in ASCII. A start holds this advisory lock shared, and a new pause holds it alone. */
const PAUSE_LOCK = 0x50617573;

/** "Pass" in ASCII. One thread's passages are written by one commit at a time, so that two cannot deadlock. */
const PASSAGES_LOCK = 0x50617373;

/** So no call starts after the event of a pause that covers it. A row lock would make every start write to one row. */
export const PAUSE_TRIGGER = `
  CREATE FUNCTION await_starts() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM pg_advisory_xact_lock(${PAUSE_LOCK}, TG_RELID::integer);
    RETURN NULL;
  END $$;
  CREATE TRIGGER await_starts BEFORE INSERT ON pauses FOR EACH STATEMENT EXECUTE FUNCTION await_starts();
`;

/** It locks each total and takes out its expired shares, which is harmless if a later check fails. */
export const CHECK_SHARED_FACTS = `
    IF change ? 'unpaused' THEN
      PERFORM pg_advisory_xact_lock_shared(${PAUSE_LOCK}, 'pauses'::text::regclass::oid::integer);
      PERFORM FROM pauses WHERE owner IN ('', v_owner) AND (agent = '' OR change->'unpaused' ? agent);
      IF FOUND THEN RETURN NULL; END IF;
    END IF;
    IF change ? 'awaitedPause' THEN
      PERFORM FROM pauses WHERE owner = change#>>'{awaitedPause,owner}' AND agent = change#>>'{awaitedPause,agent}' FOR KEY SHARE;
      IF NOT FOUND THEN RETURN NULL; END IF;
    END IF;
    FOR i IN 0 .. coalesce(jsonb_array_length(change->'totals'), 0) - 1 LOOP
      item := change->'totals'->i;
      DECLARE
        v_total text := item->>'id';
        v_used numeric;
        v_expired numeric;
      BEGIN
        LOOP
          SELECT used::numeric INTO v_used FROM budget_totals WHERE id = v_total FOR UPDATE;
          EXIT WHEN FOUND;
          INSERT INTO budget_totals (id, name, used, used_at, expires_at, data)
            VALUES (v_total, item->>'name', '0', v_now, 0, '{}') ON CONFLICT DO NOTHING;
        END LOOP;
        WITH gone AS (DELETE FROM budget_shares WHERE total = v_total AND expires_at <= v_now RETURNING amount)
          SELECT coalesce(sum(amount::numeric), 0) INTO v_expired FROM gone;
        IF v_expired > 0 THEN UPDATE budget_totals SET used = (v_used - v_expired)::text WHERE id = v_total; END IF;
        IF v_used - v_expired > (item->>'atMost')::numeric THEN RETURN NULL; END IF;
        FOR j IN 0 .. jsonb_array_length(item->'held') - 1 LOOP
          PERFORM FROM budget_shares WHERE total = v_total AND call_id = item->'held'->>j AND expires_at + 0 > v_now;
          IF NOT FOUND THEN RETURN NULL; END IF;
        END LOOP;
      END;
    END LOOP;`;

export const WRITE_SHARED_FACTS = `
    IF change ? 'passages' THEN
      PERFORM pg_advisory_xact_lock(${PASSAGES_LOCK}, hashtext(v_thread));
      INSERT INTO passages (thread_id, id, round_id, kind, size, data)
        SELECT v_thread, given->>'id', given->>'round_id', given->>'kind', (given->>'size')::bigint, given->>'data'
        FROM jsonb_array_elements(change#>'{passages,rows}') WITH ORDINALITY AS listed (given, place)
        ORDER BY place ON CONFLICT DO NOTHING;
      ${forgetOldest("v_thread", "(change#>>'{passages,keptSize}')::bigint")};
    END IF;
    FOR i IN 0 .. coalesce(jsonb_array_length(change->'totals'), 0) - 1 LOOP
      item := change->'totals'->i;
      DECLARE
        v_total text := item->>'id';
        v_share jsonb;
        v_before numeric;
        v_added numeric := 0;
        v_expires bigint := 0;
      BEGIN
        FOR j IN 0 .. jsonb_array_length(item->'shares') - 1 LOOP
          v_share := item->'shares'->j;
          DELETE FROM budget_shares WHERE total = v_total AND call_id = v_share->>'call' RETURNING amount::numeric INTO v_before;
          v_added := v_added + coalesce((v_share->>'amount')::numeric, 0) - coalesce(v_before, 0);
          CONTINUE WHEN v_share->>'amount' IS NULL;
          v_expires := greatest(v_expires, (v_share->>'expires_at')::bigint);
          INSERT INTO budget_shares (total, call_id, amount, expires_at)
            VALUES (v_total, v_share->>'call', v_share->>'amount', (v_share->>'expires_at')::bigint);
        END LOOP;
        UPDATE budget_totals SET used = (used::numeric + v_added)::text, used_at = v_now,
          expires_at = greatest(expires_at, v_expires), data = coalesce(item->>'data', data) WHERE id = v_total;
      END;
    END LOOP;`;
