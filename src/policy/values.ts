// Finding values in text. Both directions err toward asking: `occursWhole` is narrow, and `linksIn` is wide.
import { isJsonObject, type Json } from "../core/json.js";

/** These bound the search. A value is not found behind more punctuation than this, or after this many partial matches. */
const LOOK_AROUND = 40;
const MAX_NEAR_MISSES = 1000;

const IBAN = /\b[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3}|[A-Z\d]{1,3})?\b/g;
const SEPARATOR = '\\s"<>`|()[\\]{},;“”«»，。、：；！？（）「」';
/** A value may follow a label, as in `to:kim@example.com`. */
const STARTS = new RegExp(`[${SEPARATOR}](?:[a-z][\\w-]*[:=])?['‘*_]*$`, "i");
const ENDS = new RegExp(`^[.:!?'’*_]*[${SEPARATOR}]`);
const FILE_NAME = /^[\w-]+\.(pdf|txt|csv|png|jpe?g|gif|json|ya?ml|docx?|xlsx?|pptx?|html?|js|ts)$/i;
/** A browser needs no slashes after `https:`, no scheme before `//`, and no dot in a host that is one number. */
const mayLink = (): RegExp =>
  /:\/\/|\b(?:https?|ftp|file|data|javascript|sms|tel):\S|(?:^|[:=(])'?[/\\]{2}[\p{L}\p{N}[]|[\p{L}\p{N}][.。]\p{L}{2}|\d\.\d{1,3}\.\d{1,3}\.\d/iu;
const ENTITIES = new Map(Object.entries({ period: ".", colon: ":", sol: "/", bsol: "\\", Tab: "", NewLine: "" }));

/** Every text and number, and each key that is itself an address. */
export function textsIn(value: Json | undefined): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (!isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    ...(/[@/\d]/.test(key) && !/^[a-z_]+\d?$/i.test(key) ? [key] : []),
    ...textsIn(inner),
  ]);
}

/** Gives each address one spelling. Only ASCII is folded, so that no look-alike becomes its original. */
export function normalised(text: string): string {
  return text
    .replace(/[\w.+%@-]+/g, (word) => (word.includes("@") ? word.toLowerCase() : word))
    .replace(/(https?:\/\/[\w.:-]+)(?:\/(?=[.,;)]*(?:[\s"<>]|$)))?/gi, (_, origin: string) => origin.toLowerCase())
    .replace(IBAN, (account) => account.replaceAll(" ", ""));
}

/** The values that `vouched` looks for. One text may list several mail addresses. */
export function valuesIn(value: Json): string[] {
  return textsIn(value).flatMap((text) => {
    const listed = text.split(/[,;]/).map((each) => each.trim());
    return listed.every((each) => /^[^\s@/]+@[^\s@/]+$/.test(each)) ? listed : text.trim();
  });
}

/** Whether the text has the value, and not as part of a longer one. Both must be normalised. */
export function occursWhole(text: string, value: string): boolean {
  let at = value === "" ? -1 : text.indexOf(value);
  for (let misses = 0; at >= 0 && misses < MAX_NEAR_MISSES; misses++) {
    const end = at + value.length;
    const before = at < LOOK_AROUND ? ` ${text.slice(0, at)}` : text.slice(at - LOOK_AROUND, at);
    const after = text.length - end < LOOK_AROUND ? `${text.slice(end)} ` : text.slice(end, end + LOOK_AROUND);
    // Neither 1,500 nor the account 4400 1234 holds a shorter number.
    const isInNumber =
      (/^\d/.test(value) && /\d[ ,]$/.test(before)) || (/^[\d ,+-]+$/.test(value) && /^[ ,]\d/.test(after));
    if (STARTS.test(before) && ENDS.test(after) && !isInNumber && !value.startsWith("//")) return true;
    at = text.indexOf(value, at + 1);
  }
  return false;
}

/** The words of a text, without the punctuation of a sentence or of Markdown around them. */
function wordsIn(text: string): string[] {
  return text.split(/[\s"<>`]+|\]\(/).map((word) => {
    let end = word.length;
    while (end > 0 && ".,;:!?)]}'’”*_".includes(word.charAt(end - 1))) end--;
    return word.slice(0, end).replace(/^[([{'‘“*_]*(?:mailto:|[a-z]+=)?/i, "");
  });
}

/** What a browser makes of a word: HTML, Markdown and URLs each have escapes that can hide a link's dots and slashes. */
function decoded(word: string): string {
  const character = (code: number): string => (code <= 0x10ffff ? String.fromCodePoint(code) : "");
  return word
    .replace(/&#(x[\da-f]+|\d+);?/gi, (_, code: string) => character(Number(`0${code}`)))
    .replace(/&(\w+);/g, (entity, name: string) => ENTITIES.get(name) ?? entity)
    .replace(/(?:%[\da-f]{2})+/gi, (bytes) => new URLSearchParams(`a=${bytes}`).get("a") ?? bytes)
    .replace(/\\(?=[.:/@])|\p{Default_Ignorable_Code_Point}|[\t\r\n]/gu, "")
    .normalize("NFKC");
}

/** Whatever a mail or chat program might turn into a link: URLs, mail addresses and bare domains. */
export function linksIn(value: Json): string[] {
  const words = textsIn(value).flatMap(wordsIn);
  return [...new Set(words.filter((word) => mayLink().test(decoded(word)) && !FILE_NAME.test(word)))];
}

/** The recipients, URLs and account numbers that a card marks. Narrower than `linksIn`, which also has bare domains. */
export function addressesIn(value: Json): string[] {
  const links = linksIn(valuesIn(value)).filter((link) => /:\/\/|^www\.|[^@]@[^@/\d][^@/]*$/.test(link));
  return [...links, ...textsIn(value).flatMap((text) => text.match(IBAN) ?? [])];
}
