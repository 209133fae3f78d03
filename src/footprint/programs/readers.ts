import type { Word } from "../../core/footprint.js";
import { textOf } from "../recording.js";
import { afterFirst, type FlagTable, filesOf, has, parseOptions, UNKNOWN_WORD, UNLISTED_FLAG } from "./options.js";
import { explicit, isSeveral, known, knownPrefix, mayBeFlag, type Program, reads, unknown, writes } from "./reading.js";

const LISTED_FILES = { "--files0-from=read+read": "it reads whichever files a list names" };

/** Every operand is a file that it reads. With none it reads `fallback`, or its input. */
function reader(
  permitted: string,
  risky: FlagTable["risky"] = {},
  { fallback, runs }: { fallback?: string; runs?: string } = {},
): Program {
  const table = { permitted: `${permitted} --help --version`, risky, runs };
  return (args) => {
    const { operands, effects, caution } = parseOptions(table, args);
    const files = operands.length === 0 && fallback ? [fallback] : fallback ? operands : filesOf(operands);
    return known([...effects, ...files.map((file) => reads(file))], caution);
  };
}

/** Its operands are only text. */
function printer(permitted: string, risky: FlagTable["risky"] = {}): Program {
  const table = { permitted: `${permitted} --help --version`, risky };
  return (args) => {
    const { effects, caution } = parseOptions(table, args);
    return known(effects, caution);
  };
}

/** It reads its first operand and writes its second, even one that looks like a flag. */
function converter(permitted: string, risky: FlagTable["risky"] = {}): Program {
  const table = { permitted, risky, inOrder: true };
  return (args) => {
    const { operands, caution } = parseOptions(table, args);
    const input = filesOf(operands.slice(0, 1)).map((file) => reads(file));
    return known([...input, ...filesOf(afterFirst(operands)).map((file) => writes(file))], caution);
  };
}

/** For a program that does not read flags as getopt does: a word that matches `odd` is not permitted. */
function unless(odd: RegExp, program: Program): Program {
  return (args, input) => {
    const reading = program(args, input);
    return args.some((word) => odd.test(knownPrefix(word))) ? known(reading.effects, UNLISTED_FLAG) : reading;
  };
}

/** No argument makes it touch a file or run a program. */
const inert: Program = () => known([]);

const CHECKS_A_LIST = { "-c+read --check+read": "it reads whichever files a list names" };
const checksum = reader("-btz --binary --text --tag --zero", CHECKS_A_LIST);

const DATE = {
  permitted:
    "-uR -I? -d= -r=read -f=read --utc --universal --rfc-email --iso-8601? --rfc-3339= --date= --reference=read",
  risky: { "-s= --set=": "it sets the clock" },
};

const date: Program = (args) => {
  const { operands, effects, caution } = parseOptions(DATE, args);
  const sets = operands.some((word) => typeof word !== "string" || !word.startsWith("+"));
  return known(effects, caution ?? (sets ? "it sets the clock" : undefined));
};

const DIFF = {
  permitted: `-abBcdEiNpqrstTuwyZ# -C= -U= -F= -I= -W= -x= -X=read --brief --context? --unified? --side-by-side --width=
    --recursive --new-file --exclude= --ignore-case --ignore-all-space --ignore-space-change --ignore-blank-lines --text
    --strip-trailing-cr --suppress-common-lines --report-identical-files --color? --label= --minimal --no-dereference`,
  risky: {
    "--from-file=read --to-file=read": "it compares more files than its operands",
  },
  runs: "-l --paginate",
};

const diff: Program = (args) => {
  const options = parseOptions(DIFF, args);
  // Even without -r it compares the files in two folders.
  const tree = { links: !has(options, "--no-dereference") };
  return known([...options.effects, ...filesOf(options.operands).map((file) => reads(file, tree))], options.caution);
};

const JQ_FLAG =
  /^(-[acCejMnrRsS]+|--(raw-output|raw-input|compact-output|slurp|sort-keys|null-input|exit-status|tab))$/;

const JQ_REACHES_OUT = /(?<![.\w])(env|ENV|import|include|modulemeta)\b|\.\.\s*env/;

/** A string is only data, unless it holds `\(…)`. A comment could hold half of one. */
function withoutStrings(filter: string): string {
  return /\\\(|#/.test(filter) ? filter : filter.replace(/"(?:[^"\\]|\\.)*"/gs, '""');
}

const jq: Program = (args) => {
  const operands: Word[] = [];
  let caution = args.some(isSeveral) ? UNKNOWN_WORD : undefined;
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as Word;
    if (word === "--arg" || word === "--argjson") at += 2;
    else if (word === "--indent") at++;
    else if (!mayBeFlag(word) || typeof word !== "string") operands.push(word);
    else if (!JQ_FLAG.test(word)) caution = UNLISTED_FLAG;
  }
  const [filter = "."] = operands;
  if (typeof filter !== "string" || JQ_REACHES_OUT.test(withoutStrings(filter)))
    caution ??= "its filter may read the environment or other files";
  return known(
    filesOf(afterFirst(operands)).map((file) => reads(file)),
    caution,
  );
};

