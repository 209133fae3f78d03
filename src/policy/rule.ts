import { posix } from "node:path";
import { KINDS, type Kind } from "../core/footprint.js";
import type { Level, PolicySource } from "../core/policy.js";
import type { Effect, Risk } from "../core/tool.js";
import { parseStars, type Wildcard } from "../footprint/wildcard.js";
import { type CommandPattern, parseCommandPattern } from "./command-pattern.js";
import type { Condition } from "./condition.js";
import { type HostPattern, parseHostPattern } from "./host-pattern.js";
import type { ApprovalTerms } from "./judged-call.js";
import { likeliest, Mistake } from "./mistake.js";
import { type PathRule, parsePathRules } from "./path-rule.js";

export interface Rule extends ApprovalTerms {
  level: Level;
  /** Such as `deny: Read(.env)`. */
  label: string;
  line?: number | undefined;
  reason?: string | undefined;
  tools?: Wildcard[] | undefined;
  effect?: Effect | undefined;
  risk?: Risk | undefined;
  when?: Condition | undefined;
  /** Absent in a rule about the whole call. */
  target?: Target | undefined;
}

/** The parts of a footprint that a rule is about. */
export type Target =
  | { kind: "Shell"; commands: CommandPattern[] }
  | { kind: "Read" | "Write"; paths: PathRule[]; except?: PathRule[] }
  | { kind: "Fetch"; host: HostPattern }
  | { kind: "Does"; does: Kind };

const RULE_KINDS = ["Shell", "Read", "Write", "Fetch", "Does"];
const ALIASES: Record<string, string> = { bash: "Shell", exec: "Shell", edit: "Write", webfetch: "Fetch" };

export function parseRuleText(text: string, level: Level, source: PolicySource): Pick<Rule, "tools" | "target"> {
  // Pasted from a page or a chat, these look right and match nothing.
  if (/[\u200b\u200e\u200f\u2060\u00ad\ufeff]|\s[–—]\w/.test(text))
    throw new Mistake(`"${text}" has a hidden character, or a long dash for a flag's. Type it again`);
  const open = text.indexOf("(");
  if (open < 0) return { tools: [parseToolName(text)] };
  const kind = text.slice(0, open).trim();
  if (!text.endsWith(")"))
    throw new Mistake(`"${text}" has no closing bracket. If the rule holds a comma, ": " or " #", put it in quotes`);
  const pattern = text.slice(open + 1, -1).trim();
  if (!RULE_KINDS.includes(kind)) {
    const meant = Object.hasOwn(ALIASES, kind.toLowerCase())
      ? ALIASES[kind.toLowerCase()]
      : likeliest(kind, RULE_KINDS);
    const hint = meant ? `Did you mean ${meant}(${pattern.replace(/^domain:/, "").replace(/:\*$/, " *")})?` : "";
    throw new Mistake(
      `"${kind}(…)" is not a kind of rule. ${hint || "Use Shell, Read, Write, Fetch or Does, or a tool's name with when"}`,
    );
  }
  if (kind === "Does") return { target: { kind, does: parseKind(pattern) } };
  if (pattern === "")
    throw new Mistake(
      `${kind}() is empty. To match everything, write ${kind}(${kind === "Read" || kind === "Write" ? "**" : "*"})`,
    );
  if (kind === "Fetch") return { target: { kind, host: parseHostPattern(pattern) } };
  if (kind === "Read" || kind === "Write")
    return { target: { kind, paths: parsePathRules(pattern, ruleRoot(source), kind === "Write", level !== "allow") } };
  // Claude Code spells a last `*` as `:*`. Read literally, such a stricter rule would silently stop nothing.
  const spellings = level !== "allow" && pattern.endsWith(":*") ? [pattern, `${pattern.slice(0, -2)} *`] : [pattern];
  return { target: { kind: "Shell", commands: spellings.map(parseCommandPattern) } };
}

function parseKind(text: string): Kind {
  const kind = KINDS.find((each) => each === text);
  if (kind) return kind;
  const meant = likeliest(text, [...KINDS]);
  const hint = meant ? `Did you mean Does(${meant})?` : `Write one rule for each of: ${KINDS.join(", ")}`;
  throw new Mistake(`"${text}" is not a kind of command. ${hint}`);
}

/** Where a policy's relative paths start. Without a file, that is only known for each run. */
export function ruleRoot({ file }: PolicySource): string {
  return file ? posix.dirname(file) : ".";
}

export function parseToolName(text: string): Wildcard {
  if (/^[./~]|^\*\.|\/\*\*/.test(text) && !text.includes("("))
    throw new Mistake(`"${text}" is a path, not a tool's name. Did you mean Read(${text}) or Write(${text})?`);
  // Unicode's classes take a millisecond to compile, which the hook would pay on every call.
  if (/^[\w.:/@*-]+$/.test(text) || /^[\p{L}\p{N}_.:/@*-]+$/u.test(text)) return parseStars(text);
  if (text.includes("(")) throw new Mistake(`"${text}" is not a tool's name. Did you mean rule: ${text}?`);
  if (text.endsWith(")"))
    throw new Mistake(`"${text}" has no opening bracket. If a comma split the rule, put it in quotes`);
  const hint = text.includes(",") ? "Make each name an item of the list" : `For a command, write Shell(${text})`;
  throw new Mistake(text === "" ? "a rule is empty. Remove it" : `"${text}" is not a tool's name. ${hint}`);
}
