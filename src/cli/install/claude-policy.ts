import { parse, stringify } from "yaml";
import { isJsonObject, type JsonObject, listAt, ownValue } from "../../core/json.js";
import { importClaudeSettings } from "../../policy/import-claude.js";
import { readSettings } from "./settings-file.js";
import { projectSettings, userFolder, userSettings } from "./settings-places.js";

const LISTS = ["workspace", "allow", "ask", "deny"];

/** One policy from the user's and the project's Claude Code settings. Undefined if they have no rules. */
export async function policyFromClaude(project: string): Promise<string | undefined> {
  const own = userSettings("claude-code");
  // The later a file, the more it outranks in Claude Code.
  const all = [own, ...projectSettings("claude-code", project).toReversed()].map(readSettings);
  const withRules = all.filter(({ value }) => isJsonObject(value.permissions));
  if (!withRules.some(({ value }) => LISTS.some((list) => listAt(value.permissions, list).length > 0)))
    return undefined;

  const merged: JsonObject = { mode: "standard" };
  const heading = ["Made from Claude Code's settings."];
  for (const { file, text, value } of withRules) {
    const imported = await importClaudeSettings(file, text, file === own ? userFolder("claude-code") : ".");
    const policy: JsonObject = parse(imported.text);
    if (ownValue(value.permissions, "defaultMode")) merged.mode = policy.mode ?? "standard";
    for (const list of LISTS.filter((each) => policy[each])) {
      const rules = [...listAt(merged, list), ...listAt(policy, list)];
      merged[list] = [...new Map(rules.map((rule) => [JSON.stringify(rule), rule])).values()];
    }
    heading.push(...imported.notes.map((note) => `Not carried over as written: ${note}`));
  }
  return `${heading.map((line) => `# ${line}\n`).join("")}\n${stringify(merged, { lineWidth: 0 })}`;
}
