// Tells what a command does, from its form in the catalogue. A form is complete only if every word is accounted for.
import { KINDS, type Kind, type Word } from "../../core/footprint.js";
import type { Options } from "../programs/options.js";
import { mayBeFlag } from "../programs/reading.js";
import { type Arguments, argumentsOf, type GivenFlag } from "./arguments.js";
import { answersHelp, printsVersion } from "./data/all.js";
import { anyMatches, type Call, type Form, type Runner, type ScriptRunner, type Test } from "./form.js";
import {
  type Entry,
  type FormMatch,
  findForms,
  isFlag,
  permitsAnyFlag,
  RISKY_FLAG,
  subcommandNamed,
  subcommandsOf,
  withTwoDashes,
} from "./lookup.js";

/** Longer operands are cut short for a case's pattern, so that none takes long over a hostile line. */
const LONGEST_MATCHED = 2048;

/**
 * A word that is, or may be, a path. `mention`: it counts as one if it looks like one. `embedded`: a path may be
 * anywhere inside it, as in `--report=html:/tmp/x`.
 */
export interface Use {
  role: "mention" | "embedded" | "read" | "write" | "overwrite" | "script";
  word: Word;
}

export interface Description {
  kinds: Kind[];
  /** Further kinds that it might have, because of an unlisted flag or a word that is only known when it runs. */
  perhaps: Kind[];
  summary: string | undefined;
  /** Every word is accounted for, so that an allow may rest on `kinds`. */
  complete: boolean;
  /** Set if it has a risky flag. */
  caution: string | undefined;
  /** The words that make it run a program of the line's choosing. */
  explicit: Word[];
  /** How many of its words come before its operands, or before the command that it runs. */
  leadingWords: number;
  /** The folders that its flags move to, in order. */
  enters: Word[];
  uses: Use[];
  changesUnnamed: boolean;
  /** It takes settings from the repository that it runs in. */
  obeysGit: boolean;
  loads?: string[] | undefined;
  /** Its arguments are code. */
  interprets: boolean;
  /** The packages of the workspace that it is told to run in. */
  packages: Word[] | "all" | "root";
  /** `command` is absent where an unlisted flag hides which of `args` starts it. */
  runner?: { spec: Runner; args: Word[]; command: Word[] | undefined } | undefined;
  script?: { spec: ScriptRunner; operands: Word[] };
}

/** Whether a path exists, from the folder that `enters` leads to. */
export type Exists = (enters: Word[], path: Word) => boolean | undefined;

export function describeCommand(program: Entry, args: Word[], input: Word | undefined, exists: Exists): Description {
  const forms = findForms(program, args);
  const [first, ...others] = forms.map((found) => describeForm(found, input, exists));
  const description = first as Description;
  const last = args.at(-1);
  const onlyHelp = last === "--help" && answersHelp(program.path[0]) && forms[0]?.used === args.length - 1;
  if (args.length === 1 && typeof last === "string" && printsVersion(program.path[0], last))
    return inspection("prints its version");
  if (onlyHelp && !description.script && !args.slice(0, -1).some(mayBeFlag)) return inspection("prints its help");
  for (const each of others) {
    description.kinds = union(description.kinds, each.kinds);
    description.perhaps = union(description.perhaps, each.perhaps);
    description.summary ??= each.summary;
    description.complete = false;
    description.explicit = description.explicit.concat(each.explicit);
    if (each.runner) description.runner ??= each.runner;
    if (each.script && !description.runner) description.script = each.script;
  }
  description.perhaps = description.perhaps.filter((kind) => !description.kinds.includes(kind));
  if (!description.complete && !description.runner) description.runner = guessedRunner(program, args);
  return description;
}

/** Where the words fit no form, a word such as `exec` among them may still start a command. */
function guessedRunner({ form }: Entry, args: Word[]): Description["runner"] {
  const runners = args.map((word) =>
    form.commands && typeof word === "string" ? subcommandNamed(form.commands, word)?.runs : undefined,
  );
  const at = runners.findIndex(Boolean);
  return at < 0
    ? undefined
    : { spec: { where: "unseen", leading: runners[at]?.leading }, args: args.slice(at + 1), command: undefined };
}

