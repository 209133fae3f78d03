// Every reply about a round has the whole round, which would send each argument and result again at every step.
// So a client may list the tags (hashes) of the large values that it holds, and the server leaves those out.
// An object's `tags` gives the tag of each of its large fields, whether that field was sent or not.
import { hash } from "node:crypto";

/** Lists tags, separated by commas. Even an empty one asks for slim replies. An older server ignores it. */
export const HAS_HEADER = "holdpoint-has";

/** By tag, the values that a client holds. */
export type Content = Map<string, unknown>;

type Fields = Record<string, unknown>;

/** The fields of a round that lead on to other objects. Any other field is one value. */
const NESTED = new Set(["calls", "request", "edit", "ending", "resolution"]);
/** These are sent once or change with each step, so a tag would save nothing. */
const UNTAGGED = new Set(["state", "claimable"]);
const SMALLEST_TAGGED = 256;

/** Views share their content, so a value is hashed once and not for each reply. */
const objectTags = new WeakMap<object, string | undefined>();
/** Text cannot be a weak key, so a result that is text is remembered by the ending that holds it. */
const outputTags = new WeakMap<object, string | undefined>();

function hashOf(value: unknown): string | undefined {
  const json = JSON.stringify(value);
  return json.length < SMALLEST_TAGGED ? undefined : hash("sha256", json, "base64url").slice(0, 22);
}

/** Undefined for a small value. */
function tagOf(holder: Fields, field: string): string | undefined {
  const value = holder[field];
  const isObject = typeof value === "object" && value !== null;
  if (!isObject && (typeof value !== "string" || value.length < SMALLEST_TAGGED)) return undefined;
  if (!isObject && field !== "output") return hashOf(value);
  const [tags, key] = isObject ? [objectTags, value] : [outputTags, holder];
  if (!tags.has(key)) tags.set(key, hashOf(value));
  return tags.get(key);
}

function mapNested(value: unknown, change: (inner: Fields) => Fields): unknown {
  return Array.isArray(value) ? value.map(change) : value && change(value as Fields);
}

/** A copy of a round, with tags, and without the values whose tags are in `held`. */
export function withoutHeld(round: object, held: ReadonlySet<string>): Fields {
  const slim: Fields = {};
  let tags: Record<string, string> | undefined;
  for (const [field, value] of Object.entries(round)) {
    const tag = NESTED.has(field) || UNTAGGED.has(field) ? undefined : tagOf(round as Fields, field);
    if (tag !== undefined) tags = Object.assign(tags ?? {}, { [field]: tag });
    if (NESTED.has(field)) slim[field] = mapNested(value, (inner) => withoutHeld(inner, held));
    else if (tag === undefined || !held.has(tag)) slim[field] = value;
  }
  slim.tags = tags;
  return slim;
}

/** The reverse: fills in what was left out, and adds what was sent to `content`. */
export function withHeld({ tags = {}, ...round }: Fields, content: Content): Fields {
  for (const [field, tag] of Object.entries(tags as Record<string, string>)) {
    if (!content.has(tag)) content.set(tag, round[field]);
    round[field] ??= content.get(tag);
  }
  for (const field of NESTED) {
    if (round[field]) round[field] = mapNested(round[field], (inner) => withHeld(inner, content));
  }
  return round;
}

/** Adds a value that the client is about to send, so that it is not sent back. */
export function hold<Holder extends object>(content: Content, holder: Holder, field: keyof Holder & string): void {
  const tag = tagOf(holder as Fields, field);
  if (tag !== undefined) content.set(tag, holder[field]);
}
