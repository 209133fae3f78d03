import type { Word } from "../../core/footprint.js";
import type { Transfer } from "../transfer.js";
import { afterFirst, type FlagTable, has, type Options, parseOptions, valuesOf } from "./options.js";
import {
  type Effect,
  foldersPassed,
  isSeveral,
  known,
  knownPrefix,
  type Program,
  reads,
  restOf,
  unknown,
  writes,
} from "./reading.js";

export const DELETES_RECURSIVELY = "it deletes recursively";
const BACKUPS = { "-b+write -S=+write --backup?+write --suffix=+write": "it writes backups under other names" };
const TARGET = "-T -t= --no-target-directory --target-directory=";

/** Every operand is a file that it writes. */
function writer(permitted: string, risky: FlagTable["risky"] = {}): Program {
  const table = { permitted, risky };
  return (args) => {
    const { operands, effects, caution } = parseOptions(table, args);
    return known([...effects, ...operands.map((file) => writes(file))], caution);
  };
}

const MKDIR = { permitted: "-pv --parents --verbose", risky: { "-m= --mode=": "it sets who may use the folder" } };

const mkdir: Program = (args) => {
  const { operands, caution } = parseOptions(MKDIR, args);
  return known(
    operands.flatMap((folder) => [...foldersPassed(folder), writes(folder)]),
    caution,
  );
};

function remover(table: FlagTable): Program {
  return (args) => {
    const options = parseOptions(table, args);
    const tree = has(options, "-r", "-R", "--recursive") ? {} : undefined;
    return known(
      [...options.effects, ...options.operands.map((word): Effect => ({ kind: "path", word, access: "remove", tree }))],
      options.caution,
    );
  };
}

function transferring(table: FlagTable, how: (options: Options) => Transfer["how"], caution?: string): Program {
  return (args) => {
    const options = parseOptions(table, args);
    return known([...options.effects, ...transfer(options, how(options))], caution ?? options.caution);
  };
}

function transfer(options: Options, how: Transfer["how"]): Effect[] {
  const { operands } = options;
  const folder = valuesOf(options, "-t", "--target-directory").at(-1);
  if (folder !== undefined) return [{ kind: "transfer", how, sources: operands, target: folder, into: true }];
  const target = operands.at(-1);
  if (target === undefined) return [];
  if (operands.length === 1 && how === "link") return [{ kind: "transfer", how, sources: operands, target: "." }];
  const sources = isSeveral(target) ? operands : operands.slice(0, -1);
  return [
    { kind: "transfer", how, sources, target, into: has(options, "-T", "--no-target-directory") ? false : undefined },
  ];
}

const CP = {
  permitted: `-afinpPrRuv ${TARGET} --archive --force --no-clobber --recursive --update? --verbose --preserve?`,
  risky: {
    ...BACKUPS,
    "-l -s --link --symbolic-link": "it makes links, which lead later writes elsewhere",
    "-L -H --dereference": "it copies what links lead to",
    "--parents+write": "it writes to paths that its operands do not spell",
  },
};

function copying(options: Options): Transfer["how"] {
  if (has(options, "-l", "-s", "--link", "--symbolic-link")) return "link";
  return has(options, "-a", "-P", "-r", "-R", "--archive", "--recursive") ? "copy-tree" : "copy";
}

const INSTALL = {
  permitted: `-dDpsv -g= -m= -o= --directory --strip ${TARGET}`,
  risky: BACKUPS,
  runs: "--strip-program=program",
};

const install: Program = (args) => {
  const options = parseOptions(INSTALL, args);
  const { operands } = options;
  const written = has(options, "-d", "--directory") ? operands.map((word) => writes(word)) : transfer(options, "copy");
  const passed = [...operands, ...valuesOf(options, "-t", "--target-directory")].flatMap(foldersPassed);
  return known([...options.effects, ...passed, ...written], "it sets who may use a file");
};

const OWNERSHIP = { permitted: "-cfhRv --recursive --verbose --reference=read" };

/** chmod, chown and chgrp. */
const permissions: Program = (args) => {
  const options = parseOptions(OWNERSHIP, args);
  // `chmod -x f` has its mode among the flags.
  const files = options.caution || has(options, "--reference") ? options.operands : afterFirst(options.operands);
  const tree = has(options, "-R", "--recursive") ? {} : undefined;
  return known(
    files.map((file) => writes(file, tree)),
    "it changes who may use a file",
  );
};

const dd: Program = (args) =>
  unknown(
    args.flatMap((word) => {
      if (knownPrefix(word).startsWith("if=")) return [reads(restOf(word, 3))];
      return knownPrefix(word).startsWith("of=") || (typeof word !== "string" && !word.prefix.includes("="))
        ? [writes(restOf(word, 3))]
        : [];
    }),
  );

const INLINE_EDIT = { permitted: "-0alnpw# -e= -E= -i? -I= -M=" };

/** `perl -i` and `ruby -i`. */
const inlineEditor: Program = (args) => {
  const options = parseOptions(INLINE_EDIT, args);
  const files = has(options, "-e", "-E") ? options.operands : options.operands.slice(1);
  return unknown(has(options, "-i") ? files.map((file) => writes(file)) : []);
};

const applyPatch: Program = ([argument, ...extra], input) => {
  const text: Word | undefined = argument ?? input;
  if (typeof text === "string" && extra.length === 0) return known([{ kind: "patch", text }]);
  return unknown([{ kind: "unreadable", cause: "the patch is only known when it runs", access: "write" }]);
};

export const WRITERS: Record<string, Program> = {
  touch: writer("-acm -d= -t= -r=read --no-create --date= --reference=read"),
  mkdir,
  tee: writer("-aip --append --ignore-interrupts"),
  truncate: writer("-c -s= -r=read --no-create --size= --reference=read"),
  rm: remover({ permitted: "-dfiIv --dir --force --verbose", risky: { "-rR --recursive": DELETES_RECURSIVELY } }),
  rmdir: remover({
    permitted: "-v --verbose --ignore-fail-on-non-empty",
    risky: { "-p+write --parents+write": "it removes parents too" },
  }),
  unlink: remover({ permitted: "" }),
  cp: transferring(CP, copying),
  mv: transferring(
    { permitted: `-finuv ${TARGET} --force --no-clobber --update? --verbose`, risky: BACKUPS },
    () => "move",
  ),
  apply_patch: applyPatch,
  // The rest are never known; what they write still counts.
  ln: transferring(
    { permitted: `-fnrsv ${TARGET}`, risky: BACKUPS },
    () => "link",
    "it makes links, which lead later writes elsewhere",
  ),
  install,
  rsync: transferring(
    {
      permitted: "-f= --exclude= --include= --filter= --log-file=write --backup-dir=write --write-batch=write",
      runs: "-e= --rsh= --rsync-path=",
    },
    () => "copy-tree",
    "it can delete files and reach other machines",
  ),
  shred: (args) => unknown(writer("-fuvxz -n= -s=")(args, undefined).effects),
  chmod: permissions,
  chown: permissions,
  chgrp: permissions,
  dd,
  perl: inlineEditor,
  ruby: inlineEditor,
};
