import { isJsonObject } from "../../core/json.js";
import type { ApprovalRequest } from "../../core/request.js";
import { checkTool, type Tool } from "../../gate/define-tool.js";
import { type ChildOptions, checkChildOptions } from "../../gate/run-context.js";
import { type Check, checkOptions, is, refuseOption } from "../../schema/options.js";

/** What a framework's tool cannot say about itself. */
export type ToolTraits = Omit<Tool, "name" | "description" | "input" | "run">;

export interface HoldOptions {
  /**
   * By tool name. A tool without an entry is `irreversible`, of `medium` risk. An entry that names no tool raises a
   * `HoldpointWarning`, and a secret that the tool's schema lacks is refused.
   */
  tools?: Record<string, ToolTraits>;
  /** Sub-agents, by the name of the tool that starts each, with the options of its child run. */
  agents?: Record<string, Omit<ChildOptions, "id">>;
  /** How long to wait for a person before pausing. Default: no limit. */
  waitMs?: number;
  /** Names the user's turn, such as by the id of their message. A repeat of it replays its calls, and runs none twice. */
  key?: string;
  /** Called each time the agent pauses, with the request that it waits for. What it throws ends the agent's turn. */
  onPause?: (request: ApprovalRequest) => unknown;
}

/** The options that the shared code reads. Only the AI SDK's adapter offers `background`. */
export interface AdapterOptions extends HoldOptions {
  background?: readonly string[];
}

const CHECKS = { tools: is.object, agents: is.object, waitMs: is.duration, key: is.name, onPause: is.function };

/** Checks everything now, since a misspelt `secrets` or `policy` would otherwise fail open until it was used. */
export function checkHoldOptions(subject: string, options: HoldOptions, more: Record<string, Check> = {}): void {
  checkOptions(subject, options, { ...CHECKS, ...more });
  for (const [name, traits] of Object.entries(options.tools ?? {})) {
    if (traits !== undefined && !isJsonObject(traits)) refuseOption([subject, "tools", name], "must be an object");
    checkTool({ ...(traits as ToolTraits), name, run: () => {} });
  }
  for (const child of Object.values(options.agents ?? {})) checkChildOptions(child);
}

/** Names come from a model, so one such as `constructor` must find nothing. */
export function entryOf<Value>(table: Record<string, Value> | undefined, name: string): Value | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}
