import type { Word } from "../../core/footprint.js";
import { launched } from "./launchers.js";
import { type FlagTable, has, type Options, parseOptions, UNKNOWN_WORD, valuesOf } from "./options.js";
import {
  type Effect,
  isSeveral,
  known,
  knownPrefix,
  type Program,
  type Reading,
  SOME_WORDS,
  unknown,
} from "./reading.js";

interface Wrapper extends FlagTable {
  /** Operands that come before the command, such as a duration. */
  leading?: number;
  /** It takes `NAME=value` words before the command. */
  assigns?: boolean;
  /** It changes who or where the command is, so it needs a rule of its own. */
  powerful?: boolean;
  /** The command runs in the shell itself, so it can be `cd`. */
  inShell?: boolean;
}

function wrapper(spec: Wrapper): Program {
  const table = { ...spec, inOrder: true };
  return (args) => wrap(spec, parseOptions(table, args), args);
}

function wrap({ leading = 0, assigns, powerful, inShell = false }: Wrapper, options: Options, args: Word[]): Reading {
  const caution = options.caution ?? (options.operands.slice(0, leading).some(isSeveral) ? UNKNOWN_WORD : undefined);
  const rest = options.operands.slice(leading);
  const end = assigns ? rest.findIndex((word) => isSeveral(word) || !knownPrefix(word).includes("=")) : 0;
  const words = end < 0 ? [] : rest.slice(end);
  const run: Effect[] = words.length > 0 ? [{ kind: "run", words, variables: rest.slice(0, end), inShell }] : [];
  // A flag that is not listed may take a value, and then the command starts somewhere else.
  const effects = [...options.effects, ...run, ...(caution ? launched(args, leading) : [])];
  return { standing: caution || powerful || run.length === 0 ? "unknown" : "passive", caution, effects };
}

const ENV: Wrapper = {
  permitted: "-C=enter --chdir=enter",
  risky: {
    "-i -u= --ignore-environment --unset= -P=": "it changes which program is found, or how it is set up",
  },
  runs: "-S=script --split-string=script",
  assigns: true,
};
const env = wrapper(ENV);

const SUDO: Wrapper = {
  permitted:
    "-AbEHiknPsS -C= -g= -h= -p= -r= -t= -T= -u= -U= -D=enter --user= --group= --preserve-env? --login --shell",
  assigns: true,
  powerful: true,
  inOrder: true,
};

const sudo: Program = (args, input) => {
  const options = parseOptions(SUDO, args);
  const opensShell = options.operands.length === 0 && has(options, "-i", "-s", "--login", "--shell");
  return opensShell ? unknown(shellInput(input)) : wrap(SUDO, options, args);
};

/** What a shell does when it takes its commands from its input. */
export function shellInput(input: Word | undefined): Effect[] {
  const unreadable: Effect = { kind: "unreadable", cause: "a shell takes its commands from its input" };
  return input === undefined ? [unreadable] : [unreadable, { kind: "script", word: input }];
}

const COMMAND: Wrapper = { permitted: "-pvV", inShell: true, inOrder: true };

const command: Program = (args) => {
  const options = parseOptions(COMMAND, args);
  return has(options, "-v", "-V") ? known([]) : wrap(COMMAND, options, args);
};

const XARGS = {
  permitted: `-0rtx -d= -E= -I= -i? -L= -l? -n= -P= -s= -a=read --null --no-run-if-empty --verbose --delimiter= --replace?
    --max-args= --max-procs= --max-chars= --arg-file=read`,
  risky: {
    "-op --open-tty --interactive": "it uses the terminal",
    "--process-slot-var=": "it sets a variable",
    "-J=": "on macOS it moves its input among the arguments",
  },
  inOrder: true,
};

const xargs: Program = (args) => {
  const options = parseOptions(XARGS, args);
  const given = options.operands.length > 0 ? options.operands : ["echo"];
  const marks = valuesOf(options, "-I", "-i", "--replace", "-J").map((mark) => mark || "{}");
  const filled = given.map((word) => marks.reduce(fillMark, word));
  // A later -n or -L cancels -I, and the input is then added at the end.
  const appends = marks.length === 0 || has(options, "-n", "-L", "-l", "--max-args");
  const run: Effect = {
    kind: "run",
    words: appends ? [...filled, { ...SOME_WORDS, text: "the input of xargs" }] : filled,
  };
  return known([...options.effects, run, ...(options.caution ? launched(args, 0) : [])], options.caution);
};

function fillMark(word: Word, mark: Word): Word {
  // The mark may be anywhere in it, so nothing more is known of its text.
  if (typeof word !== "string") return { text: word.text, prefix: "", ...(word.several && { several: true }) };
  const at = typeof mark === "string" ? word.indexOf(mark) : 0;
  return at < 0 ? word : { text: word, prefix: word.slice(0, at) };
}

const powerful = (permitted: string, leading = 0): Program => wrapper({ permitted, leading, powerful: true });

const timeout = wrapper({
  permitted: "-v -k= -s= --kill-after= --signal= --foreground --preserve-status --verbose",
  leading: 1,
});

export const WRAPPERS: Record<string, Program> = {
  timeout,
  gtimeout: timeout,
  nice: wrapper({ permitted: "-# -n= --adjustment=" }),
  ionice: wrapper({ permitted: "-t -c= -n=", risky: { "-p= -P= -u=": "it changes other processes" } }),
  nohup: wrapper({ permitted: "" }),
  stdbuf: wrapper({ permitted: "-i= -o= -e= --input= --output= --error=" }),
  time: wrapper({ permitted: "-apv -f= -o=write --format= --output=write --portability --verbose" }),
  // A lone `-` means -i.
  env: (args, input) =>
    env(
      args.map((word, at) => (word === "-" && at === 0 ? "-i" : word)),
      input,
    ),
  command,
  builtin: wrapper({ permitted: "", inShell: true }),
  exec: (args, input) =>
    args.length === 0
      ? { standing: "passive", effects: [] }
      : wrapper({ permitted: "", risky: { "-cl -a=": "it changes how the program starts" } })(args, input),
  xargs,
  sudo,
  doas: powerful("-n -u= -C="),
  setsid: powerful("-cfw"),
  chroot: powerful("--userspec= --groups=", 1),
  taskset: powerful("-ac", 1),
  chrt: powerful("-bfior", 1),
  busybox: powerful(""),
  caffeinate: powerful("-dimsu -t= -w="),
  unbuffer: powerful("-p"),
};
