// Options name tools by text. A misspelt name would leave a secret unmasked, or a sub-agent without its policy.
import type { JsonObject } from "../../core/json.js";
import { requireListedSecrets } from "../../gate/toolbox.js";
import { entryOf, type HoldOptions } from "./options.js";
import type { ForeignTool } from "./tools.js";

const warned = new Set<string>();

/** A warning and not an error, since one set of options may serve several agents. Each is given once. */
export function warnOfUnusedOption(option: "tools" | "agents" | "background", name: string, advice: string): void {
  const warning = `The option ${option} has "${name}", which is not a tool that Holdpoint holds here, so that entry is not applied. ${advice}`;
  if (!warned.has(warning)) process.emitWarning(warning.trim(), "HoldpointWarning");
  warned.add(warning);
}

/** How many characters differ, in one stretch. Case, punctuation and a namespace do not count. */
function distance(given: string, real: string): number {
  if (real.endsWith(`__${given}`) || real.endsWith(`.${given}`)) return 0;
  const [a = "", b = ""] = [given, real].map((name) => name.toLowerCase().replace(/[\W_]/g, ""));
  const shorter = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  const different = Math.max(a.length, b.length) - start - end;
  return different < start + end ? different : Infinity;
}

/**
 * Checks the options against tools that an agent has. Unless these are `complete`, an entry may be meant for a tool
 * that has not been seen, so only a near miss is reported. An entry of `agents` may always be a sub-agent's.
 */
export function checkNamedTools(options: HoldOptions, tools: ForeignTool[], { complete }: { complete: boolean }): void {
  for (const { name, schema } of tools) {
    requireListedSecrets(name, entryOf(options.tools, name)?.secrets ?? [], schema as JsonObject | undefined);
  }
  const names = tools.map(({ name }) => name);
  for (const option of ["tools", "agents"] as const) {
    const given = Object.keys(options[option] ?? {});
    const unused = given.filter((name) => !names.includes(name));
    const certain = complete && (option === "tools" || unused.length === given.length);
    for (const name of unused) {
      const near = names.filter((real) => !given.includes(real) && distance(name, real) <= 2);
      const [meant] = near.sort((a, b) => distance(name, a) - distance(name, b));
      if (meant || certain) warnOfUnusedOption(option, name, meant ? `Did you mean "${meant}"?` : "");
    }
  }
}
