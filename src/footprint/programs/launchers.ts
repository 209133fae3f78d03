import type { Word } from "../../core/footprint.js";
import { type Effect, type Program, SOME_WORDS, startOf, unknown } from "./reading.js";

const MOST_GUESSES = 8;

/**
 * The commands that a program may start, when its flags are not known. Any word after a flag could be that
 * flag's value or the command, so both are tried. These guesses only ever meet stricter rules.
 */
export function launched(args: Word[], leading: number): Effect[] {
  const effects: Effect[] = [];
  let certain = 0;
  let possible = 0;
  for (const [at, word] of args.entries()) {
    const text = startOf(word);
    if (text.startsWith("-") || /^\w+=/.test(text)) continue;
    if (possible++ >= leading) {
      if (effects.length >= MOST_GUESSES) return [...effects, { kind: "run", words: [SOME_WORDS], guessed: true }];
      const isLine = typeof word === "string" && /[\s;|&<>]/.test(word);
      effects.push(
        isLine ? { kind: "script", word, guessed: true } : { kind: "run", words: args.slice(at), guessed: true },
      );
    }
    const afterFlag = at > 0 && /^-(?!-$)[^=]+$/.test(startOf(args[at - 1] as Word));
    if (!afterFlag && certain++ >= leading) break;
  }
  return effects;
}

function launcher(leading: number): Program {
  return (args) => unknown(launched(args, leading));
}

/** It starts a command after one of `verbs`, as `uv run` does. */
function after(verbs: string, leading = 0, otherwise: Program = () => unknown()): Program {
  const all: Word[] = verbs.split(" ");
  return (args, input) => {
    const at = args.findIndex((word) => all.includes(word));
    return at < 0 ? otherwise(args, input) : unknown(launched(args.slice(at + 1), leading));
  };
}

/** `yarn x` and `pnpm x` run the program `x` if they have no such command. Their own `rm` is not the system's. */
const packageProgram: Program = (args) => unknown(args[0] === "rm" || args[0] === "install" ? [] : launched(args, 0));

const python: Program = (args) => {
  const at = args.indexOf("-m");
  return unknown(at < 0 || at === args.length - 1 ? [] : [{ kind: "run", words: args.slice(at + 1), guessed: true }]);
};

function each(names: string, program: Program): Record<string, Program> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, program]));
}

export const LAUNCHERS: Record<string, Program> = {
  ...each(
    `npx pnpx bunx uvx corepack watch parallel strace ltrace valgrind xvfb-run dotenv cross-env unshare nsenter runuser
     pkexec fakeroot firejail systemd-run proxychains torsocks hyperfine entr xcrun arch gtimeout
     chronic faketime eatmydata numactl prlimit setpriv gosu su-exec tini dumb-init bwrap sshpass`,
    launcher(0),
  ),
  ...each("uv poetry pipenv pdm hatch pipx conda mamba micromamba pixi", after("run")),
  ...each("bundle asdf mise rbenv pyenv holdpoint", after("exec")),
  ...each("pnpm yarn bun", after("exec dlx x run", 0, packageProgram)),
  ...each("docker podman docker-compose kubectl direnv", after("exec run", 1)),
  npm: after("exec x"),
  python,
  python3: python,
};