function inspection(summary: string): Description {
  const nothing = { perhaps: [], caution: undefined, explicit: [], enters: [], uses: [], packages: [] };
  return {
    ...nothing,
    changesUnnamed: false,
    obeysGit: false,
    interprets: false,
    kinds: ["inspect"],
    summary,
    complete: true,
    leadingWords: 1,
  };
}

export function union(...lists: (Kind[] | undefined)[]): Kind[] {
  return KINDS.filter((kind) => lists.some((list) => list?.includes(kind)));
}

/** Every kind that the form, its cases or its subcommands have. */
function kindsBeneath(form: Form): Kind[] {
  const { does, cases = [] } = form;
  return union(does, ...cases.map(([, each]) => each.does), ...subcommandsOf(form).map(kindsBeneath));
}

function describeForm(found: FormMatch, input: Word | undefined, exists: Exists): Description {
  const { entry } = found;
  const { form } = entry;
  const given = argumentsOf(found);
  const { flags, operands, options, marked } = given;
  const enters = flags.filter(({ flag }) => flag.role === "enter").map(({ value }) => value);
  const call = callOf(entry, options, flags, input, (path) => exists(enters, path));
  const { matched, unsure } = matchCases(form, call, given.unknownWord);
  const passesOn = form.script !== undefined || (form.runs !== undefined && !form.runs.after);
  // An unlisted subcommand may do anything, as may `python` without `-m`.
  const unlistedForm = form.runs?.after
    ? !marked && form.runs.where === "project"
    : form.commands !== undefined && !form.operands && !passesOn && operands.length > 0;
  const forms = unlistedForm ? [] : matched.length > 0 ? matched : [form];
  const role = matched.findLast((each) => each.operands)?.operands ?? form.operands;
  const open = permitsAnyFlag(entry);
  const uses = [...flags.flatMap((each) => useOfValue(each, open)), ...(passesOn ? [] : usesOf(options, role, open))];
  const description: Description = {
    kinds: union(...forms.map(({ does }) => does)),
    perhaps: union(
      ...unsure.map(({ does }) => does),
      given.permitted || unlistedForm ? [] : form.does,
      form.commands && typeof operands[0] === "object" ? kindsBeneath(form) : [],
    ),
    summary: summaryOf(forms),
    complete:
      given.permitted &&
      unsure.length === 0 &&
      forms.length > 0 &&
      forms.every((each) => each.does || each.script) &&
      (passesOn || fits(operands, role)) &&
      uses.every(isLocal),
    caution: given.risky ? RISKY_FLAG : undefined,
    explicit: given.explicit,
    leadingWords: 1 + found.used,
    enters,
    uses,
    loads: form.loads,
    obeysGit: entry.path[0] === "git" || entry.path[0] === "gh",
    interprets: form.interprets === true || (entry.program.interprets === true && !form.does),
    changesUnnamed: forms.some((each) => each.changesUnnamed),
    packages: form.runs?.inPackage ? operands.slice(0, 1) : packagesOf(form, flags, call),
  };
  if (form.script && matched.length === 0) {
    description.script = { spec: form.script, operands };
    const name = form.script.name ? undefined : operands[0];
    if (name !== undefined) description.leadingWords += found.args.indexOf(name) + 1;
  }
  if (form.runs && (marked || !form.runs.after)) addRunner(description, form.runs, found, given);
  return description;
}

/** Some programs download what a "file" names, as in `compose -f oci://…`, or take code in a `data:` URL. */
function isLocal({ role, word }: Use): boolean {
  return typeof word === "string" && !/(^|=)(data|npm|jsr):/.test(word) && !(role === "read" && word.includes("://"));
}

function addRunner(description: Description, spec: Runner, { args, sure }: FormMatch, given: Arguments): void {
  const afterLeading = given.operands.slice(spec.leading ?? 0);
  const command = given.marked ?? (afterLeading[0] === "--" ? afterLeading.slice(1) : afterLeading);
  const located = sure && command.length > 0 && (given.marked !== undefined || !given.unlisted);
  description.runner = {
    spec,
    args: given.marked ?? args,
    command: located ? [...(spec.inPackage ? [spec.inPackage] : []), ...command] : undefined,
  };
  description.complete &&= located && spec.where === "project";
  if (located) description.leadingWords += args.length - command.length;
}