export const FILE_TEST = /^-[bcdefgGhkLNOprsSuwx]$/;
export const FILE_COMPARISON = /^-(nt|ot|ef)$/;

const test: Program = (all) => {
  const args = all.at(-1) === "]" ? all.slice(0, -1) : all;
  const is = (pattern: RegExp, word: Word | undefined): boolean => typeof word === "string" && pattern.test(word);
  const files = args.filter(
    (_, at) => is(FILE_TEST, args[at - 1]) || is(FILE_COMPARISON, args[at - 1]) || is(FILE_COMPARISON, args[at + 1]),
  );
  const effects = files.map((file) => reads(file));
  const subscripted = (word: Word | undefined): boolean => typeof word === "object" || Boolean(word?.includes("["));
  // After an unknown word that turns out to be `-t`, even a plain name is evaluated.
  const mayBeEvaluated = (at: number): boolean => subscripted(args[at]) || is(/^(?!-[a-z]+$|!=$).*[a-z_]/is, args[at]);
  // `-v 'a[$(…)]'` runs what is in the subscript, and an unknown word could be that `-v`.
  if (args.some((word, at) => word === "-v" && subscripted(args[at + 1])))
    return unknown([...effects, { kind: "unreadable", cause: "a variable's subscript can run commands" }]);
  // Zsh evaluates the descriptor after `-t` as arithmetic.
  if (args.some((word, at) => word === "-t" && !/^(\d*|==?|!=)$/.test(textOf(args[at + 1] ?? ""))))
    return unknown([...effects, { kind: "unreadable", cause: "bash and zsh read it in different ways" }]);
  const risky = args.some((word, at) => isSeveral(word) || (typeof word === "object" && mayBeEvaluated(at + 1)));
  return known(effects, risky ? UNKNOWN_WORD : undefined);
};

const listTree = reader(
  "-aACdDfFghinpqrstuv -I= -L= -P= --dirsfirst --du --gitignore --noreport --prune --charset= --filelimit=",
  { "-o=write -R+write": "it writes files", "-l": "it follows links out of the folder" },
  { fallback: "." },
);

/** tree does not read a bundle as getopt does. In `-Lo 2 file` each letter takes a word, and `-L1o file` varies by version. */
const tree: Program = (args, input) => {
  const isOdd = (word: Word): boolean => /^-(?!-)[^ILPHTo]*(L(?!\d*$)|[IPHTo].)/s.test(knownPrefix(word));
  const reading = listTree(args, input);
  const first = args.findIndex(isOdd);
  if (first < 0) return reading;
  const rest = args.slice(first);
  const bundles = rest.filter((word) => /^-(?!-)/.test(knownPrefix(word)));
  const outputs = bundles.some((word) => knownPrefix(word).includes("o"))
    ? rest.filter((word) => !mayBeFlag(word))
    : [];
  const effects = [...reading.effects, reads("."), ...bundles.map(explicit), ...outputs.map((file) => writes(file))];
  return known(effects, UNLISTED_FLAG);
};

const pager: Program = (args) =>
  unknown(args.filter((word) => typeof word !== "string" || !/^[-+]/.test(word)).map((file) => reads(file)));

const LESS = {
  permitted: "-o=write -O=write --log-file=write --LOG-FILE=write",
  runs: "-k= --lesskey-file= --lesskey-src= --lesskey-content=",
};

/** A word such as `+!cmd` is typed into less as it starts. */
const less: Program = (args, input) => {
  const typed = args.filter((word) => /^\+(?!(\d*|[FG])$)/.test(knownPrefix(word)));
  return unknown([...pager(args, input).effects, ...parseOptions(LESS, args).effects, ...typed.map(explicit)]);
};

