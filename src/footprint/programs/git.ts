import type { Word } from "../../core/footprint.js";
import {
  afterFirst,
  effectsOfEach,
  type FlagTable,
  has,
  type Options,
  parseOptions,
  UNLISTED_FLAG,
  valuesOf,
} from "./options.js";
import {
  type Effect,
  explicit,
  foldersPassed,
  type GitOperands,
  known,
  knownPrefix,
  type Program,
  type Reading,
  reads,
  restOf,
  revisionOf,
  unknown,
} from "./reading.js";

const GLOBAL = {
  permitted: "-P -C=enter --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --version",
  // Another repository's settings can name programs to run, as can those of `-c`.
  runs: "-p -c= --paginate --config-env= --exec-path? --git-dir= --work-tree= --namespace= --bare",
  inOrder: true,
};

const DIFF = `-abpRsuwWz -B? -C? -M? -U? -G= -S= -I= --patch --no-patch --unified? --raw --stat? --numstat --shortstat
  --dirstat? --summary --compact-summary --name-only --name-status --color? --no-color --color-words? --color-moved?
  --word-diff? --check --binary --full-index --abbrev? --find-renames? --find-copies? --no-renames --diff-filter=
  --ignore-all-space --ignore-space-change --ignore-space-at-eol --ignore-blank-lines --ignore-cr-at-eol --text
  --function-context --exit-code --quiet --no-ext-diff --no-textconv --no-prefix --relative? --minimal --patience
  --histogram --pickaxe-regex --submodule? --output=write`;
const HISTORY = `-Egi# -n= --max-count= --skip= --since= --after= --until= --before= --author= --committer= --grep= --all
  --all-match --invert-grep --regexp-ignore-case --branches? --tags? --remotes? --merges --no-merges --first-parent --not
  --reverse --topo-order --date-order --ancestry-path --left-right --cherry-pick --oneline --pretty? --format? --date=
  --abbrev-commit --graph --decorate? --no-decorate --parents --follow --full-history --no-walk? --count --source
  --left-only --right-only --cherry-mark --cherry --simplify-by-decoration --walk-reflogs --author-date-order --boundary
  --extended-regexp --fixed-strings --relative-date --no-abbrev --no-notes`;
const DIFF_RUNS = "--ext-diff --textconv --show-signature";
const REFS = `--list --contains? --no-contains? --merged? --no-merged? --points-at= --sort= --format= --color? --no-color
  --column? --ignore-case`;

type Subcommand = (args: Word[]) => Reading;

/** Its operands are revisions or paths. */
function inspecting(permitted: string, more: Partial<FlagTable> = {}, use: GitOperands["use"] = "names"): Subcommand {
  const table = { permitted, ...more };
  return withRevision((args) => {
    const options = parseOptions(table, args);
    // Git reads its flags in several passes, and one of them may take such a value for a flag.
    const hidden = options.flags.some(([, value]) => knownPrefix(value).startsWith("--"));
    const effects = [...options.effects, ...(hidden ? effectsOfEach(table, args) : [])];
    return known(
      [...effects, operandsOf(options, options.operands, use)],
      options.caution ?? (hidden ? UNLISTED_FLAG : undefined),
    );
  });
}

/**
 * Reads `$(git merge-base a b)` as any other revision. If that command fails the word is gone, and a flag before it
 * takes the next one, so the line is also read without it.
 */
function withRevision(read: Subcommand): Subcommand {
  return (args) => {
    const at = args.findIndex((word) => revisionOf(word) !== undefined);
    if (at < 0) return read(args);
    const [given, gone] = [read(args.with(at, "HEAD")), read(args.toSpliced(at, 1))];
    return known([...given.effects, ...gone.effects], given.caution ?? gone.caution);
  };
}

/** `operands` are the last of those in `options`. */
function operandsOf({ beforeDashes, operands: all }: Options, operands: Word[], use: GitOperands["use"]): Effect {
  const first = Math.max(0, operands.length - (all.length - (beforeDashes ?? all.length)));
  return { kind: "git-operands", use, revisionsOrPaths: operands.slice(0, first), paths: operands.slice(first) };
}

/** With an operand it would make a branch or a tag, unless it is told to list. */
function listing(permitted: string): Subcommand {
  const table = { permitted: `${permitted} ${REFS}` };
  return (args) => {
    const options = parseOptions(table, args);
    const lists = has(options, "-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged");
    return options.caution || (options.operands.length > 0 && !lists) ? unknown() : known([]);
  };
}

function withAction(actions: Record<string, Subcommand>): Subcommand {
  return ([action = "", ...rest]) =>
    typeof action === "string" && Object.hasOwn(actions, action)
      ? (actions[action] as Subcommand)(rest)
      : unknown(typeof action === "string" ? [] : [explicit(action)]);
}

const GREP = {
  permitted: `-acEFGhHiIlLnopPqvwWz# -A= -B= -C= -e= -m= -f=read --cached --count --line-number --ignore-case --name-only
    --files-with-matches --fixed-strings --extended-regexp --word-regexp --heading --break --color? --and --or --not`,
  risky: { "--no-index --untracked --no-exclude-standard": "it searches files that git does not track" },
  runs: "-O? --open-files-in-pager? --textconv",
};

