import { describeError, HoldpointError } from "../core/errors.js";
import { isJsonObject, type Json, ownValue } from "../core/json.js";
import type { Mode } from "../core/policy.js";
import { clip, visible } from "../core/visible.js";
import { withoutComments } from "./document.js";
import { type Carried, type ClaudeList, carryRule } from "./import-claude-rule.js";

interface Imported {
  /** A policy file. */
  text: string;
  /** One line for each setting that was not carried over as it is. */
  notes: string[];
}

const LISTS: ClaudeList[] = ["allow", "ask", "deny"];
const MODES = new Map<Json, Mode>([
  ["default", "standard"],
  ["manual", "standard"],
  ["acceptEdits", "edit"],
  ["plan", "plan"],
]);

/** A policy from the `permissions` of a Claude Code settings file. It allows no more, and stops no less, unless a note says so. */
export async function importClaudeSettings(file: string, json: string, project: string): Promise<Imported> {
  const yaml = await import("yaml");
  const permissions = permissionsOf(file, json, yaml);
  const notes: string[] = [];
  const note = (what: string, value: Json, outcome: string): void => {
    notes.push(
      visible(`${what} ${clip(typeof value === "string" ? value : JSON.stringify(value), 160)}: ${clip(outcome, 300)}`),
    );
  };

  const wanted = ownValue(permissions, "defaultMode") ?? "default";
  if (!MODES.has(wanted)) {
    const mend = wanted === "bypassPermissions" ? ". To allow all that no rule stops, write mode: open" : "";
    note("defaultMode", wanted, `became standard${mend}`);
  }
  const lists = { allow: new Map(), ask: new Map(), deny: new Map() } satisfies Record<
    ClaudeList,
    Map<string, Carried["rules"][number]>
  >;
  for (const [key, value] of Object.entries(permissions)) {
    const list = LISTS.find((name) => name === key);
    for (const entry of key === "defaultMode" ? [] : [value ?? []].flat()) {
      if (!list || typeof entry !== "string" || entry.trim() === "") {
        note(key, entry, `left out: ${list ? "it is not a rule" : "a policy has no such setting"}`);
        continue;
      }
      const carried = carryRule(entry, list, project);
      if (carried.note) note(key, entry, carried.note);
      for (const rule of carried.rules) lists[carried.list].set(JSON.stringify(rule), rule);
    }
  }

  const filled = LISTS.filter((list) => lists[list].size > 0).map((list) => [list, [...lists[list].values()]]);
  const document = new yaml.Document(
    { mode: MODES.get(wanted) ?? "standard", ...Object.fromEntries(filled) },
    { aliasDuplicateObjects: false },
  );
  yaml.visit(document, {
    Map(key, map) {
      map.flow = typeof key === "number";
    },
  });
  const heading = [
    "Made from Claude Code's settings.",
    ...(notes.length > 0 ? ["", "Not carried over as written:", ...notes] : []),
  ];
  return {
    text: `${heading.map((line) => `# ${line}`.trim()).join("\n")}\n\n${document.toString({ lineWidth: 0 })}`,
    notes,
  };
}

function permissionsOf(file: string, json: string, yaml: typeof import("yaml")): Record<string, Json> {
  const refuse = (cause: string): never => {
    throw new HoldpointError("invalid_input", `${file}: ${cause}.`);
  };
  let settings: Json;
  try {
    // Read as YAML, which JSON is too: it takes trailing commas, and refuses a repeated "deny" that would hide the first.
    settings = yaml.parse(withoutComments(json.replace(/\r\n?/g, "\n")), { logLevel: "error" });
  } catch (error) {
    return refuse(`it is not JSON: ${describeError(error).split(/:?\n/)[0]}`);
  }
  const permissions = ownValue(settings, "permissions");
  return isJsonObject(permissions)
    ? permissions
    : refuse('it has no "permissions". Give a settings file, such as .claude/settings.json');
}
