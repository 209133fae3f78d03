import type { RoundState } from "../ledger/machine/state.js";
import { decodeEach } from "../ledger/storage/rounds.js";
import { pageOfPastRounds, pageOfRoundsSince } from "../store/rounds.js";
import type { Session } from "../store/store.js";

const PAGE_ROUNDS = 50;

/** Newest first; with `asked`, only those that had a request. It holds one round's contents at a time. */
export async function* pastRounds(
  session: Session,
  { since = 0, asked }: { since?: number; asked?: boolean } = {},
): AsyncGenerator<RoundState> {
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
    const page = await pageOfPastRounds(session, { before, asked, limit: PAGE_ROUNDS });
    // Rounds are stored as they are made, so a page of old ones is the end.
    const rows = page.rows.filter(({ created_at }) => created_at >= since);
    for await (const { state } of decodeEach(session, { rows, now: page.now })) yield state;
    before = rows.at(-1)?.seq;
  }
}

export async function* roundsOldestFirst(session: Session, since = 0): AsyncGenerator<RoundState> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const page = await pageOfRoundsSince(session, { after, since, limit: PAGE_ROUNDS });
    for await (const { state } of decodeEach(session, page)) yield state;
    after = page.rows.at(-1)?.seq;
  }
}
