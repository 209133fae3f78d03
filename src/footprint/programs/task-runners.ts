// make, just and task. The catalogue says what their targets do. This finds the words that could run something else.
import type { Word } from "../../core/footprint.js";
import { textOf } from "../recording.js";
import { parseOptions } from "./options.js";
import { type Effect, explicit, mayBeFlag, type Program, unknown } from "./reading.js";

/** Variables that by convention choose what a recipe works on. Any other may name a program, as `CC` and `SHELL` do. */
const SELECTING_VARIABLE =
  /^(\w+_)?(ARGS?|TESTS?|PKGS?|PACKAGES?|FILES?|NAME|ENV|VERSION|TAG|TARGET|FILTER|SERVICE|TYPE|MODE)=[\w\s.,:/@%+=*-]*$/i;
const SWITCH_VARIABLE = /^\w+=(\d*|true|false|yes|no|on|off)$/;
const PROCESSOR_COUNT = /^(-j|--jobs=)?"?\$\((nproc|sysctl -n hw\.\w*cpu)\)"?$/;

/** make, just and task put `NAME=value` into the lines that they give to a shell. */
function recipeVariables(args: Word[]): Effect[] {
  const mayRun = (word: Word): boolean =>
    typeof word !== "string" ||
    (/^[^-].*=/s.test(word) && !SELECTING_VARIABLE.test(word) && !SWITCH_VARIABLE.test(word));
  return args.filter((word) => mayRun(word) && !PROCESSOR_COUNT.test(textOf(word))).map(explicit);
}

const MAKE = { permitted: "-f= --file= --makefile=" };

const make: Program = (args) => {
  const files = parseOptions(MAKE, args).flags.map(([, file]) => file);
  const isForeign = files.some((file) => typeof file !== "string" || /^(-$|\/)|\.\./.test(file));
  return unknown([...recipeVariables(args), ...(isForeign ? args.filter(mayBeFlag).map(explicit) : [])]);
};

const just: Program = (args) => unknown([...recipeVariables(args), explicit("--set")]);

export const TASK_RUNNERS: Record<string, Program> = {
  make,
  gmake: make,
  just,
  task: (args) => unknown(recipeVariables(args)),
};
