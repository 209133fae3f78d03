import type { Word } from "../core/footprint.js";
import { recordPath } from "./paths.js";
import { type Place, type Recording, record, recordUnreadable, textOf } from "./recording.js";

const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** Parsers disagree about where the host is in anything else: `\`, spaces, a second `@`, curl's `{a,b}`. */
const PLAIN_AUTHORITY =
  /^[a-z][a-z\d+.-]*:\/\/([^\s\\/?#@{}[\]]*@)?([^\s\\/?#@{}[\]]+|\[[\da-f:.]+\](:\d*)?)([/?#]|$)/i;
const DEFAULT_PORTS: Record<string, number> = { http: 80, https: 443 };

export function hasScheme(text: string): boolean {
  return SCHEME.test(text);
}

export function recordFetch(recording: Recording, place: Place, word: Word): void {
  const start = typeof word === "string" ? word : word.prefix;
  const url = parse(hasScheme(start) || /^(file|data|javascript):/i.test(start) ? start : `http://${start}`);
  if (url?.protocol === "file:")
    recordPath(recording, place, typeof word === "string" ? decodePercents(url.pathname) : word, { access: "read" });
  const plain = PLAIN_AUTHORITY.exec(hasScheme(start) ? start : `http://${start}`);
  // An unknown ending can lengthen the host, unless the path has begun.
  const complete = typeof word === "string" || Boolean(plain?.[4]);
  if (url?.hostname && complete) {
    const scheme = url.protocol.slice(0, -1);
    const port = url.port ? Number(url.port) : DEFAULT_PORTS[scheme];
    record(recording, place, { kind: "fetch", host: hostOf(url), scheme, ...(port !== undefined && { port }) });
  }
  // curl and wget take `http:/host` and `host:/path` for something other than a browser does.
  if (!url?.hostname || !plain || !complete || /^[^/]*:\/(?!\/)/.test(start))
    recordUnreadable(recording, place, textOf(word), "the host cannot be told", "fetch");
}

/** Lower case, in punycode, with numeric addresses in their usual form and no final dot. */
export function hostOf(url: URL): string {
  const host = (parse(`http://${url.hostname}`) ?? url).hostname;
  let end = host.length;
  while (host[end - 1] === ".") end--;
  return host.slice(0, end);
}

function parse(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

export function decodePercents(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
