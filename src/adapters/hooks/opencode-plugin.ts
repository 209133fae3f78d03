// Holdpoint's plugin for OpenCode, which hands each tool call to `holdpoint hook opencode`.
// `holdpoint install opencode` copies this file. It imports nothing of Holdpoint's, because OpenCode goes on without
// a plugin that fails to load.
import { type ChildProcess, spawn } from "node:child_process";

/** Written above this code by `install`: each event's command line. */
declare const HOLDPOINT: { hooks: Record<string, { command: string }[]> };

type Fields = Record<string, unknown>;
type ToolCall = { tool: string; sessionID: string; callID: string; args?: Fields };
type Answer = { decision?: string; reason?: string; args?: Fields; stop?: boolean; context?: string };
type Part = ToolCall & { type: string; text?: string; synthetic?: boolean; state?: Fields };
type Event = {
  type: string;
  properties: { sessionID?: string; part?: Part; info?: { id: string; parentID?: string } };
};

interface Context {
  directory: string;
  client: {
    tui: { showToast(request: { body: Fields }): Promise<unknown> };
    session: { abort(request: { path: { id: string } }): Promise<unknown> };
  };
}

const TOAST_EVERY_MS = 2000;
const WAITING = "Waiting for approval. Answer in: holdpoint inbox";
const FAILED = "The Holdpoint hook failed, so the call did not run. Tell the user to run: holdpoint doctor";

export async function Holdpoint({ client, directory }: Context): Promise<Fields> {
  let servers: string[] = [];
  /** By sub-agent's session, the session that started it. */
  const parents = new Map<string, string>();
  /** The hooks that are judging a call, with the session of each. */
  const waiting = new Map<ChildProcess, string>();
  /** The calls that were let through, and have no result yet. By id, the model's command if another ran in its place. */
  const running = new Map<string, unknown>();
  const rootOf = (session: string): string => (parents.has(session) ? rootOf(String(parents.get(session))) : session);

  /** Empty if the hook fails in any way. */
  function runHook(event: string, session: string, fields: Fields): Promise<Answer> {
    const input = { hook_event_name: event, session_id: rootOf(session), cwd: directory, mcp_servers: servers };
    const hook = spawn("/bin/sh", ["-c", `exec ${HOLDPOINT.hooks[event]?.[0]?.command}`]);
    if (event === "tool.execute.before") waiting.set(hook, session);
    const chunks: Buffer[] = [];
    hook.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
    hook.stderr.resume();
    hook.stdin.on("error", () => {}).end(JSON.stringify({ ...input, ...fields }));
    return new Promise((resolve, reject) => hook.on("close", resolve).on("error", reject))
      .then(() => JSON.parse(Buffer.concat(chunks).toString()))
      .catch(() => ({}))
      .finally(() => waiting.delete(hook));
  }

  function about({ tool, callID, sessionID }: ToolCall, args: unknown): Fields {
    return { tool_name: tool, tool_use_id: callID, tool_input: args, agent_type: parents.has(sessionID) ? "task" : "" };
  }

  return {
    async config({ mcp }: { mcp?: Fields }) {
      servers = Object.keys(mcp ?? {});
    },
    async "chat.message"({ sessionID }: ToolCall, { parts }: { parts: Part[] }) {
      const typed = parts.filter(({ type, synthetic }) => type === "text" && !synthetic).map(({ text }) => text);
      // A sub-agent's first message is its parent's words, not the user's.
      if (!parents.has(sessionID)) await runHook("chat.message", sessionID, { prompt: typed.join("\n") });
    },
    async "tool.execute.before"(call: ToolCall, { args }: { args: Fields }) {
      const body = { title: "Holdpoint", message: WAITING, variant: "warning", duration: 1.5 * TOAST_EVERY_MS };
      const toast = setInterval(() => client.tui.showToast({ body }).catch(() => {}), TOAST_EVERY_MS);
      const answer = await runHook("tool.execute.before", call.sessionID, about(call, args));
      clearInterval(toast);
      if (answer.stop) client.session.abort({ path: { id: rootOf(call.sessionID) } }).catch(() => {});
      if (answer.decision !== "allow") throw new Error(answer.reason ?? FAILED);
      running.set(call.callID, answer.args?.command === undefined ? undefined : args.command);
      Object.assign(args, answer.args);
    },
    async "tool.execute.after"(call: ToolCall, result: { output?: string; content?: Fields[]; metadata?: Fields }) {
      const holdpointAsked = running.get(call.callID);
      running.delete(call.callID);
      if (holdpointAsked) result.metadata = { ...result.metadata, holdpointAsked };
      const outcome = { output: result.output ?? result.content, exit: result.metadata?.exit };
      const { context } = await runHook("tool.execute.after", call.sessionID, {
        ...about(call, call.args),
        ...outcome,
      });
      if (context && result.content) result.content.push({ type: "text", text: context });
      else if (context) result.output = `${result.output}\n\n${context}`;
    },
    // OpenCode's history has the line that ran. A model that saw the sandbox's wrapper there would copy it.
    async "experimental.chat.messages.transform"(_: unknown, { messages }: { messages: { parts: Part[] }[] }) {
      for (const { state } of messages.flatMap(({ parts }) => parts)) {
        const command = (state?.metadata as Fields | undefined)?.holdpointAsked;
        if (state && command) state.input = { ...(state.input as Fields), command };
      }
    },
    async event({ event: { type, properties } }: { event: Event }) {
      const { info, part, sessionID } = properties;
      if (type.startsWith("session.") && info?.parentID) parents.set(info.id, info.parentID);
      if (type === "session.idle") for (const [hook, session] of waiting) if (session === sessionID) hook.kill();
      // A tool that throws has no `tool.execute.after`.
      if (part?.state?.status !== "error" || !running.delete(part.callID)) return;
      await runHook("tool.execute.after", part.sessionID, {
        ...about(part, part.state.input),
        error: part.state.error,
      });
    },
  };
}
