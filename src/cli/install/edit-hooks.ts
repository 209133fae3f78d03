import { parse } from "jsonc-parser";
import type { Host } from "../../adapters/hooks/hosts.js";
import { type Json, type JsonObject, sameJson } from "../../core/json.js";
import type { HookFlags } from "../hook/hook-flags.js";
import { eventsFor, hookEntry } from "./hook-command.js";
import { hooksIn, type InstalledHook, type JsonPath } from "./installed-hooks.js";
import { append, lineEndOf, nodeAt, remove, replace } from "./json-edits.js";
import { type Settings, settingsError } from "./settings-file.js";

function oursIn(text: string, host: Host): InstalledHook[] {
  return hooksIn((parse(text) ?? {}) as JsonObject, host);
}

/** Removes an entry, and whatever held nothing but it. */
function without(original: string, path: JsonPath): string {
  let text = original;
  const drop = (length: number): void => {
    const node = nodeAt(text, path.slice(0, length));
    if (node) text = remove(text, node);
  };
  const isEmpty = (length: number): boolean => nodeAt(text, path.slice(0, length))?.length === "[]".length;
  drop(path.length);
  if (path.length > 3 && isEmpty(4)) drop(3);
  if (isEmpty(2)) drop(2);
  if (isEmpty(1)) drop(1);
  return text;
}

/** Adds a value at the end of the list at `path`, making what is missing of that path. */
function withItem(file: string, text: string, path: string[], item: Json): string {
  let value: Json = [item];
  for (let depth = path.length; ; depth--) {
    const node = nodeAt(text, path.slice(0, depth));
    const isList = depth === path.length;
    if (node && node.type !== (isList ? "array" : "object"))
      throw settingsError(file, `its "${path.slice(0, depth).join(".")}" is not ${isList ? "a list" : "an object"}`);
    if (node) return isList ? append(text, node, item) : append(text, node, value, path[depth]);
    if (!isList) value = { [path[depth] as string]: value };
  }
}

function withObject(text: string): string {
  const lineEnd = lineEndOf(text);
  return nodeAt(text, []) ? text : `${text}${/[^\r\n]$/.test(text) ? lineEnd : ""}{}${lineEnd}`;
}

export function withoutHooks({ text: original }: Pick<Settings, "text">, host: Host): string {
  // The last first, so that the paths of the others hold.
  return oursIn(original, host).reduceRight((text, { path }) => without(text, path), original);
}

/** With exactly one entry of ours for each event. One that is there stays in its place. */
export function withHooks(settings: Settings, host: Host, flags: HookFlags, events = eventsFor(host, flags)): string {
  const unwanted = oursIn(settings.text, host).filter(({ event }) => !events.includes(event));
  let text = withObject(unwanted.reduceRight((rest, { path }) => without(rest, path), settings.text));
  const root = nodeAt(text, []);
  if (root && host === "cursor" && settings.value.version === undefined) text = append(text, root, 1, "version");
  for (const event of events) {
    const entry = hookEntry(host, event, flags);
    const present = oursIn(text, host).filter((hook) => hook.event === event);
    const kept = present.find(({ partial }) => !partial);
    const node = kept && nodeAt(text, kept.path);
    if (node && !sameJson(kept.entry, entry)) text = replace(text, node, entry);
    if (!node) text = withItem(settings.file, text, ["hooks", event], host === "cursor" ? entry : { hooks: [entry] });
    text = present.filter((hook) => hook !== kept).reduceRight((rest, { path }) => without(rest, path), text);
  }
  return text;
}
