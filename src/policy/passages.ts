// What a thread keeps of what it was told, has read and has written. The ledger stores these passages. A policy's tests
// and a replay make them in memory, with the same functions.
import type { Ending } from "../core/ending.js";
import type { Footprint, Part } from "../core/footprint.js";
import type { JsonObject } from "../core/json.js";
import type { ChatMessage } from "../core/request.js";
import { maskSecrets } from "../core/secrets.js";
import type { ToolDefinition } from "../core/tool.js";
import type { ValueSource } from "../core/value-source.js";
import { normalised, textsIn } from "./values.js";

/** A thread keeps its newest passages of each kind, until they come to this many characters. */
export const KEPT_CHARACTERS = 128 * 1024;
/** A short passage counts as this long, which bounds their number. */
const MIN_CHARACTERS = 128;

type SourceKind = Exclude<ValueSource["source"], "echoed" | "nowhere">;

/** What a policy's `sources` make of a call. */
export type SourceLabel = Extract<SourceKind, "trusted" | "untrusted" | "unlabelled">;

export interface Passage {
  /** `mark`: an untrusted call has started. It has no text, and is never forgotten. */
  kind: SourceKind | "mark";
  tool?: string;
  /** As `normalised` gives it; for `written`, as `lettersAndDigits` does. */
  text: string;
  /** Of a trusted result: its call's arguments, for which it cannot vouch. */
  echo?: string;
}

export function sizeOf({ text, echo = "" }: Passage): number {
  return Math.max(MIN_CHARACTERS, text.length + echo.length);
}

/** Truncation could turn `kim@example.com` into `kim@example.co`, so a truncated text loses its last word. */
function withoutLastWord(text: string): string {
  return text.slice(0, Math.max(0, ...[" ", "\n", '"'].map((gap) => text.lastIndexOf(gap))));
}

/** Undoes JSON's escapes. An MCP server's result, and any truncated one, is JSON inside a string. */
function unescaped(text: string): string {
  if (!/^\s*[[{]/.test(text)) return text;
  return text.replace(/\\+([nrt"])?/g, (signs, letter) => (letter === '"' ? '"' : letter ? "\n" : signs));
}

function passage(kind: SourceKind, tool: string | undefined, texts: string[]): Passage[] {
  // The bar keeps the end of one text and the start of the next from making a value together.
  const whole = texts.join("\n|");
  const text = normalised(whole.length > KEPT_CHARACTERS ? withoutLastWord(whole.slice(0, KEPT_CHARACTERS)) : whole);
  return text === "" ? [] : [{ kind, tool, text }];
}

/** Echoes are compared in this form, since a tool may change the case or the spacing of what it repeats. */
export function lettersAndDigits(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}

function looseArguments(args: JsonObject): string {
  return textsIn(args).map(lettersAndDigits).join("").slice(0, KEPT_CHARACTERS);
}

export function passagesOfMessages(messages: readonly ChatMessage[]): Passage[] {
  return messages.flatMap(({ role, content }) => (role === "user" ? passage("user", undefined, [content]) : []));
}

interface LabelledCall {
  tool: string;
  label: SourceLabel;
  args: JsonObject;
  onlyReads: boolean;
}

export function labelledCall(
  { tool, args, footprint }: { tool: ToolDefinition; args: JsonObject; footprint?: Footprint },
  label: SourceLabel,
): LabelledCall {
  const looks = (part: Part): boolean =>
    part.kind === "read" || (part.kind === "command" && part.standing === "passive");
  const onlyReads =
    tool.effect === "read" ||
    (tool.effectAssumed === true && footprint?.parts.every((part) => looks(part) && !part.guessed) === true);
  return { tool: tool.name, label, args: maskSecrets(args, tool.secrets), onlyReads };
}

export function passagesOfStart({ tool, label, args, onlyReads }: LabelledCall): Passage[] {
  const text = onlyReads ? "" : looseArguments(args);
  return [
    ...(text === "" ? [] : [{ kind: "written", tool, text } as const]),
    ...(label === "untrusted" ? [{ kind: "mark", text: "" } as const] : []),
  ];
}

export function passagesOfResult(
  { tool, label, args }: LabelledCall,
  { cause, output, reason, truncated }: Pick<Ending, "cause" | "output" | "reason" | "truncated">,
): Passage[] {
  const given = textsIn(cause === "threw" ? reason : output).map(unescaped);
  const texts = truncated ? given.map(withoutLastWord) : given;
  const echo = label === "trusted" ? looseArguments(args) : "";
  // An error's text does not vouch. Nor does a result whose arguments were truncated, since they could hide an echo.
  if (label === "trusted" && cause !== "threw" && echo.length < KEPT_CHARACTERS)
    return passage(label, tool, texts).map((each) => ({ ...each, echo }));
  return passage(label === "untrusted" ? label : "unlabelled", tool, texts);
}

export function passagesOfApproval(tool: string, shown: readonly ValueSource[] = []): Passage[] {
  return shown.flatMap(({ value, checked }) => (checked ? passage("approved", tool, [value]) : []));
}

/** Drops the oldest passages past the limit, by the same rule as store/passages.ts. The input is oldest first. */
export function stillKept(passages: Passage[]): Passage[] {
  const newer = new Map<Passage["kind"], number>();
  const isKept = (each: Passage): boolean => {
    const size = newer.get(each.kind) ?? 0;
    newer.set(each.kind, size + sizeOf(each));
    return size < KEPT_CHARACTERS;
  };
  const mark = passages.find(({ kind }) => kind === "mark");
  return passages
    .toReversed()
    .filter((each) => (each.kind === "mark" ? each === mark : isKept(each)))
    .reverse();
}
