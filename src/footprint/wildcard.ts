/**
 * Wildcards within one name or word. Matching takes at most pattern × text steps: these patterns can come
 * from a model, and as regular expressions a few stars would backtrack for hours.
 */
export type Wildcard = Token[];

type Token = string | typeof ANY_RUN | { ranges: [string, string][]; negated: boolean };

export const ANY_RUN = 0;
const ANY_CHARACTER: Token = { ranges: [], negated: true };
const LONGEST_BRACKET = 256;

/** `*`, `?`, `[a-z]` and `[!a]`; a backslash makes the next character literal. */
export function parseGlob(glob: string): Wildcard {
  const characters = [...glob];
  const tokens: Wildcard = [];
  for (let at = 0; at < characters.length; at++) {
    const character = characters[at] as string;
    const bracket = character === "[" ? parseBracket(characters, at + 1) : undefined;
    if (bracket) {
      tokens.push(bracket.token);
      at = bracket.end;
    } else if (character === "\\") tokens.push(characters[++at] ?? "\\");
    else if (character === "?") tokens.push(ANY_CHARACTER);
    else if (character !== "*") tokens.push(character);
    else if (tokens.at(-1) !== ANY_RUN) tokens.push(ANY_RUN);
  }
  return tokens;
}

function parseBracket(characters: string[], start: number): { token: Token; end: number } | undefined {
  const negated = characters[start] === "!" || characters[start] === "^";
  const first = negated ? start + 1 : start;
  const ranges: [string, string][] = [];
  let at = first;
  const take = (): string => (characters[at] === "\\" ? characters[++at] : characters[at]) ?? "";
  for (; at < characters.length && at - first < LONGEST_BRACKET; at++) {
    if (characters[at] === "]" && at > first) return { token: { ranges, negated }, end: at };
    const low = take();
    if (characters[at + 1] === "-" && characters[at + 2] !== "]") at += 2;
    else {
      ranges.push([low, low]);
      continue;
    }
    ranges.push([low, take()]);
  }
  return undefined;
}

/** False for named classes such as `[[:alpha:]]`, whose meaning is the locale's, and for an overlong bracket. */
export function isPlainGlob(glob: string): boolean {
  if (!glob.includes("[")) return true;
  const special = glob.replace(/\\./gs, "__");
  const open = special.indexOf("[");
  return open < 0 || (special.length - open < LONGEST_BRACKET && !/\[[:=.]/.test(special.slice(open + 1)));
}

/** Only `*` is special. */
export function parseStars(text: string): Wildcard {
  return [...text].map((character) => (character === "*" ? ANY_RUN : character));
}

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]{},~!^-]/g, "\\$&");
}

export function unescapeGlob(glob: string): string {
  return glob.includes("\\") ? glob.replace(/\\(.)/gs, "$1") : glob;
}

/** The one text that it matches, if it has no wildcard. */
export function literalOf(wildcard: Wildcard): string | undefined {
  return wildcard.every((token) => typeof token === "string") ? wildcard.join("") : undefined;
}

/** What every match starts with. */
export function prefixOf(wildcard: Wildcard): string {
  const end = wildcard.findIndex((token) => typeof token !== "string");
  return (end < 0 ? wildcard : wildcard.slice(0, end)).join("");
}

export function matchesWildcard(wildcard: Wildcard, text: string): boolean {
  const [first, last] = [wildcard[0], wildcard[wildcard.length - 1]];
  if (typeof first === "string" ? !text.startsWith(first) : typeof last === "string" && !text.endsWith(last))
    return false;
  const characters = /[\ud800-\udbff]/.test(text) ? [...text] : text;
  let next = 0;
  let lastRun = -1;
  let runEnd = 0;
  for (let at = 0; at < characters.length; ) {
    const token = wildcard[next];
    if (token === ANY_RUN) {
      lastRun = next++;
      runEnd = at;
    } else if (token !== undefined && accepts(token, characters[at] as string)) {
      next++;
      at++;
    } else if (lastRun < 0) return false;
    else {
      next = lastRun + 1;
      at = ++runEnd;
    }
  }
  while (wildcard[next] === ANY_RUN) next++;
  return next === wildcard.length;
}

function accepts(token: Exclude<Token, typeof ANY_RUN>, character: string): boolean {
  if (typeof token === "string") return token === character;
  return token.ranges.some(([low, high]) => low <= character && character <= high) !== token.negated;
}
