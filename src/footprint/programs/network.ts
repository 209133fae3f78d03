import type { Word } from "../../core/footprint.js";
import { filesOf, has, type Options, parseOptions, valuesOf } from "./options.js";
import {
  type Effect,
  explicit,
  foldersPassed,
  known,
  knownPrefix,
  mayUse,
  type Program,
  reads,
  restOf,
  writes,
} from "./reading.js";

const SENDS = "it sends data, or changes something on the server";
const REROUTES = "it reaches a host other than the URL's";
const DATA = ["-d", "--data", "--data-ascii", "--data-binary", "--data-urlencode", "--json", "-F", "--form"];

const CURL = {
  permitted: `-46fgGiILNOqsSv# -A= -e= -H= -m= -r= -w= -X= -o=write -D=write --url=fetch --output=write --remote-name
    --dump-header=write --silent --show-error --fail --fail-with-body --location --head --include --verbose --get --globoff
    --compressed --no-buffer --no-progress-meter --progress-bar --header= --user-agent= --referer= --request= --range=
    --max-time= --connect-timeout= --max-redirs= --max-filesize= --retry= --retry-delay= --retry-max-time= --write-out=
    --http1.1 --http2 --proto= --tlsv1.2 --create-dirs --help --version`,
  risky: {
    [`${DATA.join("= ")}= --data-raw= --form-string= -T=read --upload-file=read`]: SENDS,
    "-x=fetch --proxy=fetch --preproxy=fetch --socks5=fetch --doh-url=fetch --resolve=+fetch --connect-to=+fetch":
      REROUTES,
    "--unix-socket=write --abstract-unix-socket=": "it talks to a local service",
    "-:+write --next+write": "it starts another transfer, with flags of its own",
    "-K=read+fetch+read+write --config=read+fetch+read+write": "it takes more flags from a file",
    "--expand-url=+fetch": "it builds a URL from variables",
    "-n --netrc -u= --user= -b= --cookie= -E=read --cert=read --key=read": "it sends credentials",
    "-k --insecure": "it does not check who answers",
    "-J+write --remote-header-name+write --remote-name-all --output-dir=":
      "it writes to paths that its arguments do not spell",
    "--etag-save=write --hsts=write --alt-svc=write --ssl-sessions=write": "it writes a cache",
    "-c=write --cookie-jar=write --trace=write --trace-ascii=write --stderr=write --libcurl=write": "it writes a log",
  },
  runs: "--engine= --variable=",
};

const WGET = {
  permitted: `-46cqSv -n= -t= -T= -U= -O=write -o=write -a=write -P=output --output-document=write --directory-prefix=output --quiet
    --no-verbose --verbose --spider --continue --no-clobber --server-response --show-progress --tries= --timeout=
    --user-agent= --header= --max-redirect= --https-only --help --version`,
  risky: {
    "--post-data= --post-file=read --body-data= --body-file=read --method=": SENDS,
    "-e=+fetch+read+write --execute=+fetch+read+write --config=read+fetch+read+write":
      "it takes more settings, which can name programs to run",
    "-i=read+fetch --input-file=read+fetch -rmp --recursive --mirror -H+fetch --span-hosts+fetch":
      "it fetches URLs that its arguments do not name",
    "-x+write --force-directories+write --content-disposition+write --trust-server-names+write --default-page=+write":
      "it writes to paths that its arguments do not spell",
    "--output-file=write --append-output=write --save-cookies=write --hsts-file=write --rejected-log=write --warc-file=write":
      "it writes a log",
    "--no-check-certificate": "it does not check who answers",
  },
  runs: "--use-askpass=program",
};

function fetches({ operands }: Options): Effect[] {
  return operands.map((word) => ({ kind: "fetch", word }));
}

const UNKNOWN_NAME: Word = { text: "the downloaded file", prefix: "" };

/**
 * The name under which a download is saved when it is given none. Only a plain one is certain: versions differ on
 * queries, backslashes and escapes, and curl expands `{a,b}`.
 */
