import { describeError, HoldpointError } from "../core/errors.js";
import { isJsonObject, type Json, ownValue } from "../core/json.js";
import type { Mode } from "../core/policy.js";
import { clip, visible } from "../text/visible.js";
import { withoutComments } from "./document.js";
import { type ClaudeList, type ImportedRule, importRule } from "./import-claude-rule.js";
import { isFolderPath } from "./workspace.js";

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

/** Each is known by its file's name, or by a key that only it has. Asked only of a file that has no `permissions`. */
const OTHER_HOSTS: [host: string, path: RegExp, text: RegExp][] = [
  ["OpenCode", /(^|\/)\.?opencode(\/|\.jsonc?$)/, /opencode\.ai|"permission"\s*:/],
  [
    "Gemini CLI",
    /(^|\/)\.gemini\//,
    /^\s*\[\[rule\]\]|run_shell_command|ShellTool|"(coreTools|excludeTools|autoAccept|selectedAuthType|selectedType)"|"(tools|general)"\s*:\s*\{/m,
  ],
  [
    "Codex",
    /(^|\/)(\.codex\/|config\.toml$)|\.rules$/,
    /^\s*(prefix_rule\s*\(|(approval_policy|sandbox_mode|model|model_provider)\s*=|\[(projects|mcp_servers|profiles)\.)/m,
  ],
];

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

  const given = ownValue(permissions, "defaultMode") ?? "default";
  const wanted = typeof given === "string" ? given.trim() : given;
  if (!MODES.has(wanted)) {
    const hint = wanted === "bypassPermissions" ? ". To allow all that no rule stops, write mode: open" : "";
    note("defaultMode", wanted, `became standard${hint}`);
  }
  const lists = { allow: new Map(), ask: new Map(), deny: new Map() } satisfies Record<
    ClaudeList,
    Map<string, ImportedRule["rules"][number]>
  >;
  const workspace = new Set<string>();
  for (const [key, value] of Object.entries(permissions)) {
    const list = LISTS.find((name) => name === key);
    for (const entry of key === "defaultMode" ? [] : [value ?? []].flat()) {
      if (key === "additionalDirectories") {
        const folder = typeof entry === "string" ? entry.trim().replace(/^\/\//, "/") : "";
        if (isFolderPath(folder)) workspace.add(folder);
        else note(key, entry, "left out: it is not a folder's path, such as ../lib, ~/notes or /srv/data");
        continue;
      }
      if (!list || typeof entry !== "string" || entry.trim() === "") {
        note(key, entry, `left out: ${list ? "it is not a rule" : "a policy has no such setting"}`);
        continue;
      }
      const imported = importRule(entry, list, project);
      if (imported.note) note(key, entry, imported.note);
      for (const rule of imported.rules) lists[imported.list].set(JSON.stringify(rule), rule);
    }
  }

  const filled = LISTS.filter((list) => lists[list].size > 0).map((list) => [list, [...lists[list].values()]]);
  const document = new yaml.Document(
    {
      mode: MODES.get(wanted) ?? "standard",
      ...(workspace.size > 0 && { workspace: [...workspace] }),
      ...Object.fromEntries(filled),
    },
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
  const unsupported = (): void => {
    const [host] = OTHER_HOSTS.find(([, path, text]) => path.test(file) || text.test(json)) ?? [];
    if (host) refuse(`it looks like ${host}'s settings, which are not supported. Only Claude Code's can be imported`);
  };
  if (json.trim() === "") refuse("it is empty");
  let settings: Json;
  try {
    // Read as YAML, which JSON is too: it takes trailing commas, and refuses a repeated "deny" that would hide the first.
    settings = yaml.parse(withoutComments(json.replace(/\r\n?/g, "\n")), { logLevel: "error" });
  } catch (error) {
    unsupported();
    if (/^```/m.test(json)) refuse("it is in a Markdown code fence. Remove the ``` lines");
    return refuse(`it is not JSON: ${describeError(error).split(/:?\n/)[0]}`);
  }
  const permissions = ownValue(settings, "permissions");
  if (isJsonObject(permissions)) return permissions;
  unsupported();
  return refuse('it has no "permissions". Give a settings file, such as .claude/settings.json');
}
