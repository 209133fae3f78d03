import type { Word } from "../../core/footprint.js";
import { has, type Options, parseOptions, valuesOf } from "./options.js";
import { type Effect, known, mayUse, type Program, reads, restOf, startOf, writes } from "./reading.js";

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
    "-K=read+fetch+read+write --config=read+fetch+read+write": "it takes more flags from a file",
    "--expand-url=+fetch": "it builds a URL from variables",
    "-n --netrc -u= --user= -b= --cookie= -E=read --cert=read --key=read": "it sends credentials",
    "-k --insecure": "it does not check who answers",
    "-J --remote-header-name --remote-name-all --output-dir=write":
      "it writes to paths that its arguments do not spell",
    "-c=write --cookie-jar=write --trace=write --trace-ascii=write --stderr=write --libcurl=write": "it writes a log",
  },
};

const WGET = {
  permitted: `-46cqSv -n= -t= -T= -U= -O=write -o=write -a=write -P= --output-document=write --directory-prefix= --quiet
    --no-verbose --verbose --spider --continue --no-clobber --server-response --show-progress --tries= --timeout=
    --user-agent= --header= --max-redirect= --https-only --help --version`,
  risky: {
    "--post-data= --post-file=read --body-data= --body-file=read --method=": SENDS,
    "-e=+fetch+read+write --execute=+fetch+read+write --config=read+fetch+read+write --use-askpass=program":
      "it takes more settings, which can name programs to run",
    "-i=read+fetch --input-file=read+fetch -rmp --recursive --mirror -H+fetch --span-hosts+fetch":
      "it fetches URLs that its arguments do not name",
    "-x --content-disposition --trust-server-names": "it writes to paths that its arguments do not spell",
    "--no-check-certificate": "it does not check who answers",
  },
};

function fetches({ operands }: Options): Effect[] {
  return operands.map((word) => ({ kind: "fetch", word }));
}

/** The file that a download is saved as when it is given no name. */
function savedAs(url: Word, folder: Word, keepsQuery: boolean): Effect {
  const unknownName = writes({ text: "the downloaded file", prefix: "" });
  if (typeof url !== "string" || typeof folder !== "string") return unknownName;
  const path = url.replace(/^[^/]*\/\//, "").split(keepsQuery ? "#" : /[?#]/)[0] ?? "";
  const name = (path.includes("/") && path.slice(path.lastIndexOf("/") + 1)) || "index.html";
  return /[%{[?]/.test(name) ? unknownName : writes(`${folder}/${name}`);
}

/** `@file`, `name@file` and `name=<file` send a file's content. */
function attachedFile(value: Word): Effect[] {
  const mark = /^[^=@]*(=?@|=<)/.exec(startOf(value))?.[0];
  if (!mark) return [];
  const file = restOf(value, mark.length);
  return file === "-" ? [] : [reads(typeof file === "string" ? (file.split(";")[0] ?? "") : file)];
}

/** A header or format that is a file's content, is unknown, names another site or writes a file. */
function isLoaded(value: Word): boolean {
  return (
    /^(@|host:|x-(http-)?method)|%output\{/i.test(startOf(value)) ||
    (typeof value !== "string" && !value.prefix.includes(":"))
  );
}

const curl: Program = (args) => {
  const options = parseOptions(CURL, args);
  const urls = [...options.operands, ...valuesOf(options, "--url")];
  const texts = valuesOf(options, "-H", "--header", "-w", "--write-out");
  const sent = [...valuesOf(options, ...DATA), ...texts.filter((text) => startOf(text).startsWith("@"))];
  const saved = has(options, "-O", "--remote-name") ? urls.map((url) => savedAs(url, ".", false)) : [];
  const changes = valuesOf(options, "-X", "--request").some((method) => method !== "GET" && method !== "HEAD");
  // `#1` in a name is replaced by a piece of the URL.
  const numbered = valuesOf(options, "-o", "--output").some((name) => /#\d/.test(startOf(name)));
  const odd = numbered || texts.some(isLoaded) ? "a header, format or file name does more than it shows" : undefined;
  // `--url @file` takes its URLs from the file.
  const lists = valuesOf(options, "--url").filter((url) => startOf(url).startsWith("@"));
  const listed = lists.flatMap((list) => [...attachedFile(list), mayUse("fetch")]);
  const effects = [...options.effects, ...fetches(options), ...listed, ...sent.flatMap(attachedFile), ...saved];
  return known(effects, options.caution ?? (changes ? SENDS : odd));
};

const wget: Program = (args) => {
  const options = parseOptions(WGET, args);
  const folder = valuesOf(options, "-P", "--directory-prefix").at(-1) ?? ".";
  const saved = has(options, "-O", "--output-document", "--spider")
    ? []
    : options.operands.map((url) => savedAs(url, folder, true));
  const odd = valuesOf(options, "--header").some(isLoaded) ? "a header does more than it shows" : undefined;
  return known([...options.effects, ...fetches(options), ...saved], options.caution ?? odd);
};

export const NETWORK: Record<string, Program> = { curl, wget };
