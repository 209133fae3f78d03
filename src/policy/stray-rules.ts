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

/** A warning for each rule, budget or source that names tools, and none of these. */
export function strayRules(policy: Policy, tools: string[]): string[] {
  const rules: Rule[] = [
    ...policy.rules.all,
    ...policy.budgets.map(({ rule }) => rule),
    ...Object.values(policy.sources ?? {}).flat(),
  ];
  return rules.flatMap(({ tools: patterns, label, line }) => {
    if (!patterns || patterns.some((pattern) => tools.some((tool) => matchesWildcard(pattern, tool)))) return [];
    const names = patterns.map(textOf);
    if (names.some(isHostTool)) return [];
    const meant = names.map((name) => likeliest(name, tools)).find(Boolean);
    const place = `${policy.source.file ?? "policy"}${line === undefined ? "" : `:${line}`}`;
    return `${place}: "${label}" names none of this gate's tools.${meant ? ` Did you mean "${meant}"?` : ""}`;
  });
}
