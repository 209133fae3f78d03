// Changes to JSON text that leave every other byte as it was. jsonc-parser finds the places; its own `modify`
// would also lay out the neighbouring lines afresh, and take their comments along with a removed entry.
import { applyEdits, createScanner, findNodeAtLocation, type Node } from "jsonc-parser";
import type { Json } from "../../core/json.js";
import type { JsonPath } from "./installed-hooks.js";
import { treeOf } from "./settings-file.js";

export function nodeAt(text: string, path: JsonPath): Node | undefined {
  const tree = treeOf(text);
  return tree && findNodeAtLocation(tree, path);
}

export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start))?.[0] ?? "";
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function laidOut(text: string, value: Json, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEndOf(text) + indent);
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Where the blank space before `offset` begins. */
function blankBefore(text: string, offset: number): number {
  return text.slice(0, offset).trimEnd().length;
}

/** Adds a last item to a list or, with a key, a last property to an object. */
export function append(text: string, container: Node, value: Json, key?: string): string {
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const at = blankBefore(text, close);
  const outer = indentAt(text, container.offset);
  const ownLine = last && /[\r\n]/.test(text.slice(container.offset, last.offset));
  const indent = ownLine ? indentAt(text, last.offset) : outer + indentUnit(text);
  const trailingComma = last && commaAfter(text, last) !== undefined;
  const name = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const item = `${lineEndOf(text)}${indent}${name}${laidOut(text, value, indent)}${trailingComma ? "," : ""}`;
  const beforeClose = last || /[\r\n]/.test(text.slice(at, close)) ? "" : lineEndOf(text) + outer;
  const added = text.slice(0, at) + item + beforeClose + text.slice(at);
  return last && !trailingComma ? `${added.slice(0, endOf(last))},${added.slice(endOf(last))}` : added;
}

export function replace(text: string, node: Node, value: Json): string {
  const content = laidOut(text, value, indentAt(text, node.offset));
  return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
}

/** Removes a list's item or an object's property, given its value, with one comma. */
export function remove(text: string, value: Node): string {
  const node = value.parent?.type === "property" ? value.parent : value;
  const container = node.parent as Node;
  const previous = container.children?.[container.children.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  const around = text.slice(container.offset + 1, node.offset) + text.slice(endOf(node), endOf(container) - 1);
  if (/^[\s,]*$/.test(around))
    return applyEdits(text, [{ offset: container.offset + 1, length: container.length - 2, content: "" }]);
  // The line end before it goes too, unless that would join what follows to a comment.
  const endsLine = /^[ \t]*,?[ \t]*[\r\n]/.test(text.slice(endOf(node)));
  const blank = blankBefore(text, node.offset);
  const afterComment = /\/\/[^\r\n]*$/.test(text.slice(previous ? endOf(previous) : container.offset, blank));
  const start = afterComment && !endsLine ? node.offset : blank;
  const cuts = [{ offset: start, length: endOf(node) - start }, ...(comma ? [{ offset: comma, length: 1 }] : [])];
  return applyEdits(
    text,
    cuts.map((cut) => ({ ...cut, content: "" })),
  );
}
