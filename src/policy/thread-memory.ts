// What a thread's passages say of a value: whether anything vouches for it, and where it first appeared.
import type { Json } from "../core/json.js";
import type { ValueSource } from "../core/value-source.js";
import { clip } from "../text/visible.js";
import { KEPT_CHARACTERS, lettersAndDigits, type Passage, sizeOf } from "./passages.js";
import { addressesIn, normalised, occursWhole } from "./values.js";

/** Beyond these, a value is not vouched for. */
const MAX_VALUE_LENGTH = 2048;
const MAX_VALUES = 500;
const MAX_CARD_VALUES = 50;
/** A shorter value turns up inside other arguments by chance, so a card does not say that it came from them. */
const DISTINCT_CHARACTERS = 8;

/** What a condition can ask of the thread. */
export interface ThreadView {
  isUntrusted(): boolean;
  vouchesFor(values: string[]): boolean;
}

type Trace = Omit<ValueSource, "value" | "checked">;

/** Made for one call. It records the values that conditions ask about, so that the card can mark them. */
export class ThreadMemory implements ThreadView {
  readonly #passages: Passage[];
  readonly #markedAt: number;
  /** Some of what was written since the thread became untrusted is forgotten, so any result might repeat it. */
  readonly #forgotWrites: boolean;
  readonly #checked = new Map<string, Trace>();

  /** The passages are oldest first. */
  constructor(passages: Passage[]) {
    this.#passages = passages;
    this.#markedAt = passages.findIndex(({ kind }) => kind === "mark");
    const writes = passages.filter(({ kind }, at) => kind === "written" && this.#isAfterMark(at));
    this.#forgotWrites = writes.reduce((sum, each) => sum + sizeOf(each), 0) >= KEPT_CHARACTERS;
  }

  isUntrusted(): boolean {
    return this.#markedAt >= 0;
  }

  vouchesFor(values: string[]): boolean {
    for (const value of values)
      if (this.#checked.size < MAX_VALUES && !this.#checked.has(value)) this.#checked.set(value, this.#trace(value));
    return values.every((value) => this.#checked.get(value)?.vouched);
  }

  /** For a card: the values that conditions asked about, and the other addresses in `args`. Unvouched ones first. */
  sourcesOf(args: Json, isShown: (value: string) => boolean = () => true): ValueSource[] {
    const others = [...new Set(addressesIn(args))].filter((value) => !this.#checked.has(value)).slice(0, MAX_VALUES);
    return [...this.#checked, ...others.map((value) => [value, this.#trace(value)] as const)]
      .filter(([value]) => value !== "" && isShown(value))
      .sort(([, a], [, b]) => Number(a.vouched) - Number(b.vouched))
      .slice(0, MAX_CARD_VALUES)
      .map(([value, trace]) => ({
        value: clip(value, MAX_VALUE_LENGTH),
        ...trace,
        checked: this.#checked.has(value) && value.length <= MAX_VALUE_LENGTH,
      }));
  }

  #isAfterMark(at: number): boolean {
    return this.isUntrusted() && at > this.#markedAt;
  }

  #trace(given: string): Trace {
    if (given.length > MAX_VALUE_LENGTH) return { vouched: false, source: "nowhere" };
    const value = normalised(given);
    // A tool that was given `evil.test` may return `https://www.evil.test`, which is still an echo.
    const loose = lettersAndDigits(given.replace(/^(?:[a-z]+:\/\/|mailto:)?(?:www\.)?/i, ""));
    const seen: Trace[] = [];
    // What the agent stored after an untrusted read does not become trusted by being looked up again.
    let wasWritten = this.#forgotWrites;
    for (const [at, { kind, tool, text, echo }] of this.#passages.entries()) {
      if (kind === "mark") continue;
      if (kind === "written") {
        if (loose === "" || !text.includes(loose)) continue;
        wasWritten ||= this.#isAfterMark(at);
        if (loose.length >= DISTINCT_CHARACTERS) seen.push({ vouched: false, source: kind, tool });
      } else if (kind === "approved" ? text === value : occursWhole(text, value)) {
        const isEcho = kind === "trusted" && (wasWritten || echo?.includes(loose));
        const vouched = !isEcho && (kind === "user" || kind === "trusted" || kind === "approved");
        seen.push({ vouched, source: isEcho ? "echoed" : kind, tool });
      } else if (kind === "untrusted" && text.includes(value)) seen.push({ vouched: false, source: kind, tool });
    }
    const [first = { vouched: false, source: "nowhere" } as const] = seen;
    const voucher = seen.find(({ source }) => source === "user") ?? seen.find(({ vouched }) => vouched);
    if (!voucher) return seen.find(({ source }) => source === "untrusted") ?? first;
    return first.source === "untrusted" ? { ...voucher, firstIn: first.tool } : voucher;
  }
}