function remoteName(url: Word, atRoot: Word): Word {
  if (typeof url !== "string") return UNKNOWN_NAME;
  const path = /^(?:[^/]*\/\/)?[^/?#\\]*(\/[^?#]*)?$/.exec(url);
  const name = path ? (path[1] ?? "").split("/").at(-1) || atRoot : UNKNOWN_NAME;
  return typeof name === "string" && /^(?!\.\.?$)[\w.+@,=~-]+$/.test(name) ? name : UNKNOWN_NAME;
}

function inFolder(folder: Word | undefined, name: Word): Word {
  if (folder === undefined) return name;
  return typeof folder === "string" && typeof name === "string" ? `${folder}/${name}` : UNKNOWN_NAME;
}

/** `@file`, `name@file` and `name=<file` send a file's content. */
function attachedFile(value: Word): Effect[] {
  const mark = /^[^=@]*(=?@|=<)/.exec(knownPrefix(value))?.[0];
  if (!mark) return [];
  const file = restOf(value, mark.length);
  return file === "-" ? [] : [reads(typeof file === "string" ? (file.split(";")[0] ?? "") : file)];
}

/** A header or format that is a file's content, is unknown, names another site or writes a file. */
function isLoaded(value: Word): boolean {
  return (
    /^(@|host:|x-(http-)?method)|%output\{/i.test(knownPrefix(value)) ||
    (typeof value !== "string" && !value.prefix.includes(":"))
  );
}

/** A line break in a header starts another header, or another request. */
function mayBreakLine(value: Word): boolean {
  return typeof value !== "string" || /[\r\n]/.test(value);
}

function withoutPlainQuery(url: Word): Word {
  return typeof url === "string" ? url.replace(/^([^?#]*)\?[\w=&+-]*$/, "$1") : url;
}

function savedByCurl(options: Options, urls: Word[]): Effect[] {
  const remote = has(options, "-O", "--remote-name", "--remote-name-all") ? urls : [];
  // `#1` in a name is replaced by a piece of the URL.
  const given = filesOf(valuesOf(options, "-o", "--output")).map((name) =>
    /#\d/.test(knownPrefix(name)) ? UNKNOWN_NAME : name,
  );
  const folder = valuesOf(options, "--output-dir").at(-1);
  const files = [...given, ...remote.map((url) => remoteName(withoutPlainQuery(url), UNKNOWN_NAME))].map((name) =>
    inFolder(folder, name),
  );
  return files.flatMap((file) => [...(has(options, "--create-dirs") ? foldersPassed(file) : []), writes(file)]);
}

const curl: Program = (args) => {
  const options = parseOptions(CURL, args);
  const urls = [...options.operands, ...valuesOf(options, "--url")];
  const texts = valuesOf(options, "-H", "--header", "-w", "--write-out");
  const sent = [...valuesOf(options, ...DATA), ...texts.filter((text) => knownPrefix(text).startsWith("@"))];
  const headers = valuesOf(options, "-H", "--header", "-A", "--user-agent", "-e", "--referer", "-r", "--range");
  const changes = valuesOf(options, "-X", "--request").some((method) => method !== "GET" && method !== "HEAD");
  const odd =
    texts.some(isLoaded) || headers.some(mayBreakLine) ? "a header or format does more than it shows" : undefined;
  // A format writes a file with `%output{…}`.
  const formats = valuesOf(options, "-w", "--write-out");
  const printed = formats.some((format) => typeof format !== "string" || /^@|%output\{/.test(format))
    ? [mayUse("write"), ...args.map(explicit)]
    : [];
  // `--url @file` takes its URLs from the file.
  const lists = valuesOf(options, "--url").filter((url) => knownPrefix(url).startsWith("@"));
  const listed = lists.flatMap((list) => [...attachedFile(list), mayUse("fetch")]);
  const effects = [...options.effects, ...fetches(options), ...listed, ...sent.flatMap(attachedFile), ...printed];
  return known([...effects, ...savedByCurl(options, urls)], options.caution ?? (changes ? SENDS : odd));
};

const wget: Program = (args) => {
  const options = parseOptions(WGET, args);
  const folder = valuesOf(options, "-P", "--directory-prefix").at(-1);
  const saved = has(options, "-O", "--output-document", "--spider")
    ? []
    : [
        ...foldersPassed(folder ?? ""),
        ...options.operands.map((url) => writes(inFolder(folder, remoteName(url, "index.html")))),
      ];
  const headers = valuesOf(options, "--header", "-U", "--user-agent");
  const odd = headers.some((header) => isLoaded(header) || mayBreakLine(header))
    ? "a header does more than it shows"
    : undefined;
  return known([...options.effects, ...fetches(options), ...saved], options.caution ?? odd);
};

export const NETWORK: Record<string, Program> = { curl, wget };