function callOf(
  entry: Entry,
  options: Options,
  flags: GivenFlag[],
  input: Word | undefined,
  exists: Call["exists"],
): Call {
  const given = (names: string): GivenFlag[] => {
    const wanted = names.split(" ").map((name) => (entry.oneDash ? withTwoDashes(name) : name));
    return flags.filter(({ flag }) => flag.spellings.some((spelling) => wanted.includes(spelling)));
  };
  return {
    operands: options.operands,
    afterDashes: options.operands.slice(options.beforeDashes ?? options.operands.length),
    input,
    has: (names) => given(names).length > 0,
    values: (names) => given(names).map(({ value }) => value),
    exists,
  };
}

function matchCases({ cases = [] }: Form, call: Call, unknownWord: boolean): { matched: Form[]; unsure: Form[] } {
  const matched: Form[] = [];
  const unsure: Form[] = [];
  for (const [test, form] of cases) {
    const applies = caseApplies(test, call);
    if (applies) matched.push(form);
    else if (applies === undefined || (unknownWord && typeof test !== "object")) unsure.push(form);
  }
  return { matched, unsure };
}

/** Undefined if it depends on a word that is only known when the command runs. */
function caseApplies(test: Test, call: Call): boolean | undefined {
  if (typeof test === "function") return test(call);
  if (typeof test === "string") return call.has(test);
  if (!(test instanceof RegExp)) return anyMatches(call.values(test.flags), test.value);
  // A space only ever parts two operands, and NUL stands for the unknown rest of one.
  const text = call.operands
    .map((word) => (typeof word === "string" ? word.replace(/\s/g, "_") || "_" : `${word.prefix}\0`))
    .join(" ");
  const certain = text.length <= LONGEST_MATCHED && !text.includes("\0");
  return (
    test.test(text.length > LONGEST_MATCHED ? `${text.slice(0, LONGEST_MATCHED)}\0` : text) ||
    (certain ? false : undefined)
  );
}

function summaryOf(forms: Form[]): string | undefined {
  const gravity = ({ does = [] }: Form): number => Math.max(-1, ...does.map((kind) => KINDS.indexOf(kind)));
  return forms.toSorted((a, b) => gravity(b) - gravity(a))[0]?.says;
}

function fits(operands: Word[], role: Form["operands"]): boolean {
  if (role instanceof RegExp) return operands.every((word) => typeof word === "string" && role.test(word));
  return role !== "none" || operands.length === 0;
}

function useOfValue({ flag: { role, takes }, value }: GivenFlag, open: boolean): Use[] {
  if (value === "" || value === "-" || role === "text" || role === "enter" || (takes === "nothing" && !open)) return [];
  return [
    {
      role: role === "read" || role === "write" || role === "script" ? role : open ? "embedded" : "mention",
      word: value,
    },
  ];
}

function usesOf({ operands, beforeDashes }: Options, role: Form["operands"], open: boolean): Use[] {
  if (role === "text" || role === "none" || role instanceof RegExp) return [];
  const fallback = open ? "embedded" : "mention";
  return operands.map((word, at) => {
    const isPath = beforeDashes !== undefined ? at >= beforeDashes : !isFlag(word);
    return { role: role && role !== "mention" && isPath ? role : fallback, word };
  });
}

function packagesOf({ script }: Form, flags: GivenFlag[], call: Call): Description["packages"] {
  const named = flags.filter(({ flag }) => flag.role === "package").map(({ value }) => value);
  const everywhere = script?.everywhere === true || (script?.everywhere !== undefined && call.has(script.everywhere));
  if (script?.atRoot && call.has(script.atRoot)) return everywhere || named.length > 0 ? "all" : "root";
  return everywhere && (named.length === 0 || script?.everywhere === true) ? "all" : named;
}
