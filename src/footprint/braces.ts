const MAX_WORDS = 1024;
const MAX_CHARACTERS = 256 * 1024;
const MAX_BRACES = 32;
const NUMBERS = /^(-?\d{1,15})\.\.(-?\d{1,15})(?:\.\.(-?\d{1,15}))?$/;
const LETTERS = /^(?:([a-z])\.\.([a-z])|([A-Z])\.\.([A-Z]))(?:\.\.(-?\d{1,15}))?$/;

/**
 * Bash's brace expansion, on text whose literal characters have backslashes. Undefined past the bounds, and
 * for the odd sequences that versions of bash read differently.
 */
export function expandBraces(text: string): string[] | undefined {
  if (!text.includes("{")) return [text];
  return (text.replace(/\\./gs, "").match(/\{/g)?.length ?? 0) > MAX_BRACES ? undefined : expand(text);
}

function expand(text: string): string[] | undefined {
  for (let open = 0; open < text.length; open++) {
    if (text[open] === "\\") open++;
    else if (text[open] === "{" && !(open === 0 && text[1] === "}")) {
      const group = readGroup(text, open);
      if (!group) continue;
      const choices = group.items.length > 1 ? expandEach(group.items) : sequence(group.items[0] as string);
      const endings = choices && expand(text.slice(group.close + 1));
      if (!choices || !endings || isTooMuch(choices.length * endings.length, text)) return undefined;
      return choices.flatMap((choice) => endings.map((ending) => text.slice(0, open) + choice + ending));
    }
  }
  return [text];
}

function isTooMuch(words: number, text: string): boolean {
  return words > MAX_WORDS || words * text.length > MAX_CHARACTERS;
}

/** As in bash, a `}` closes the group only once a comma or `..` has been seen. */
function readGroup(text: string, open: number): { items: string[]; close: number } | undefined {
  const items: string[] = [];
  let start = open + 1;
  let depth = 0;
  let dots = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === "{") depth++;
    else if (depth > 0) depth -= character === "}" ? 1 : 0;
    else if (character === "}" && (dots || items.length > 0))
      return { items: [...items, text.slice(start, at)], close: at };
    else if (character === ",") {
      items.push(text.slice(start, at));
      start = at + 1;
    } else dots ||= text.startsWith("..", at) && text[at + 2] !== "}";
  }
  return undefined;
}

function expandEach(items: string[]): string[] | undefined {
  const all: string[] = [];
  for (const item of items) {
    const words = expand(item);
    if (!words || all.push(...words) > MAX_WORDS) return undefined;
  }
  return all;
}

function sequence(text: string): string[] | undefined {
  const numbers = NUMBERS.exec(text);
  const [from, to, step] = (numbers ?? LETTERS.exec(text) ?? []).slice(1).filter(Boolean);
  if (!from || !to) return undefined;
  const [first, last] = numbers ? [Number(from), Number(to)] : [from.charCodeAt(0), to.charCodeAt(0)];
  const stride = (Math.abs(Number(step)) || 1) * (last < first ? -1 : 1);
  const length = Math.floor((last - first) / stride) + 1;
  if (length > MAX_WORDS) return undefined;
  const width = /^-?0\d/.test(from) || /^-?0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  return Array.from({ length }, (_, index) => {
    const value = first + index * stride;
    if (!numbers) return String.fromCharCode(value);
    return value < 0 ? `-${String(-value).padStart(width - 1, "0")}` : String(value).padStart(width, "0");
  });
}
