import type { Word } from "../../core/footprint.js";
import { launched } from "./launchers.js";
import { afterFirst, type FlagTable, has, type Options, parseOptions, UNLISTED_FLAG, valuesOf } from "./options.js";
import { type Effect, known, type Program, type Reading, reads, restOf, startOf, unknown, writes } from "./reading.js";

const GLOBAL = {
  permitted: "-P -C=enter --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --version",
  risky: {
    "-c= --config-env= --exec-path?": "its settings can name programs to run",
    "--git-dir= --work-tree= --namespace= --bare":
      "it uses another repository, whose settings can name programs to run",
    "-p --paginate": "it runs a pager",
  },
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
  --abbrev-commit --graph --decorate? --no-decorate --parents --follow --full-history --no-walk? --count --source`;
const DIFF_RISKS = {
  "--ext-diff --textconv --show-signature": "it runs other programs",
  "--no-index": "it compares any two folders",
};
const REFS = `--list --contains? --no-contains? --merged? --no-merged? --points-at= --sort= --format= --color? --no-color
  --column? --ignore-case`;

type Subcommand = (args: Word[]) => Reading;

/** Its operands are revisions or paths. */
function inspecting(permitted: string, risky: FlagTable["risky"] = {}): Subcommand {
  const table = { permitted, risky };
  return (args) => {
    const options = parseOptions(table, args);
    // Git reads its flags in several passes, and one of them may take such a value for a flag.
    const hidden = options.flags.some(([, value]) => startOf(value).startsWith("--")) ? UNLISTED_FLAG : undefined;
    return known([...options.effects, ...revisionsAndPaths(options, options.operands)], options.caution ?? hidden);
  };
}

function revisionsAndPaths({ beforeDashes, operands: all }: Options, operands: Word[]): Effect[] {
  const paths = all.length - (beforeDashes ?? all.length);
  return operands.flatMap((word, at): Effect[] => {
    if (typeof word !== "string") return [reads(word)];
    // `HEAD:.env` is that file as it was, and `:(top).env` or `:/.env` is a way to spell it.
    const inner = /^(?::\([^)]*\)|:[/\d]:?|[^:]*:)(.+)$/.exec(word)?.[1];
    if (inner) return [reads(inner), { kind: "perhaps-read", word }];
    return [at >= operands.length - paths ? reads(word) : { kind: "perhaps-read", word }];
  });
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
    typeof action === "string" && Object.hasOwn(actions, action) ? (actions[action] as Subcommand)(rest) : unknown();
}

const GREP = {
  permitted: `-acEFGhHiIlLnopPqvwWz# -A= -B= -C= -e= -m= -f=read --cached --count --line-number --ignore-case --name-only
    --files-with-matches --fixed-strings --extended-regexp --word-regexp --heading --break --color? --and --or --not`,
  risky: {
    "-O? --open-files-in-pager? --textconv": "it runs other programs",
    "--no-index --untracked --no-exclude-standard": "it searches files that git does not track",
  },
};

const grep: Subcommand = (args) => {
  const options = parseOptions(GREP, args);
  const rest = has(options, "-e", "-f") ? options.operands : afterFirst(options.operands);
  const tree = reads(".", { skipsIgnored: options.caution === undefined });
  return known([...options.effects, ...revisionsAndPaths(options, rest), tree], options.caution);
};

const CHANGING = { permitted: "-b= -B= -s= -m= --source=" };

/** Never known. The files that it names are written. */
const changing: Subcommand = (args) => {
  const { operands, beforeDashes } = parseOptions(CHANGING, args);
  return unknown(operands.slice(beforeDashes ?? 0).map((word) => writes(word, {})));
};

const REBASE = { permitted: "-x=script --exec=script" };

/** Only to look up one of the settings that hold no credential. */
const config: Subcommand = (args) => {
  const [key, value] = args[0] === "--get" || args[0] === "get" ? args.slice(1) : args;
  return value === undefined && typeof key === "string" && /^(user|core|init|branch)\./.test(key)
    ? known([])
    : unknown();
};

const log = inspecting(`${DIFF} ${HISTORY} -cm`, {
  ...DIFF_RISKS,
  "-L=": "it shows a file that its operands do not name",
});

const SUBCOMMANDS: Record<string, Subcommand> = {
  status: inspecting(
    "-bsvz -u? --short --branch --long --porcelain? --untracked-files? --ignored? --show-stash --verbose",
  ),
  diff: inspecting(`${DIFF} --cached --staged --merge-base`, DIFF_RISKS),
  log,
  show: log,
  "rev-list": log,
  shortlog: inspecting(`${HISTORY.replace("-n=", "")} -ens --email --numbered --summary`),
  blame: inspecting("-beflnpstw -C? -M? -L= --porcelain --line-porcelain --show-email --date= --since="),
  describe: inspecting("--all --always --tags --long --exact-match --contains --abbrev? --dirty? --match="),
  "ls-files": inspecting(
    "-cdimostuz --cached --deleted --modified --others --ignored --stage --exclude-standard --full-name",
  ),
  "ls-tree": inspecting("-dlrtz --long --name-only --full-name --full-tree"),
  "cat-file": inspecting("-epst", { "--textconv --filters": "it runs other programs" }),
  "rev-parse": inspecting(`-q --verify --quiet --short? --abbrev-ref? --symbolic-full-name --show-toplevel --show-prefix
    --git-dir --git-common-dir --is-inside-work-tree`),
  "merge-base": inspecting("-a --all --is-ancestor --fork-point"),
  "show-ref": inspecting("-dq --heads --tags --verify --quiet"),
  "for-each-ref": inspecting(`${REFS} --count=`),
  "check-ignore": inspecting("-nqv --verbose --quiet"),
  branch: listing("-alrv --all --remotes --verbose --show-current"),
  tag: listing("-l -n?"),
  grep,
  reflog: (args) =>
    args.length === 0 || startOf(args[0] as Word).startsWith("-") ? log(args) : withAction({ show: log })(args),
  stash: withAction({ list: log, show: log }),
  worktree: withAction({ list: inspecting("-v --porcelain") }),
  remote: (args) => (args.every((word) => word === "-v" || word === "--verbose") ? known([]) : unknown()),
  config,
  submodule: (args) => unknown(args.includes("foreach") ? launched(args.slice(args.indexOf("foreach") + 1), 0) : []),
  bisect: (args) => unknown(args[0] === "run" ? launched(args.slice(1), 0) : []),
  rebase: (args) => unknown(parseOptions(REBASE, args).effects),
  rm: changing,
  mv: changing,
  restore: changing,
  checkout: (args) => (args.includes("--") ? changing(args) : unknown()),
};

export const git: Program = (args) => {
  const options = parseOptions(GLOBAL, args);
  const [name = "", ...rest] = options.operands;
  const onlyVersion = args.length === 1 && has(options, "--version");
  const reading = onlyVersion ? known([]) : withAction(SUBCOMMANDS)([name, ...rest]);
  const caution = options.caution ?? reading.caution;
  const scripts = valuesOf(options, "-c").map(settingAsScript);
  const repository: Effect[] = reading.standing === "known" ? [{ kind: "repository" }, reads(".")] : [];
  return {
    standing: caution ? "unknown" : reading.standing,
    caution,
    effects: [...options.effects, ...scripts, ...repository, ...reading.effects],
    plain: !options.caution && options.flags.length > 0 ? options.operands : undefined,
  };
};

/** Many settings are commands. An alias is one of git's own, unless it starts with `!`. */
function settingAsScript(setting: Word): Effect {
  const value = restOf(setting, startOf(setting).indexOf("=") + 1);
  if (typeof value !== "string" || !/^alias\./i.test(startOf(setting)))
    return { kind: "script", word: value, guessed: true };
  return { kind: "script", word: `${value.startsWith("!") ? value.slice(1) : `git ${value}`} "$@"`, guessed: true };
}
