// Group commit. A commit holds the lock that orders events until it is on disk, so PostgreSQL cannot flush two at once.
// Changes that arrive while one is under way therefore go together, in one statement.
import { extend } from "../../runtime/extend.js";
import { unsealed } from "../chain.js";
import { type Change, eventRowsOf } from "../change.js";
import type { EventRow } from "../rows.js";
import { APPLIED } from "./commit.js";
import { isTransient } from "./errors.js";

/** A group that has either of these is full, and goes at once. */
const MAX_CHANGES = 16;
const MAX_CHARACTERS = 256 * 1024;
/** The commit under way may be waiting for a lock, so others wait no longer than this for it. */
const GATHER_MS = 20;

/** Undefined on a conflict. `events` are as they were stored, unless that reply was lost. */
export type Committed = { events?: EventRow[] } | undefined;

interface Database {
  /** Gives what `commit_changes` makes of this JSON. It tries again after a transient error, and reports each try. */
  commit(changes: string, onTry: () => void): Promise<string>;
  hasRevision(round: Change["round"]): Promise<boolean>;
}

interface Queued {
  round: Change["round"];
  events: EventRow[];
  json: string;
  tries: number;
  resolve(result: Committed | Promise<Committed>): void;
  reject(error: unknown): void;
}

/** One of the changes that `commit_changes` takes. */
export function changeAsJson(change: Change, events: EventRow[] = eventRowsOf(change)): string {
  return JSON.stringify(extend(change, { digests: events.map(unsealed) }));
}

export class CommitQueue {
  readonly #database: Database;
  #group: Queued[] = [];
  #timer: NodeJS.Timeout | undefined;
  #underWay = 0;

  constructor(database: Database) {
    this.#database = database;
  }

  commit(change: Change): Promise<Committed> {
    return new Promise((resolve, reject) => {
      const events = eventRowsOf(change);
      this.#group.push({ round: change.round, events, json: changeAsJson(change, events), tries: 0, resolve, reject });
      const characters = this.#group.reduce((sum, { json }) => sum + json.length, 0);
      if (this.#underWay === 0 || this.#group.length >= MAX_CHANGES || characters >= MAX_CHARACTERS) this.#flush();
      else this.#timer ??= setTimeout(() => this.#flush(), GATHER_MS);
    });
  }

  /** Sends whatever is waiting. */
  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#group.length > 0) void this.#send(this.#group.splice(0));
  }

  async #send(group: Queued[]): Promise<void> {
    this.#underWay++;
    try {
      const outcomes = await this.#database.commit(`[${group.map(({ json }) => json).join()}]`, () => {
        for (const queued of group) queued.tries++;
      });
      const each = outcomes.split(",");
      for (const [index, queued] of group.entries()) queued.resolve(this.#resultOf(queued, each[index]));
    } catch (error) {
      // The whole group was rolled back. One change may have met a lock or been refused, so each is sent on its own.
      const goesAlone = group.length > 1 && !isTransient(error);
      for (const queued of group) goesAlone ? void this.#send([queued]) : queued.reject(error);
    }
    this.#underWay--;
    this.#flush();
  }

  async #resultOf({ round, events, tries }: Queued, outcome = ""): Promise<Committed> {
    const [word, ...numbers] = outcome.split(" ");
    if (word !== APPLIED) {
      // It may have conflicted with its own first try. Taking the step again could then record an event twice.
      return tries > 1 && (await this.#database.hasRevision(round)) ? {} : undefined;
    }
    for (const [index, event] of events.entries()) event.seq = Number(numbers[index]);
    return { events };
  }
}
