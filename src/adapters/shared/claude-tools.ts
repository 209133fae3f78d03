// Claude Code's own tools that touch nothing outside the conversation.

/** They keep its lists and start its sub-agents, whose calls are judged one by one. */
export const CLAUDE_BOOKKEEPING: ReadonlySet<string> = new Set([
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
]);

/** They put a question to the user, which an "allow" from a hook would skip. */
export const CLAUDE_DIALOGS: ReadonlySet<string> = new Set(["AskUserQuestion", "EnterPlanMode", "ExitPlanMode"]);
