// Stand-ins for the coding agents, which cannot run here. Each writes its input, and reads a hook's answer, as its
// maker's docs or source say. Like the real ones, each lets the call go on unless it is plainly denied.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { newCli } from "../support/cli.js";

const preToolUse = (answer, input) => {
  const { hookEventName, permissionDecision, permissionDecisionReason, updatedInput, additionalContext, ...unknown } =
    answer?.hookSpecificOutput ?? { hookEventName: "PreToolUse" };
  expect({ hookEventName, unknown }).toEqual({ hookEventName: "PreToolUse", unknown: {} });
  if (permissionDecision === "deny" && permissionDecisionReason) return { told: permissionDecisionReason };
  return { input: (permissionDecision === "allow" && updatedInput) || input, told: additionalContext };
};

const HOSTS = {
  "claude-code": {
    shell: "Bash",
    bookkeeping: "TodoWrite",
    common: (cwd, session) => ({ session_id: session, transcript_path: "/t.jsonl", cwd, permission_mode: "default" }),
    before: (id) => ({ hook_event_name: "PreToolUse", tool_use_id: id }),
    succeeded: (id, stdout) => ({ hook_event_name: "PostToolUse", tool_use_id: id, tool_response: { stdout } }),
    failed: (id, error) => ({ hook_event_name: "PostToolUseFailure", tool_use_id: id, error, is_interrupt: false }),
    read: preToolUse,
    readAfter: (answer) => answer?.hookSpecificOutput.additionalContext,
  },
  codex: {
    shell: "Bash",
    bookkeeping: "update_plan",
    common: (cwd, session) => ({ session_id: session, turn_id: "1", transcript_path: null, cwd, model: "m" }),
    before: (id) => ({ hook_event_name: "PreToolUse", tool_use_id: id }),
    succeeded: (id, stdout) => ({ hook_event_name: "PostToolUse", tool_use_id: id, tool_response: stdout }),
    failed: (id, text) => ({
      hook_event_name: "PostToolUse",
      tool_use_id: id,
      tool_response: { isError: true, content: [{ type: "text", text }] },
    }),
    read(answer, input) {
      const output = answer?.hookSpecificOutput;
      if (output?.permissionDecision === "allow") expect(output.updatedInput).toBeDefined();
      return preToolUse(answer, input);
    },
    readAfter: (answer) => answer?.hookSpecificOutput.additionalContext,
  },
  gemini: {
    shell: "run_shell_command",
    bookkeeping: "write_todos",
    common: (cwd, session) => ({ session_id: session, transcript_path: "", cwd, timestamp: new Date().toISOString() }),
    before: () => ({ hook_event_name: "BeforeTool" }),
    succeeded: (_, llmContent) => ({ hook_event_name: "AfterTool", tool_response: { llmContent, returnDisplay: "" } }),
    failed: (_, message) => ({ hook_event_name: "AfterTool", tool_response: { llmContent: "", error: { message } } }),
    read: (answer, input) =>
      answer?.decision === "deny"
        ? { told: answer.reason }
        : { input: { ...input, ...answer?.hookSpecificOutput?.tool_input } },
    readAfter(answer) {
      expect(answer?.decision).toBeUndefined();
      return answer?.hookSpecificOutput?.additionalContext;
    },
  },
  cursor: {
    shell: "Shell",
    bookkeeping: "Task",
    common: (cwd, session) => ({ conversation_id: session, cursor_version: "3.1", workspace_roots: [cwd], cwd: "" }),
    before: (id) => ({ hook_event_name: "preToolUse", tool_use_id: id }),
    succeeded: (id, stdout) => ({
      hook_event_name: "postToolUse",
      tool_use_id: id,
      tool_output: JSON.stringify({ exitCode: 0, stdout }),
    }),
    failed: (id, error_message) => ({
      hook_event_name: "postToolUseFailure",
      tool_use_id: id,
      error_message,
      failure_type: "error",
    }),
    read(answer, input) {
      expect(answer.permission).toMatch(/^(allow|deny)$/);
      return answer.permission === "deny" ? { told: answer.agent_message } : { input: answer.updated_input ?? input };
    },
    readAfter: (answer) => answer.additional_context,
  },
};

export const HOST_NAMES = Object.keys(HOSTS);

/** A scratch HOME, whatever the variables of whoever runs the tests say. */
function scratchHome(folder) {
  const HOME = join(folder, "user");
  mkdirSync(HOME, { recursive: true });
  return {
    HOME,
    USERPROFILE: HOME,
    CLAUDE_CONFIG_DIR: "",
    CLAUDE_PROJECT_DIR: "",
    CODEX_HOME: "",
    GEMINI_CLI_HOME: "",
  };
}

export async function newHost(name, { policy = undefined } = {}) {
  const cli = await newCli();
  const host = HOSTS[name];
  const env = scratchHome(cli.folder);
  if (policy) writeFileSync(join(cli.cwd, "holdpoint.yaml"), policy);
  let calls = 0;

  const payload = (fields, session = "session-1") => JSON.stringify({ ...host.common(cli.cwd, session), ...fields });
  // Not in the project: Cursor runs a user's hooks in ~/.cursor.
  const spawn = (input, flags = [], options = {}) =>
    cli.spawn(["hook", name, ...flags], { input, cwd: env.HOME, ...options, env: { ...env, ...options.env } });
  const answerIn = ({ stdout }) => (stdout.trim() ? JSON.parse(stdout) : undefined);
  const verdictIn = (ended, input = {}) => {
    if (ended.code === 2 && ended.stderr.trim()) return { told: ended.stderr };
    return ended.code === 0 ? { ...host.read(answerIn(ended), input), answer: answerIn(ended) } : { input };
  };
  const before = (tool, input, id = `call-${++calls}`, fields = {}) =>
    payload({ ...host.before(id), tool_name: tool, tool_input: input, ...fields });

  /** `input` is what would run, and is absent if the call was denied. `told` is what the model hears. */
  const ask = async (tool, input, { flags = [], id = undefined, fields = {}, ...options } = {}) =>
    verdictIn(await spawn(before(tool, input, id, fields), flags, options).ended, input);

  const report = async (event, tool, input, options = {}) => {
    const ended = await spawn(payload({ ...event, tool_name: tool, tool_input: input }), [], options).ended;
    expect(ended.code).toBe(0);
    return { told: host.readAfter(answerIn(ended)), stderr: ended.stderr };
  };

  /** A whole tool call: asks, really runs what it may, and reports. */
  const shell = async (command, ...flags) => {
    const id = `call-${++calls}`;
    const { input, told } = await ask(host.shell, { command, description: "A step" }, { flags, id });
    if (!input) return { ran: false, told };
    expect(input.description).toBe("A step");
    const output = execFileSync("sh", ["-c", input.command], { cwd: cli.cwd, encoding: "utf8" });
    const after = await report(host.succeeded(id, output), host.shell, input);
    return { ran: true, told: told ?? after.told };
  };

  return {
    ...cli,
    host,
    env,
    ask,
    shell,
    report,
    before,
    verdictIn,
    spawnHook: spawn,
    holdpoint: (...args) => cli.spawn(args, { input: "", env }).ended,
    events: async (type) => (await cli.gate.inbox.events()).filter((event) => event.type === type),
    approve: ({ id, fingerprint, calls: [call] }, answer = {}) =>
      cli.gate.inbox.decide(id, {
        by: "ana",
        fingerprint,
        answers: [{ call: call.id, decision: "approve", ...answer }],
      }),
  };
}
