import type { CommandPart, Part } from "../core/footprint.js";
import { usualProgram } from "../footprint/catalogue/synonyms.js";
import { fold, lastLiteral, namesOf } from "../footprint/path-pattern.js";
import { programName } from "../footprint/program-name.js";
import { literalOf, prefixOf } from "../footprint/wildcard.js";
import type { CommandPattern } from "./command-pattern.js";
import type { PathRule } from "./path-rule.js";
import type { Rule } from "./rule.js";
import { plainOperand, spellingsOf, synonymsOf, widen } from "./wide-match.js";

/**
 * Rules filed under a word that a call must hold to match them, so that a verdict looks at a few rules
 * however many there are. The key "" holds those that have no such word.
 */
export interface RuleIndex {
  all: Rule[];
  tools: RulesByKey;
  /** The lengths of the keys in `tools`, each of which starts a name. */
  prefixLengths: number[];
  commands: RulesByKey;
  paths: RulesByKey;
  hosts: RulesByKey;
  /** The allow rules of the form `Does(…)`, which judge a command together. */
  allowedKinds: Rule[];
  /**
   * The stricter rules about each catalogued program, by its usual name. They are filed under their synonyms when that
   * program is first judged, since the hook loads the policy for every call.
   */
  awaitingSynonyms: RulesByKey;
}

type RulesByKey = Map<string, Rule[]>;

/** Holds the rules that an unknown word or a whole folder might meet. No name or word can be this. */
const ANY = "\0";
const NONE: Rule[] = [];

export function indexRules(all: Rule[]): RuleIndex {
  const index: RuleIndex = {
    all,
    tools: new Map(),
    prefixLengths: [],
    commands: new Map(),
    paths: new Map(),
    hosts: new Map(),
    allowedKinds: [],
    awaitingSynonyms: new Map(),
  };
  for (const rule of all) {
    const { target, tools } = rule;
    if (!target) file(index.tools, tools?.map(prefixOf) ?? [""], rule);
    else if (target.kind === "Shell") {
      file(index.commands, [ANY, ...target.commands.flatMap(commandKeys)], rule);
      const programs = rule.level === "allow" ? [] : target.commands.map(({ words }) => words[0]?.literal);
      file(
        index.awaitingSynonyms,
        programs.flatMap((program) => (program && usualProgram(program)) || []),
        rule,
      );
    } else if (target.kind === "Does") {
      if (rule.level === "allow") index.allowedKinds.push(rule);
      else
        for (const byKey of target.does === "reveal" ? [index.commands, index.paths] : [index.commands])
          file(byKey, [ANY, ""], rule);
    } else if (target.kind === "Fetch") file(index.hosts, [ANY, target.host.host], rule);
    else file(index.paths, [ANY, ...target.paths.map(pathKey)], rule);
  }
  index.prefixLengths = [...new Set([...index.tools.keys()].map((key) => key.length))];
  return index;
}

function file(byKey: RulesByKey, keys: string[], rule: Rule): void {
  for (const key of new Set(keys)) {
    const rules = byKey.get(key) ?? [];
    rules.push(rule);
    byKey.set(key, rules);
  }
}

function commandKeys(pattern: CommandPattern): string[] {
  const { program, operands, variables } = widen(pattern);
  const name = literalOf(program);
  if (name === undefined || variables.length > 0) return [""];
  const operand = operands.findLast(({ raw }) => /^[\w.:@/-]+$/.test(raw))?.raw;
  return [`${name} ${ANY}`, operand === undefined ? name : `${name} ${plainOperand(operand).toLowerCase()}`];
}

function pathKey({ folded }: PathRule): string {
  const last = folded.findLast((step) => step !== "**") ?? [];
  const ending = last.slice(last.findLastIndex((token) => typeof token !== "string") + 1).join("");
  return lastLiteral(folded) ?? extensionOf(ending) ?? "";
}

function extensionOf(name: string): string | undefined {
  return name.includes(".") ? `*${name.slice(name.lastIndexOf("."))}` : undefined;
}

export function rulesForTool({ tools, prefixLengths }: RuleIndex, name: string): Rule[] {
  let rules = NONE;
  for (const length of prefixLengths) if (length <= name.length) rules = merge(rules, tools.get(name.slice(0, length)));
  return rules;
}

export function rulesForPart(index: RuleIndex, part: Part): Rule[] {
  const { commands, paths, hosts } = index;
  switch (part.kind) {
    case "command":
      return rulesForCommand(index, part);
    case "read":
    case "write": {
      if (part.tree || paths.size === 0) return paths.get(ANY) ?? NONE;
      const names = namesOf(fold(part.path === part.real ? part.real : part.path + part.real));
      const keys = ["", ...names];
      for (const name of names) if (name.includes(".")) keys.push(extensionOf(name) as string);
      return take(paths, keys);
    }
    case "fetch": {
      const labels = part.host.split(".").slice(-128);
      return take(hosts, ["", ...labels.map((_, at) => labels.slice(at).join("."))]);
    }
    case "unreadable":
      return (part.access === undefined ? commands : part.access === "fetch" ? hosts : paths).get(ANY) ?? NONE;
  }
}

/** Returns whether any stricter rule is about the program. */
function fileSynonyms({ commands, awaitingSynonyms }: RuleIndex, program: string): boolean {
  const rules = awaitingSynonyms.size > 0 ? awaitingSynonyms.get(usualProgram(program) ?? "") : undefined;
  for (const rule of rules?.splice(0) ?? []) {
    const patterns = rule.target?.kind === "Shell" ? rule.target.commands : [];
    const filed = new Set(patterns.flatMap(commandKeys));
    const keys = patterns.flatMap(synonymsOf).flatMap(commandKeys);
    file(
      commands,
      keys.filter((key) => !filed.has(key)),
      rule,
    );
  }
  return rules !== undefined;
}

function rulesForCommand(index: RuleIndex, part: CommandPart): Rule[] {
  const { commands } = index;
  const { spelt } = part;
  const [program] = part.words;
  if (typeof program !== "string") return commands.get(ANY) ?? NONE;
  const keys = [""];
  if (spelt?.[0] !== undefined && spelt[0] !== program) keys.push(`${programName(spelt[0])} ${ANY}`);
  for (const [first, ...args] of fileSynonyms(index, program) ? spellingsOf(part) : [part.words]) {
    const name = programName(first as string);
    keys.push(name);
    if (commands.has(`${name} ${ANY}`))
      for (const word of args)
        keys.push(`${name} ${typeof word === "string" ? plainOperand(word).toLowerCase() : ANY}`);
  }
  return take(commands, keys);
}

function take(byKey: RulesByKey, keys: string[]): Rule[] {
  let rules = NONE;
  let taken: Set<Rule[]> | undefined;
  for (const key of keys) {
    const more = byKey.get(key);
    if (!more || more === rules || taken?.has(more)) continue;
    // A line may repeat one word many thousand times.
    if (rules !== NONE) taken = (taken ?? new Set()).add(more);
    rules = merge(rules, more);
  }
  return rules;
}

function merge(rules: Rule[], more: Rule[] | undefined): Rule[] {
  if (!more || rules === NONE) return more ?? rules;
  return rules.length + more.length < 32
    ? rules.concat(more.filter((rule) => !rules.includes(rule)))
    : [...new Set(rules.concat(more))];
}
