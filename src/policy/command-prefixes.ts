import type { CommandPart, Word } from "../core/footprint.js";
import { isWithin } from "../footprint/path-pattern.js";
import { programName } from "../footprint/program-name.js";
import { isHarmlessVariable } from "../footprint/variables.js";

const names = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** Their arguments are code, or another command, so `NAME *` would allow anything. */
const RUNS_ANYTHING = names(`
  bash sh dash ash zsh ksh mksh fish csh tcsh nu pwsh powershell cmd source . eval exec trap command builtin
  python pypy ipython node nodejs deno tsx ts-node ruby irb perl php lua luajit r rscript julia java groovy scala swift
  osascript tclsh expect awk gawk mawk sed find vi vim nvim emacs ed ex gdb lldb psql mysql sqlite mongosh redis-cli
  sudo doas su runuser pkexec env xargs timeout gtimeout nice ionice nohup stdbuf time setsid chroot taskset chrt flock
  busybox caffeinate unbuffer script watch parallel strace ltrace valgrind xvfb-run dotenv cross-env unshare nsenter
  fakeroot firejail systemd-run proxychains torsocks hyperfine entr xcrun arch noglob nocorrect ssh tmux screen at
  npx pnpx bunx uvx corepack export declare typeset local readonly unset set shopt`);

/** Each subcommand is a tool of its own, so a pattern must name one. */
const HAS_SUBCOMMANDS = names(`
  git gh glab hg svn npm pnpm yarn bun pip pipx uv poetry pipenv pdm hatch conda mamba micromamba pixi cargo go dotnet mvn
  gradle gradlew bundle gem composer docker podman docker-compose kubectl helm terraform tofu pulumi aws gcloud az fly
  vercel heroku systemctl launchctl apt apt-get dnf yum brew make just rake asdf mise rbenv pyenv direnv holdpoint`);

/** Subcommands that run whatever they are given, or set what will be run. */
const RUNNING_SUBCOMMAND =
  /^(exec|x|dlx|eval|shell|node|config|foreach|bisect|rebase|submodule|filter-branch|difftool|mergetool)$/;
/** Here `run` takes the name of one of the project's scripts, not any command. */
const RUNS_SCRIPTS = names("npm pnpm yarn bun cargo dotnet gh");
const SUBCOMMAND = /^[a-z][a-z\d:_-]{0,23}$/;
const MOST_WORDS = 4;

/** The words that a granted prefix is compared with, or why no pattern may cover this command. */
export function plainWords(part: CommandPart, cwd: string): Word[] | string {
  if (part.caution) return `No pattern covers this command: ${part.caution}.`;
  if (part.explicit) return "No pattern covers this command: it may run another program.";
  if (!(part.variables ?? []).every(isHarmlessVariable))
    return "No pattern covers a command that runs under such a variable.";
  return part.plain?.folders.every((folder) => isWithin(cwd, folder)) ? part.plain.words : part.words;
}

/** The starts of the command that may be granted, longest first, or why there is none. */
export function commandPrefixes(part: CommandPart, cwd: string): string[][] | string {
  const words = plainWords(part, cwd);
  if (typeof words === "string") return words;
  const [program, ...args] = words;
  if (typeof program !== "string" || !/^[\w./@+-]+$/.test(program))
    return "This command has no plain name to make a pattern from.";
  const name = programName(program).replace(/(?<=[a-z])[\d.]+$/, "");
  // Only words that look like subcommands are kept, which also keeps tokens and passwords out of a grant.
  const end = args.findIndex((word) => typeof word !== "string" || !SUBCOMMAND.test(word) || /\d.*\d.*\d/.test(word));
  const lead = args.slice(0, Math.min(end < 0 ? args.length : end, MOST_WORDS - 1)) as string[];
  const grouped = HAS_SUBCOMMANDS.has(name);
  const runs = (word: string): boolean => RUNNING_SUBCOMMAND.test(word) || (word === "run" && !RUNS_SCRIPTS.has(name));
  if (RUNS_ANYTHING.has(name) || (grouped && lead.some(runs)))
    return "Interpreters and wrappers get no pattern: it would allow any command.";
  const shortest = grouped ? (lead[0] === "run" || lead[0] === "compose" ? 2 : 1) : 0;
  if (lead.length < shortest) return "This command names no subcommand to make a pattern from.";
  // A known program's words are operands, which get patterns of their own.
  const longest = part.standing === "unknown" ? lead.length : shortest;
  return Array.from({ length: longest - shortest + 1 }, (_, drop) => [program, ...lead.slice(0, longest - drop)]);
}
