// Loading YAML and CEL takes longer than judging a call. So a policy file that this build has accepted once is kept
// as plain data, with its rules parsed, and CEL is loaded only for a condition that applies.
// Any change to the text is checked whole.

import type { PolicySource } from "../../core/policy.js";
import { type Cel, type Compile, compilerOf, type Formula } from "../../policy/condition.js";
import { type Document, readDocument } from "../../policy/document.js";
import { compileDocument, parsePolicy } from "../../policy/parse-policy.js";
import { parseRule } from "../../policy/parse-rule.js";
import type { Policy } from "../../policy/policy.js";
import type { Rule } from "../../policy/rule.js";
import { requirePassingTests } from "../../policy/run-tests.js";
import { readFinished } from "../../wiring/policy-file.js";
import { type CacheFile, cacheFile, sha256 } from "./cache-file.js";

interface CachedPolicy {
  value: unknown;
  /** By path. */
  lines: Record<string, number | undefined>;
  /** By path. A rule with a condition is left out, since that is code. */
  rules: Record<string, Rule>;
}

function compilingNow(build: Build): Compile {
  let compile: Compile | undefined;
  return (text) => {
    compile ??= compilerOf(build.require("./cel.cjs") as Cel);
    return compile(text);
  };
}

function compilingOnUse(build: Build): Compile {
  const compile = compilingNow(build);
  return (text) => {
    let formula: Formula | undefined;
    return (call) => {
      formula ??= compile(text);
      return formula(call);
    };
  };
}

/** YAML also has dates, sets, `.inf` and `-0`, which would come back as something else. */
function survivesJson(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== "object" || value === null) return typeof value !== "function" && typeof value !== "bigint";
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && Object.values(value).every(survivesJson);
}

/** Gives what `parsePolicy` gives. */
export async function parseWithCache(build: Build, given: PolicySource): Promise<Policy> {
  if (given.file === undefined) return parsePolicy(given);
  const name = sha256(given.file).toString("hex", 0, 8);
  const cacheOf = (source: PolicySource): CacheFile =>
    cacheFile(`policy-${name}`, sha256(build.digest, JSON.stringify(source)));
  const kept = cacheOf(given).read();
  if (kept) {
    const { value, lines, rules }: CachedPolicy = JSON.parse(kept.toString());
    const lineOf: Document["lineOf"] = (path) => lines[path.join("\n")];
    const parse: typeof parseRule = (field, ...rest) => rules[field.path.join("\n")] ?? parseRule(field, ...rest);
    return compileDocument(given, { value, lineOf }, { compile: compilingOnUse(build), parse });
  }

  // Each call is a new process, so only this tells a half-written file from a short policy.
  const lastText = cacheFile(`last-text-${name}`, sha256(given.file));
  const source = await readFinished(given.file, lastText.read()?.toString());
  const read = await readDocument(source);
  const cached: CachedPolicy = { value: read.value, lines: {}, rules: {} };
  const lineOf: Document["lineOf"] = (path) => {
    cached.lines[path.join("\n")] = read.lineOf(path);
    return cached.lines[path.join("\n")];
  };
  const parse: typeof parseRule = (field, ...rest) => {
    const rule = parseRule(field, ...rest);
    if (survivesJson(rule)) cached.rules[field.path.join("\n")] = rule;
    return rule;
  };
  const policy = await compileDocument(source, { value: read.value, lineOf }, { compile: compilingNow(build), parse });
  await requirePassingTests(policy);
  lastText.write(Buffer.from(source.text));
  if (survivesJson(read.value)) cacheOf(source).write(Buffer.from(JSON.stringify(cached)));
  return policy;
}

/** The build that is running. */
export interface Build {
  /** Of the hook's own bundle. */
  digest: Buffer;
  /** Loads a bundle beside it, or a package. */
  require(id: string): unknown;
}
