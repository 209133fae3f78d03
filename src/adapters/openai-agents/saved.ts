import { HoldpointError } from "../../core/errors.js";

/** What Holdpoint keeps beside the SDK's state. Like that state, it can name a round and never decide one. */
export interface Journal {
  /** The turns that wait, at any depth. */
  paused: PausedTurn[];
  /** The round of each call to an agent used as a tool, by path and call id. */
  delegations: [key: string, round: string][];
  /** Edited calls: the path and call id, the model's arguments, and those that ran. */
  edits: [key: string, before: string, after: string][];
  /** The recent conversation, for the cards of later turns and of sub-agents. */
  said: { role: string; content: string }[];
}

export interface PausedTurn {
  round: string;
  /** Empty in the outermost run. In an agent used as a tool, Holdpoint's ids for the calls that led to it. */
  path: string;
  agent: string;
  callIds: string[];
}

const FORMAT = 1;

export function newJournal(): Journal {
  return { paused: [], delegations: [], edits: [], said: [] };
}

export function writeSaved(journal: Journal, state: string): string {
  return JSON.stringify({ holdpoint: FORMAT, ...journal, state });
}

export function readSaved(saved: string): { journal: Journal; state: string } {
  let cause: unknown;
  try {
    const { holdpoint, paused, delegations, edits, said, state } = JSON.parse(saved);
    const sound =
      holdpoint === FORMAT && typeof state === "string" && [paused, delegations, edits, said].every(Array.isArray);
    if (sound) return { journal: { paused, delegations, edits, said }, state };
  } catch (error) {
    cause = error;
  }
  throw new HoldpointError("invalid_input", "That is not the text that save() gave for a paused run.", { cause });
}
