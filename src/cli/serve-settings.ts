// A server's settings and policy: from the files that flags name, or as text from the environment.
import { HoldpointError } from "../core/errors.js";
import { readDocument } from "../policy/document.js";
import { parsePolicy } from "../policy/parse-policy.js";
import type { PolicyDocument } from "../policy/policy.js";
import { readSettings, readSettingsFile } from "../wiring/settings-file.js";
import type { HandlerOptions } from "../wiring/wire-handler.js";

const SETTINGS = "HOLDPOINT_SERVE_SETTINGS";
const RULES = "HOLDPOINT_SERVE_RULES";

/** An empty one is refused, since a value that failed to arrive would leave the server without its deny rules. */
function textIn(variable: string, file: string | undefined): string | undefined {
  const text = process.env[variable];
  if (text?.trim() === "") throw new HoldpointError("invalid_input", `${variable} is empty. Fill it in or unset it.`);
  if (text === undefined || file === undefined) return text;
  throw new HoldpointError("invalid_input", `${variable} is set, and so is the file ${file}. Give only one of them.`);
}

async function policyOf(text: string): Promise<PolicyDocument> {
  const source = { file: RULES, text };
  // Parsed here so that an error names the variable and the line.
  await parsePolicy(source);
  return ((await readDocument(source)).value ?? {}) as PolicyDocument;
}

export async function serveSettings({ config, policy }: { config?: string; policy?: string }): Promise<HandlerOptions> {
  const [text, rules] = [textIn(SETTINGS, config), textIn(RULES, policy)];
  let settings: HandlerOptions = {};
  if (config !== undefined) settings = await readSettingsFile(config);
  if (text !== undefined) settings = await readSettings(SETTINGS, () => text, process.cwd());
  return { ...settings, policy: rules === undefined ? (policy ?? settings.policy) : await policyOf(rules) };
}
