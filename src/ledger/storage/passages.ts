// Judging a call by what its thread remembers. A commit need not check that the memory is unchanged: whatever could
// have shaped a call's arguments was stored before they were submitted, and every start is judged afresh.
import type { ThreadName } from "../../core/ledger.js";
import { maskSecrets, secretTexts } from "../../core/secrets.js";
import { KEPT_CHARACTERS, type Passage, sizeOf } from "../../policy/passages.js";
import { ThreadMemory, type ThreadView } from "../../policy/thread-memory.js";
import { contentHash } from "../../store/contents.js";
import { loadPassages } from "../../store/passages.js";
import type { PassagesChange } from "../../store/rows.js";
import type { Session } from "../../store/store.js";
import type { Judgement } from "../judge.js";

/** Gives a thread's passages, oldest first. */
export type PassageLoader = () => Promise<Passage[]>;

/** It reads the store once, if at all. `unstored` gives what the coming commit will add. */
export function passageLoader(session: Session, name: ThreadName, unstored: () => Passage[] = () => []): PassageLoader {
  let passages: Promise<Passage[]> | undefined;
  return () => {
    passages ??= loadPassages(session, name).then((rows) => [...rows.map((row) => JSON.parse(row)), ...unstored()]);
    return passages;
  };
}

/** Most calls pass on rules that never ask about the thread, so its memory is read only once one has, or for a card. */
export async function judgeInThread(
  loadThreadPassages: PassageLoader,
  judge: (thread: ThreadView) => Judgement,
): Promise<Judgement> {
  let wasAsked = false;
  const ask = (): boolean => {
    wasAsked = true;
    return false;
  };
  const first = judge({ isUntrusted: ask, vouchesFor: ask });
  const { label, verdict, charges } = first.assessment;
  if (!wasAsked && (!label || (verdict.level === "allow" && !charges))) return first;

  const memory = new ThreadMemory(await loadThreadPassages());
  const judgement = wasAsked ? judge(memory) : first;
  const { args, tool, run } = judgement.call;
  const secrets = secretTexts(args, tool.secrets);
  const masked = maskSecrets(args, tool.secrets);
  // A condition can derive any value from a secret, so with one, only what the card shows anyway is marked.
  const isShown = (value: string): boolean => secrets.length === 0 || JSON.stringify(masked).includes(value);
  const sources = memory
    .sourcesOf(masked, isShown)
    .map((each) => (each.source === "user" ? { ...each, by: run.owner } : each));
  return sources.length > 0 ? { ...judgement, assessment: { ...judgement.assessment, sources } } : judgement;
}

export function passagesChange(round: string, passages: Passage[]): PassagesChange {
  const rows = passages.map((passage) => {
    const { kind } = passage;
    const data = JSON.stringify(passage);
    // When a write was made matters, so one that is repeated is stored again.
    const id = contentHash(kind === "written" ? round + data : data);
    return { id, kind, size: sizeOf(passage), data, round_id: kind === "mark" ? null : round };
  });
  return { rows, keptSize: KEPT_CHARACTERS };
}