export const READERS: Record<string, Program> = {
  cat: reader(
    "-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --show-nonprinting --squeeze-blank",
  ),
  head: reader("-qvz# -c= -n= --bytes= --lines= --quiet --silent --verbose --zero-terminated"),
  tail: reader("-fFqrvz# -c= -n= -s= --bytes= --lines= --follow? --retry --pid= --quiet --silent --verbose"),
  tac: reader("-br -s= --before --regex --separator="),
  rev: reader(""),
  nl: reader("-p -b= -d= -f= -h= -i= -l= -n= -s= -v= -w= --body-numbering= --number-format= --number-width="),
  wc: reader("-clLmw --bytes --chars --lines --max-line-length --words", LISTED_FILES),
  cut: reader("-nsz -b= -c= -d= -f= --bytes= --characters= --delimiter= --fields= --complement --output-delimiter="),
  paste: reader("-sz -d= --serial --delimiters="),
  comm: reader("-123z --check-order --nocheck-order --output-delimiter= --total"),
  join: reader("-iz -a= -e= -j= -o= -t= -v= -1= -2= --ignore-case --header --check-order --nocheck-order"),
  column: reader("-etx -c= -o= -s= --table --separator= --output-separator="),
  fold: reader("-bs# -w= --bytes --spaces --width="),
  fmt: reader("-cstu# -g= -p= -w= --width="),
  expand: reader("-i# -t= --initial --tabs="),
  unexpand: reader("-a# -t= --all --tabs="),
  od: reader("-abcdfilosvx -A= -j= -N= -t= -w? --address-radix= --format= --read-bytes= --skip-bytes="),
  hexdump: reader("-bcCdovx -e= -n= -s="),
  strings: unless(/^@/, reader("-adf# -e= -n= -t= --all --bytes=")),
  base64: reader("-dD -w= --decode --wrap=", {
    "-i": "on macOS it takes a file",
    "-o=write": "on macOS it writes a file",
  }),
  cmp: reader("-bls -i= -n= --quiet --silent --verbose --bytes="),
  sort: reader(
    `-bcCdfghimMnrRsuVz -k= -t= -S= -o=write --key= --field-separator= --output=write --numeric-sort --reverse --unique
     --human-numeric-sort --general-numeric-sort --version-sort --ignore-case --stable --zero-terminated --check?`,
    { ...LISTED_FILES, "-T=write --temporary-directory=write": "it writes to another folder" },
    { runs: "--compress-program=program" },
  ),
  shuf: reader("-rz -i= -n= -o=write --head-count= --input-range= --output=write"),
  uniq: converter("-cdDiuz -f= -s= -w= --count --repeated --unique --ignore-case --skip-fields= --check-chars="),
  // `-ps` is one flag, and so is `-cols`.
  xxd: unless(/^-[a-z]{2}/, converter("-abeipu -c= -g= -l= -s=", { "-r": "it patches its output file" })),
  cksum: reader(""),
  md5sum: checksum,
  sha1sum: checksum,
  sha256sum: checksum,
  sha512sum: checksum,
  shasum: reader("-btU -a= --algorithm= --tag", CHECKS_A_LIST),
  ls: reader(
    `-1aAbBcCdfFgGhHiklmnNopqQrRsStuUvxXZ -I= -w= --all --almost-all --classify? --color? --directory --format= --full-time
     --group-directories-first --hide= --human-readable --ignore= --inode --recursive --reverse --size --sort= --time=
     --time-style= --quoting-style=`,
    { "-L --dereference": "it follows links out of the folder" },
    { fallback: "." },
  ),
  tree,
  du: reader(
    "-0abchkmsSx -B= -d= -t= --all --apparent-size --bytes --exclude= --human-readable --max-depth= --summarize --total",
    { ...LISTED_FILES, "-L --dereference": "it follows links out of the folder" },
    { fallback: "." },
  ),
  df: reader("-ahHiklmPT -t= -x= --human-readable --total --output?"),
  stat: reader("-fLt -c= --dereference --format= --printf= --terse"),
  file: reader("-bhikL --brief --mime --mime-type --mime-encoding", {
    "-C+write --compile+write": "it writes a file",
    "-f=read+read --files-from=read+read": "it reads whichever files a list names",
    "-z -Z --uncompress": "it runs a decompressor",
  }),
  readlink: reader("-efmnqsvz --canonicalize"),
  realpath: reader("-eLmPqsz --relative-to=read --relative-base=read"),
  diff,
  jq,
  test,
  "[": test,
  date,
  echo: inert,
  true: inert,
  false: inert,
  ":": inert,
  pwd: inert,
  basename: inert,
  dirname: inert,
  seq: inert,
  sleep: inert,
  expr: inert,
  tr: inert,
  whoami: inert,
  id: inert,
  uname: inert,
  nproc: inert,
  type: inert,
  hostname: (args) => known([], args.length > 0 ? "it can rename the machine" : undefined),
  which: printer("-as"),
  // These can start a shell or a decompressor, so they are never known; what they read still counts.
  less,
  more: pager,
  bat: pager,
  zcat: pager,
};