const grep: Subcommand = (args) => {
  const options = parseOptions(GREP, args);
  const rest = has(options, "-e", "-f") ? options.operands : afterFirst(options.operands);
  // After an unlisted flag, what seems to be a path may be the pattern.
  const whole = options.unlisted ? [operandsOf(options, [], "search")] : [];
  return known([...options.effects, operandsOf(options, rest, "search"), ...whole], options.caution);
};

const REBASE = { permitted: "", runs: "-x=script --exec=script" };

const CONFIG = { permitted: "-l -f= --file= --get --get-all --get-regexp --list --global --system" };

/** The catalogue knows which settings may be looked up. */
const config: Subcommand = (args) => {
  const options = parseOptions(CONFIG, args);
  const [first, second] = options.operands;
  const looksUp = has(options, "-l", "--list", "--get", "--get-all", "--get-regexp") || first === "get";
  if (!options.caution && (looksUp || (second === undefined && first !== "edit"))) return unknown();
  // It writes a file of settings, many of which name programs. So an allow rule has to say which file and setting.
  const chooses = (word: Word): boolean =>
    typeof word !== "string" || /^(-[ef]|--(?!local$)|edit$|(?!user\.(name|email)$)[\w-]+\.)/.test(word);
  return unknown(
    args
      .slice(0, options.operands.length > 1 ? -1 : undefined)
      .filter(chooses)
      .map(explicit),
  );
};

const LINE_RANGE = { permitted: "-L=" };
const LOG = { risky: { "-L=": "it shows a file that its operands do not name" }, runs: DIFF_RUNS };
const history = inspecting(`${DIFF} ${HISTORY} -cm`, LOG);

const log: Subcommand = (args) => {
  const reading = history(args);
  const ranges = reading.caution ? valuesOf(parseOptions(LINE_RANGE, args), "-L") : [];
  const files = ranges.map((range) => restOf(range, knownPrefix(range).lastIndexOf(":") + 1));
  return { ...reading, effects: [...reading.effects, ...files.map((file) => reads(file))] };
};

/** A subcommand that is never known. Its table says which flags run programs or write files. */
function flagged(table: FlagTable, target?: (operands: Word[]) => Word[]): Subcommand {
  return (args) => {
    const options = parseOptions(table, args);
    const written = (target?.(options.operands) ?? []).flatMap((word): Effect[] => [
      ...foldersPassed(word),
      { kind: "guessed-write", word },
    ]);
    return unknown([...options.effects, ...written]);
  };
}

const transport = flagged({ permitted: "", runs: "--upload-pack= --receive-pack= --exec=" });
const otherDiff = flagged({ permitted: "--output=write", runs: DIFF_RUNS });

function launchingAfter(action: string): Subcommand {
  return (args) => {
    const at = args.indexOf(action);
    const command = at < 0 ? [] : args.slice(at + 1);
    return unknown(command.slice(0, 1).map(explicit));
  };
}

/** Subcommands that exist to run other programs. */
const LAUNCHING =
  /^(difftool|mergetool|filter-branch|for-each-repo|hook|send-email|instaweb|web--browse|merge-index|daemon|remote-ext)$/;

