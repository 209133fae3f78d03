// Programs that are never known. Their tables list only the flags that run other programs or say where to write.
import type { Word } from "../../core/footprint.js";
import { type FlagTable, parseOptions } from "./options.js";
import { type Effect, explicit, knownPrefix, type Program, unknown } from "./reading.js";

function flagged(table: FlagTable, more: (args: Word[]) => Effect[] = () => []): Program {
  return (args) => unknown([...parseOptions(table, args).effects, ...more(args)]);
}

const TAR = {
  permitted: `-cxtruvzjJ -f= -C= --file= --directory= --create --extract --get --append --update --checkpoint?
    -g=output --listed-incremental=output --index-file=output --one-top-level?output`,
  risky: {
    "-P+write --absolute-names+write": "it writes wherever the archive says",
    "--remove-files+write": "it deletes what it stores",
  },
  runs: `-F= -I= --to-command= --use-compress-program= --checkpoint-action= --info-script= --new-volume-script=
    --rsh-command= --rmt-command=`,
};

const tar: Program = (args) => {
  // In the old style, as in `tar czf a.tgz src`, the first word is a bundle, and each letter with a value takes a word.
  const [first = "", ...rest] = args;
  const letters = typeof first === "string" && /^[a-z]+$/i.test(first) ? [...first] : undefined;
  const spread = letters?.flatMap((letter) => [
    `-${letter}`,
    ...(/[bCfFgHIKLNTVX]/.test(letter) ? rest.splice(0, 1) : []),
  ]);
  const { flags, effects } = parseOptions(TAR, spread ? [...spread, ...rest] : args);
  const given = (pattern: RegExp): Word[] => flags.filter(([name]) => pattern.test(name)).map(([, value]) => value);
  const written = [
    ...(given(/^(-[cru]|--create|--append|--update)$/).length > 0 ? given(/^(-f|--file)$/) : []),
    ...(given(/^(-x|--extract|--get)$/).length > 0 ? given(/^(-C|--directory)$/) : []),
  ].filter((word) => word !== "-");
  return unknown([
    ...effects,
    ...(letters?.some((letter) => "FIP".includes(letter)) ? [explicit(first)] : []),
    ...written.map((word): Effect => ({ kind: "guessed-write", word })),
  ]);
};

/** ssh's settings that name a program to run on this machine. */
const LOCAL_COMMAND = /(proxy|local|knownhosts)command|provider|include|xauthlocation/i;

function sshSettings(args: Word[]): Effect[] {
  const isSetting = (word: Word, at: number): boolean =>
    /^-\w*o/.test(knownPrefix(word)) || /^-\w*o$/.test(knownPrefix(args[at - 1] ?? ""));
  // Quotes may split a setting's name.
  const runs = (word: Word): boolean =>
    typeof word === "string"
      ? LOCAL_COMMAND.test(word.replace(/["']/g, ""))
      : !/^(-\w*o)?\w+=/.test(word.prefix) || LOCAL_COMMAND.test(word.prefix);
  return args.filter((word, at) => isSetting(word, at) && runs(word)).map(explicit);
}

const SSH = {
  permitted: "-46AaCfGgKkMNnqsTtVvXxYy -b= -c= -D= -E=output -e= -i= -J= -L= -l= -m= -O= -o= -p= -R= -S= -W= -w=",
  runs: "-F= -I=",
  inOrder: true,
};

/** Flags may also follow the host. What follows those is the remote command. */
const ssh: Program = (args) => {
  const before = parseOptions(SSH, args);
  const after = parseOptions(SSH, before.operands.slice(1));
  const own = args.slice(0, args.length - after.operands.length);
  return unknown([...before.effects, ...after.effects, ...sshSettings(own)]);
};

const copyOverSsh = flagged({ permitted: "-c= -i= -J= -l= -o= -P=", runs: "-D= -F= -S=" }, sshSettings);
const fd = flagged({ permitted: "-d= -e= -E= -t=", runs: "-x -X --exec --exec-batch" });

const ugrep = flagged({ permitted: "", runs: "-Q? --filter= --view? --query? --config? --save-config?" });

export const PARTLY_KNOWN: Record<string, Program> = {
  tar,
  ugrep,
  ug: ugrep,
  ssh,
  scp: copyOverSsh,
  sftp: copyOverSsh,
  fd,
  fdfind: fd,
  zip: flagged({ permitted: "", runs: "-T --unzip-command=" }),
  // Its `-o` means to overwrite, and takes no path.
  unzip: flagged({ permitted: "-o -d=output" }, (args) =>
    args.filter((_, at) => args[at - 1] === "-o").map((word) => ({ kind: "perhaps-read", word })),
  ),
  split: flagged({ permitted: "-a= -b= -C= -l= -n=", runs: "--filter=" }),
  man: flagged({ permitted: "", runs: "-C= -H? -P= --config-file= --html? --pager=" }),
  ag: flagged({ permitted: "", runs: "--pager=" }),
};
