// A rule with a misspelt tool matches nothing, and so lets through what it was written to stop.
import { bindingFor } from "../footprint/bindings.js";
import { matchesWildcard, type Wildcard } from "../footprint/wildcard.js";
import { likeliest } from "./mistake.js";
import type { Policy } from "./policy.js";
import type { Rule } from "./rule.js";

function textOf(pattern: Wildcard): string {
  return pattern.map((token) => (typeof token === "string" ? token : "*")).join("");
}

/** The same file may serve a coding agent's hook and the MCP proxy, whose tools no gate of the library has. */
function isHostTool(name: string): boolean {
  return /^(mcp_|MCP:)/.test(name) || bindingFor(name, {}) !== undefined;
}

/** The rules, budgets and sources that name tools, and none of these. */
function unmatchedRules(policy: Policy, tools: string[]): { names: string[]; where: string }[] {
  const rules: Rule[] = [
    ...policy.rules.all,
    ...policy.budgets.map(({ rule }) => rule),
    ...Object.values(policy.sources ?? {}).flat(),
  ];
  return rules.flatMap(({ tools: patterns, label, line }) => {
    if (!patterns || patterns.some((pattern) => tools.some((tool) => matchesWildcard(pattern, tool)))) return [];
    const place = `${policy.source.file ?? "policy"}${line === undefined ? "" : `:${line}`}`;
    return { names: patterns.map(textOf), where: `${place}: "${label}"` };
  });
}

function hint(names: string[], tools: string[], prefix = ""): string {
  const meant = names.map((name) => likeliest(name, tools)).find(Boolean);
  return meant ? ` Did you mean "${prefix}${meant}"?` : "";
}

/** Warnings for a gate that has these tools. */
export function strayRules(policy: Policy, tools: string[]): string[] {
  return unmatchedRules(policy, tools)
    .filter(({ names }) => !names.some(isHostTool))
    .map(({ names, where }) => `${where} names none of this gate's tools.${hint(names, tools)}`);
}

/** Warnings for an MCP proxy: of rules that have its server's prefix, or that name one of its tools without it. */
export function strayMcpRules(policy: Policy, server: string, tools: string[]): string[] {
  const prefix = `mcp__${server}__`;
  const fullNames = tools.map((tool) => prefix + tool);
  return unmatchedRules(policy, fullNames).flatMap(({ names, where }) => {
    const own = names.flatMap((name) => {
      if (name.startsWith(prefix)) return name.slice(prefix.length);
      return tools.includes(name) && !isHostTool(name) ? name : [];
    });
    return own.length > 0 ? `${where} names none of this server's tools.${hint(own, tools, prefix)}` : [];
  });
}
