import { posix } from "node:path";
import { type Binding, KINDS, type WatchedPath } from "../core/footprint.js";
import { isJsonObject } from "../core/json.js";
import { MCP_SERVER_NAME } from "../core/names.js";
import { LEVELS, MODES, type PolicySource } from "../core/policy.js";
import { escapeGlob } from "../footprint/wildcard.js";
import { type CommandPattern, parseCommandPattern } from "./command-pattern.js";
import { type Compile, conditionCompiler, usesOfThread } from "./condition.js";
import { type Document, readDocument } from "./document.js";
import { choiceOf, entriesOf, type Field, fieldsOf, itemsOf, lineOf, refuse, textOf, within } from "./field.js";
import type { OwnCommands } from "./kinds.js";
import { inEveryHost } from "./mcp-names.js";
import { parseBudgets } from "./parse-budget.js";
import { parseRule } from "./parse-rule.js";
import { parseTest } from "./parse-test.js";
import type { Policy } from "./policy.js";
import type { Rule } from "./rule.js";
import { indexRules } from "./rule-index.js";
import { requirePassingTests } from "./run-tests.js";
import { parseSources, sourceItems } from "./sources.js";
import { isFolderPath } from "./workspace.js";

export const BUILT_IN_POLICY: PolicySource = { text: '{"mode":"standard"}' };

export const POLICY_KEYS = [
  "mode",
  "modes",
  "workspace",
  "kinds",
  ...LEVELS,
  "budgets",
  "sources",
  "tools",
  "trustHints",
  "reviewer",
  "tests",
  "$schema",
] as const;
export const BINDING_KEYS = ["shell", "cwd", "read", "write", "fetch"] as const;

/** Refuses a policy whole, at its first fault. It also runs those of its tests that do not turn on the disk. */
export async function parsePolicy(source: PolicySource): Promise<Policy> {
  const policy = await compilePolicy(source);
  await requirePassingTests(policy);
  return policy;
}

/** The same, for a policy that a run brings. It may rely on the sources of those above it. */
export async function parseLayer(source: PolicySource): Promise<Policy> {
  const policy = await compileDocument(source, await readDocument(source), { isLayer: true });
  await requirePassingTests(policy);
  return policy;
}

/** The same, without running the tests. */
export async function compilePolicy(source: PolicySource): Promise<Policy> {
  return compileDocument(source, await readDocument(source));
}

interface CompileOptions {
  /** With these two, the hook's cache spares the work that an earlier process did. */
  compile?: Compile;
  parse?: typeof parseRule;
  isLayer?: boolean;
}

export async function compileDocument(
  source: PolicySource,
  document: Document,
  { compile: given, parse = parseRule, isLayer }: CompileOptions = {},
): Promise<Policy> {
  const fields = fieldsOf({ source, document, path: [], value: document.value }, POLICY_KEYS);
  const items = LEVELS.flatMap((level) => itemsOf(fields[level]).map((field) => ({ level, field })));
  const labels = sourceItems(fields.sources);
  const selectors = [...items.map(({ field }) => field), ...itemsOf(fields.budgets), ...Object.values(labels).flat()];
  const formulas = selectors.flatMap(formulasOf);
  const compile = given ?? (formulas.length > 0 ? await conditionCompiler() : undefined);
  const rules = items.flatMap(({ field, level }) => inEveryHost(parse(field, level, compile)));
  const uses = formulas.map((field) => ({ field, ...usesOfThread(String(field.value)) }));
  const neverTrue = !isLayer && labels.untrusted.length === 0 && uses.find(({ untrusted }) => untrusted);
  if (neverTrue)
    refuse(
      neverTrue.field,
      "thread.untrusted would never be true. Name what is, as in sources: { untrusted: [read_inbox] }",
    );
  const remembers = Object.values(labels).flat().length > 0 || uses.some((use) => use.untrusted || use.vouched);
  return {
    source,
    mode: fields.mode ? choiceOf(fields.mode, MODES) : "standard",
    modeLine: fields.mode && lineOf(fields.mode),
    modes: itemsOf(fields.modes).map((field) => choiceOf(field, MODES)),
    workspace: itemsOf(fields.workspace).map(parseFolder),
    kinds: parseKinds(fields.kinds),
    rules: indexRules(rules),
    budgets: parseBudgets(fields.budgets, compile),
    sources: remembers ? parseSources(labels, compile) : undefined,
    bindings: Object.fromEntries(
      (fields.tools ? entriesOf(fields.tools) : []).map(([tool, field]) => [tool, parseBinding(tool, field)]),
    ),
    watched: watchedBy(rules, source),
    trustHints: itemsOf(fields.trustHints).map(parseServerName),
    tests: itemsOf(fields.tests).map(parseTest),
    reviewer:
      fields.reviewer && fields.reviewer.value !== null
        ? (await import("./parse-reviewer.js")).parseReviewer(fields.reviewer)
        : undefined,
  };
}

function formulasOf(selector: Field): Field[] {
  const entries = isJsonObject(selector.value) ? entriesOf(selector) : [];
  return entries.flatMap(([key, field]) => (["when", "sum", "by"].includes(key) ? field : []));
}

function parseBinding(tool: string, field: Field): Binding {
  if (tool.includes("*")) refuse(field, `"${tool}" is a glob, and tools takes exact names. List each tool`);
  if (field.value === "none") return {};
  const { shell, ...lists } = fieldsOf(field, BINDING_KEYS);
  const named = Object.entries(lists).map(([key, list]) => [key, itemsOf(list).map(textOf)] as const);
  if (!shell && !named.some(([key, names]) => key !== "cwd" && names.length > 0))
    refuse(field, `"${tool}" binds no argument. Say which is its shell, read, write or fetch, or write none`);
  return { ...(shell && { shell: textOf(shell) }), ...Object.fromEntries(named) };
}

function parseKinds(field: Field | undefined): OwnCommands {
  const parse = (item: Field): CommandPattern => {
    const text = textOf(item)
      .replace(/^Shell\((.*)\)$/s, "$1")
      .trim();
    if (text === "") refuse(item, "a command is empty. Remove it");
    return within(item, () => parseCommandPattern(text));
  };
  const lists = field && field.value !== null ? Object.entries(fieldsOf(field, KINDS)) : [];
  return Object.fromEntries(lists.map(([kind, list]) => [kind, itemsOf(list).map(parse)]));
}

function parseFolder(field: Field): string {
  const folder = textOf(field);
  if (!isFolderPath(folder))
    refuse(field, `"${folder}" is not a folder's path. Write it as in ../lib, ~/notes or /srv/data`);
  return folder;
}

function parseServerName(field: Field): string {
  const name = textOf(field);
  if (!MCP_SERVER_NAME.test(name)) refuse(field, `"${name}" is not an MCP server's name. Write the N of mcp__N__tool`);
  return name;
}

function watchedBy(rules: Rule[], { file, target: linked }: PolicySource): WatchedPath[] {
  const named = rules.flatMap(({ level, target }) =>
    target && "paths" in target ? (level === "allow" ? (target.except ?? []) : target.paths) : [],
  );
  const own = [file ?? [], linked ?? []].flat();
  return [
    ...named.map(({ root, glob, writeOnly }) => ({ root, glob, writeOnly })),
    ...own.map((path) => ({ root: posix.dirname(path), glob: escapeGlob(posix.basename(path)), writeOnly: true })),
  ];
}
