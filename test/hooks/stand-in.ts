// Stand-ins for the coding agents. Their input is built on what the real ones sent (recorded/, by `npm run test:hosts`),
// or for Cursor on its docs. Like the real ones, each lets the call go on unless it is plainly denied.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { codexTrustFor } from "../../src/cli/doctor/host-trust.js";
import { hooksIn } from "../../src/cli/install/installed-hooks.js";
import { readSettings } from "../../src/cli/install/settings-file.js";
import { newCli } from "../support/cli.js";

export function recorded(name, project, home = "/nowhere") {
  const text = readFileSync(new URL(`recorded/${name}.json`, import.meta.url), "utf8");
  return JSON.parse(text.replaceAll("$PROJECT", project).replaceAll("$HOME", home));
}

/** The fields of a real call that are not about that call. */
const commonOf = (name) => (cwd, session_id) => {
  const { tool_name, tool_input, tool_use_id, hook_event_name, ...common } = recorded(name, cwd).payloads.find(
    (payload) => payload.tool_name,
  );
  return { ...common, session_id };
};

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
    common: commonOf("claude-code"),
    before: (id) => ({ hook_event_name: "PreToolUse", tool_use_id: id }),
    succeeded: (id, stdout) => ({ hook_event_name: "PostToolUse", tool_use_id: id, tool_response: { stdout } }),
    failed: (id, error) => ({ hook_event_name: "PostToolUseFailure", tool_use_id: id, error, is_interrupt: false }),
    read: preToolUse,
    readAfter: (answer) => answer?.hookSpecificOutput.additionalContext,
  },
  codex: {
    shell: "Bash",
    bookkeeping: "update_plan",
    common: commonOf("codex"),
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
    common: commonOf("gemini"),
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
  opencode: {
    shell: "bash",
    bookkeeping: "todowrite",
    common: commonOf("opencode"),
    before: (id) => ({ hook_event_name: "tool.execute.before", tool_use_id: id }),
    succeeded: (id, output) => ({ hook_event_name: "tool.execute.after", tool_use_id: id, output, exit: 0 }),
    failed: (id, error) => ({ hook_event_name: "tool.execute.after", tool_use_id: id, error }),
    read: (answer, input) =>
      answer.decision === "allow" ? { input: { ...input, ...answer.args } } : { told: answer.reason },
    readAfter: (answer) => answer.context,
  },
};

export const HOST_NAMES = Object.keys(HOSTS);

/** What a user does in Codex's /hooks. */
export function trustInCodex(home, config = "") {
  const settings = readSettings(join(home, ".codex/hooks.json"));
  const states = hooksIn(settings.value, "codex")
    .map((hook) => codexTrustFor({ settings, hook }))
    .map(({ key, hash }) => `[hooks.state."${key}"]\ntrusted_hash = "${hash}"\n`);
  writeFileSync(join(home, ".codex/config.toml"), config + states.join(""));
}

/** A scratch HOME, whatever the variables of whoever runs the tests say. */
export function scratchHome(folder) {
  const HOME = join(folder, "user");
  mkdirSync(HOME, { recursive: true });
  return {
    HOME,
    USERPROFILE: HOME,
    CLAUDE_CONFIG_DIR: "",
    CLAUDE_PROJECT_DIR: "",
    CLAUDE_CODE_ENTRYPOINT: "",
    XDG_CONFIG_HOME: "",
    CODEX_HOME: "",
    GEMINI_CLI_HOME: "",
  };
}

/** Its hook runs in this process, one event at a time. With `processes`, each event starts the shipped bundle. */
export async function newHost(name, { policy = undefined, processes = false } = {}) {
  const cli = await newCli();
  const host = HOSTS[name];
  const env = scratchHome(cli.folder);
  if (policy) writeFileSync(join(cli.cwd, "holdpoint.yaml"), policy);
  let calls = 0;

  const payload = (fields, session = "session-1") => JSON.stringify({ ...host.common(cli.cwd, session), ...fields });
  // Not in the project: Cursor runs a user's hooks in ~/.cursor.
  const hookBy =
    (run) =>
    (input, flags = [], options = {}) =>
      run(["hook", name, ...flags], { input, cwd: env.HOME, ...options, env: { ...env, ...options.env } });
  const spawnHook = hookBy(cli.spawn);
  const runHook = processes ? (...given) => spawnHook(...given).ended : hookBy(cli.runWith);
  const answerIn = ({ stdout }) => (stdout.trim() ? JSON.parse(stdout) : undefined);
  const verdictIn = (ended, input = {}) => {
    if (ended.code === 2 && ended.stderr.trim()) return { told: ended.stderr };
    return ended.code === 0 ? { ...host.read(answerIn(ended), input), answer: answerIn(ended) } : { input };
  };
  const before = (tool, input, id = `call-${++calls}`, fields = {}) =>
    payload({ ...host.before(id), tool_name: tool, tool_input: input, ...fields });

  /** `input` is what would run, and is absent if the call was denied. `told` is what the model hears. */
  const ask = async (tool, input, { flags = [], id = undefined, fields = {}, ...options } = {}) =>
    verdictIn(await runHook(before(tool, input, id, fields), flags, options), input);

  const report = async (event, tool, input, options = {}) => {
    const ended = await runHook(payload({ ...event, tool_name: tool, tool_input: input }), [], options);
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
    /** Any other event. Gives the hook's answer. */
    send: async (fields, ...flags) => answerIn(await runHook(payload(fields), flags)),
    verdictIn,
    runHook,
    spawnHook,
    holdpoint: (...args) => cli.runWith(args, { env }),
    events: async (type) => (await cli.gate.inbox.events()).filter((event) => event.type === type),
    approve: ({ id, fingerprint, calls: [call] }, answer = {}) =>
      cli.gate.inbox.decide(id, {
        by: "ana",
        fingerprint,
        answers: [{ call: call.id, decision: "approve", ...answer }],
      }),
  };
}
