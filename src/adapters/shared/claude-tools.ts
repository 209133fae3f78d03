// What the hook and the SDK's adapter both know of Claude Code's own tools.
import { type Json, listAt, ownValue } from "../../core/json.js";

/** They only keep its lists and start its sub-agents, whose calls are judged one by one. */
const BOOKKEEPING: ReadonlySet<string> = new Set([
  "Agent",
  "Task",
  "TodoWrite",
  "TaskCreate",
  "TaskGet",
  "TaskList",
  "TaskUpdate",
  "TaskOutput",
  "BashOutput",
  "ToolSearch",
  "TaskStop",
  "ListAgents",
  "ReportFindings",
  "CronList",
  "ListMcpResourcesTool",
  "StructuredOutput",
]);

/** A remote sub-agent runs on another machine, where no hook of ours sees its calls. */
export function isClaudeBookkeeping(tool: string, args: unknown): boolean {
  return BOOKKEEPING.has(tool) && ownValue(args as Json, "isolation") !== "remote";
}

/** They put a question to the user, which an "allow" from a hook would skip. */
export const CLAUDE_DIALOGS: ReadonlySet<string> = new Set(["AskUserQuestion", "EnterPlanMode", "ExitPlanMode"]);

/** Claude Code has a question of its own about the call, which an "allow" would skip and a rule of ours must not. */
export function claudeAsksItself(args: unknown, permissionMode: unknown): boolean {
  const widensNetwork = listAt(args as Json, "allowed_domains").length > 0;
  return Boolean(ownValue(args as Json, "dangerouslyDisableSandbox")) || widensNetwork || permissionMode === "plan";
}