const SUBCOMMANDS: Record<string, Subcommand> = {
  status: inspecting(
    "-bsvz -u? --short --branch --long --porcelain? --untracked-files? --ignored? --show-stash --verbose",
  ),
  diff: inspecting(
    `${DIFF} --cached --staged --merge-base`,
    { risky: { "--no-index": "it compares any two folders" }, runs: DIFF_RUNS },
    "compare",
  ),
  log,
  show: log,
  "rev-list": log,
  shortlog: inspecting(`${HISTORY.replace("-n=", "")} -ens --email --numbered --summary --output=write`),
  blame: inspecting(
    "-beflnpstw -C? -M? -L= --porcelain --line-porcelain --show-email --date= --since= --output=write",
    { risky: { "--contents=read -S=read --ignore-revs-file=read": "it reads another file" } },
  ),
  describe: inspecting("--all --always --tags --long --exact-match --contains --abbrev? --dirty? --match="),
  "ls-files": inspecting(
    "-cdimostuz --cached --deleted --modified --others --ignored --stage --exclude-standard --full-name --error-unmatch",
  ),
  "ls-tree": inspecting("-dlrtz --long --name-only --full-name --full-tree"),
  "cat-file": inspecting("-epst", { runs: "--textconv --filters" }),
  "rev-parse": inspecting(`-q --verify --quiet --short? --abbrev-ref? --symbolic-full-name --show-toplevel --show-prefix
    --git-dir --git-common-dir --absolute-git-dir --git-path= --path-format? --is-inside-work-tree --is-inside-git-dir
    --is-bare-repository --is-shallow-repository --show-cdup --show-superproject-working-tree --symbolic`),
  "diff-tree": inspecting(`${DIFF} -cmrt --no-commit-id --root --cc --pretty? --format?`, { runs: DIFF_RUNS }),
  "diff-index": inspecting(`${DIFF} --cached`, { runs: DIFF_RUNS }),
  "diff-files": inspecting(DIFF, { runs: DIFF_RUNS }),
  "name-rev": inspecting("--name-only --tags --always"),
  cherry: inspecting("-v"),
  "merge-base": inspecting("-a --all --is-ancestor --fork-point"),
  "show-ref": inspecting("-dq --heads --tags --verify --quiet"),
  "for-each-ref": inspecting(`${REFS} --count=`),
  "check-ignore": inspecting("-nqv --verbose --quiet"),
  branch: listing("-alrv --all --remotes --verbose --show-current"),
  tag: listing("-l -n?"),
  grep,
  reflog: (args) =>
    args.length === 0 || knownPrefix(args[0] as Word).startsWith("-") ? log(args) : withAction({ show: log })(args),
  stash: withAction({ list: log, show: log }),
  worktree: withAction({
    list: inspecting("-v --porcelain"),
    add: flagged({ permitted: "-b= -B= --reason=" }, (operands) => operands.slice(0, 1)),
  }),
  remote: (args) => (args.every((word) => word === "-v" || word === "--verbose") ? known([]) : unknown()),
  config,
  submodule: launchingAfter("foreach"),
  bisect: launchingAfter("run"),
  ...Object.fromEntries(
    ["fetch", "pull", "push", "ls-remote", "fetch-pack", "send-pack"].map((name) => [name, transport]),
  ),
  ...Object.fromEntries(["whatchanged", "range-diff", "annotate"].map((name) => [name, otherDiff])),
  clone: flagged(
    {
      permitted: "-b= -o= --branch= --depth= --origin= --separate-git-dir=output",
      runs: "-c= -u= --config= --upload-pack= --template=",
    },
    (operands) => operands.slice(1).slice(-1),
  ),
  init: flagged(
    { permitted: "-b= --initial-branch= --separate-git-dir=output", runs: "--template=" },
    (operands) => operands,
  ),
  archive: flagged({ permitted: "-o=write --output=write", runs: "--exec=" }),
  "format-patch": flagged({ permitted: "-o=write --output=write --output-directory=write", runs: DIFF_RUNS }),
  bundle: withAction({ create: flagged({ permitted: "" }, (operands) => operands.slice(0, 1)) }),
  apply: flagged({ permitted: "", risky: { "--unsafe-paths+write": "it writes outside the repository" } }),
  "checkout-index": flagged({ permitted: "--prefix=output" }),
  "merge-file": flagged({ permitted: "-L=" }, (operands) => operands.slice(0, 1)),
  difftool: flagged({ permitted: "--output=write", runs: "-t= -x= --tool= --extcmd=" }),
  mergetool: flagged({ permitted: "", runs: "-t= --tool=" }),
  rebase: (args) => unknown(parseOptions(REBASE, args).effects),
};

export const git: Program = (args) => {
  const options = parseOptions(GLOBAL, args);
  const [name = "", ...rest] = options.operands;
  const onlyVersion = args.length === 1 && has(options, "--version");
  const reading = onlyVersion ? known([]) : withAction(SUBCOMMANDS)([name, ...rest]);
  const caution = options.caution ?? reading.caution;
  const scripts = valuesOf(options, "-c").map(settingAsScript);
  const launching = LAUNCHING.test(knownPrefix(name)) ? [explicit(name)] : [];
  // An unlisted option may take a value, and then another word is the subcommand.
  const unsure = options.unlisted ? args.map(explicit) : [];
  const outputs = reading.effects.flatMap((effect): Effect[] =>
    effect.kind === "path" && effect.access === "write" && !effect.tree
      ? [{ kind: "git-output", word: effect.word }]
      : [],
  );
  // What is not known to only read is likely to change the repository that `-C` moves to.
  const moved: Effect[] =
    reading.standing === "unknown" && has(options, "-C") ? [{ kind: "guessed-write", word: "." }] : [];
  const repository: Effect[] = reading.standing === "known" ? [{ kind: "repository" }, reads(".")] : [];
  return {
    standing: caution ? "unknown" : reading.standing,
    caution,
    effects: [
      ...options.effects,
      ...scripts,
      ...launching,
      ...unsure,
      ...repository,
      ...reading.effects,
      ...outputs,
      ...moved,
    ],
    plain: !options.caution && options.flags.length > 0 ? options.operands : undefined,
  };
};

/** Many settings are commands. An alias is one of git's own, unless it starts with `!`. */
function settingAsScript(setting: Word): Effect {
  const value = restOf(setting, knownPrefix(setting).indexOf("=") + 1);
  if (typeof value !== "string" || !/^alias\./i.test(knownPrefix(setting)))
    return { kind: "script", word: value, guessed: true };
  return { kind: "script", word: `${value.startsWith("!") ? value.slice(1) : `git ${value}`} "$@"`, guessed: true };
}
