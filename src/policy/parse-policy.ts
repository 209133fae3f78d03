import { describeError, HoldpointError } from "../core/errors.js";
import { LEVELS, MODES, type PolicySource } from "../core/policy.js";
import type { Policy, PolicyDocument } from "./policy.js";

export const BUILT_IN_POLICY: PolicySource = { text: '{"mode":"standard"}' };

export async function parsePolicy(source: PolicySource): Promise<Policy> {
  try {
    const document: PolicyDocument = (await import("yaml")).parse(source.text) ?? {};
    const { mode = "standard", modes, allow, ask, require, deny, ...rest } = document;
    if (!MODES.includes(mode)) throw new Error(`"${mode}" is not a mode`);
    if (Object.keys(rest).length > 0) throw new Error(`"${Object.keys(rest)[0]}" is not supported`);
    const rules = LEVELS.flatMap((level) =>
      [document[level] ?? []].flat().map((rule) => ({ ...(typeof rule === "string" ? { tool: rule } : rule), level })),
    );
    if (rules.some((rule) => rule.when || rule.rule || !/^[\w-]*\*?$/.test(rule.tool ?? "")))
      throw new Error("only rules by tool name, effect and risk are supported");
    return { source, bindings: {}, mode, modes: [modes ?? []].flat(), rules };
  } catch (error) {
    throw new HoldpointError("invalid_policy", `${source.file ?? "policy"}: ${describeError(error)}`);
  }
}
