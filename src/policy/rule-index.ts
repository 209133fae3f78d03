import type { CommandPart, Part } from "../core/footprint.js";
import { fold, lastLiteral, namesOf } from "../footprint/path-pattern.js";
import { programName } from "../footprint/program-name.js";
import { literalOf, prefixOf } from "../footprint/wildcard.js";
import type { CommandPattern } from "./command-pattern.js";
import type { PathRule } from "./path-rule.js";
import type { Rule } from "./rule.js";
import { plainOperand, widen } from "./wide-match.js";

/**
 * Rules filed under a word that a call must hold to match them, so that a verdict looks at a few rules
 * however many there are. The key "" holds those that have no such word.
 */
export interface RuleIndex {
  all: Rule[];
  tools: Shelf;
  /** The lengths of the keys in `tools`, each of which starts a name. */
  prefixLengths: number[];
  commands: Shelf;
  paths: Shelf;
  hosts: Shelf;
}

type Shelf = Map<string, Rule[]>;

/** Holds the rules that an unknown word or a whole folder might meet. No name or word can be this. */
const ANY = "\0";

export function indexRules(all: Rule[]): RuleIndex {
  const index: RuleIndex = {
    all,
    tools: new Map(),
    prefixLengths: [],
    commands: new Map(),
    paths: new Map(),
    hosts: new Map(),
  };
  for (const rule of all) {
    const { target, tools } = rule;
    if (!target) file(index.tools, tools?.map(prefixOf) ?? [""], rule);
    else if (target.kind === "Shell") file(index.commands, [ANY, ...target.commands.flatMap(commandKeys)], rule);
    else if (target.kind === "Fetch") file(index.hosts, [ANY, target.host.host], rule);
    else file(index.paths, [ANY, ...target.paths.map(pathKey)], rule);
  }
  index.prefixLengths = [...new Set([...index.tools.keys()].map((key) => key.length))];
  return index;
}

function file(shelf: Shelf, keys: string[], rule: Rule): void {
  for (const key of new Set(keys)) {
    const rules = shelf.get(key) ?? [];
    rules.push(rule);
    shelf.set(key, rules);
  }
}

function commandKeys(pattern: CommandPattern): string[] {
  const { program, operands, variables } = widen(pattern);
  const name = literalOf(program);
  if (name === undefined || variables.length > 0) return [""];
  const operand = operands.findLast(({ raw }) => /^[\w.:@/-]+$/.test(raw))?.raw;
  return [`${name} ${ANY}`, operand === undefined ? name : `${name} ${plainOperand(operand)}`];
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
  return take(
    tools,
    prefixLengths.filter((length) => length <= name.length).map((length) => name.slice(0, length)),
  );
}

export function rulesForPart({ commands, paths, hosts }: RuleIndex, part: Part): Rule[] {
  switch (part.kind) {
    case "command":
      return commands.size === 0 ? [] : take(commands, keysOfCommand(part));
    case "read":
    case "write": {
      if (part.tree || paths.size === 0) return take(paths, [ANY]);
      const names = namesOf(fold(part.path === part.real ? part.real : part.path + part.real));
      return take(paths, ["", ...names, ...names.flatMap((name) => extensionOf(name) ?? [])]);
    }
    case "fetch": {
      const labels = part.host.split(".").slice(-128);
      return take(hosts, ["", ...labels.map((_, at) => labels.slice(at).join("."))]);
    }
    case "unreadable":
      return take(part.access === undefined ? commands : part.access === "fetch" ? hosts : paths, [ANY]);
  }
}

function keysOfCommand({ words, spelt }: CommandPart): string[] {
  const [program, ...args] = words;
  if (typeof program !== "string") return [ANY];
  const name = programName(program);
  const written = spelt?.[0] === undefined || spelt[0] === program ? [] : [`${programName(spelt[0])} ${ANY}`];
  return [
    "",
    name,
    ...written,
    ...args.map((word) => `${name} ${typeof word === "string" ? plainOperand(word) : ANY}`),
  ];
}

function take(shelf: Shelf, keys: string[]): Rule[] {
  const found = new Set<Rule[]>();
  for (const key of keys) {
    const rules = shelf.get(key);
    if (rules) found.add(rules);
  }
  return found.size === 1 ? ([...found][0] as Rule[]) : [...new Set([...found].flat())];
}
