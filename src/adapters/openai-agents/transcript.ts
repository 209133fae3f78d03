import type { Agent, AgentInputItem, CallModelInputFilter, protocol, Runner, RunState, Session } from "@openai/agents";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { visibleMessages } from "../../gate/submit.js";
import type { ToolAnswer } from "../shared/answers.js";
import type { LostCall, TranscriptFormat } from "../shared/conversation.js";
import type { Journal } from "./saved.js";
import { callKey, type Scope } from "./scope.js";

function textMessageIn(item: AgentInputItem): Journal["said"] {
  if (!("role" in item)) return [];
  const parts = typeof item.content === "string" ? [{ text: item.content }] : item.content;
  return [{ role: item.role, content: parts.flatMap((part) => ("text" in part ? [part.text] : [])).join("\n") }];
}

function resultItem({ name, namespace, callId }: protocol.FunctionCallItem, { message }: ToolAnswer): AgentInputItem {
  const output = { type: "text", text: message } as const;
  return { type: "function_call_result", name, ...(namespace && { namespace }), callId, status: "completed", output };
}

export function toolNameOf({ name, namespace }: { name: string; namespace?: string }): string {
  return namespace ? `${namespace}.${name}` : name;
}

function callItem({ id, tool, args }: LostCall): protocol.FunctionCallItem {
  const dot = tool.lastIndexOf(".");
  const named = { name: tool.slice(dot + 1), ...(dot > 0 && { namespace: tool.slice(0, dot) }) };
  return { type: "function_call", callId: id, ...named, arguments: JSON.stringify(args), status: "completed" };
}

export const FORMAT: TranscriptFormat<AgentInputItem> = {
  userText: (item) => textMessageIn(item).find(({ role }) => role === "user")?.content,
  callsOf: (item) => (item.type === "function_call" ? [{ id: item.callId, tool: toolNameOf(item) }] : []),
  userMessage: (content) => ({ type: "message", role: "user", content }),
  turnOf: (calls) => [...calls.map(callItem), ...calls.map((call) => resultItem(callItem(call), call.answer))],
};

/** The items, with the arguments that really ran. */
export function withEdits(items: AgentInputItem[], { edits }: Journal, path = ""): AgentInputItem[] {
  return items.map((item) => {
    if (item.type !== "function_call") return item;
    const edit = edits.find(([key, before]) => key === callKey(path, item.callId) && before === item.arguments);
    return edit ? { ...item, arguments: edit[2] } : item;
  });
}

/** A session that stores calls as they ran. */
function editingSession(session: Session, journal: Journal): Session {
  return new Proxy(session, {
    get(target, name) {
      const value: unknown = Reflect.get(target, name);
      if (typeof value !== "function") return value;
      if (name !== "addItems") return value.bind(target);
      return (items: AgentInputItem[], ...rest: unknown[]) => value.call(target, withEdits(items, journal), ...rest);
    },
  });
}

/** Run options under which the model and the session see edits, and the cards see the conversation. */
export function editingOptions<Options extends { session?: Session; callModelInputFilter?: CallModelInputFilter }>(
  { journal }: Scope,
  runner: Runner,
  options: Options,
): Options {
  const own = options.callModelInputFilter ?? runner.config.callModelInputFilter;
  const filter: CallModelInputFilter = (turn) => {
    const modelData = { ...turn.modelData, input: withEdits(turn.modelData.input, journal) };
    journal.said = visibleMessages(modelData.input.flatMap(textMessageIn), DEFAULT_LIMITS);
    return own ? own({ ...turn, modelData }) : modelData;
  };
  return {
    ...options,
    callModelInputFilter: Object.assign(filter, own),
    ...(options.session && { session: editingSession(options.session, journal) }),
  };
}

/** A paused run's history, with a result after its last turn for each call that has none. */
export function closeHistory(
  state: RunState<unknown, Agent>,
  journal: Journal,
  answerFor: (call: protocol.FunctionCallItem) => ToolAnswer,
): AgentInputItem[] {
  const { history } = state;
  const answered = new Set(history.flatMap((item) => (item.type === "function_call_result" ? [item.callId] : [])));
  const open = (state.toJSON().lastModelResponse?.output ?? []).filter(
    (item): item is protocol.FunctionCallItem => item.type === "function_call" && !answered.has(item.callId),
  );
  const kept = history.filter((item) => item.type !== "function_call" || answered.has(item.callId));
  const results = open.map((call) => resultItem(call, answerFor(call)));
  return withEdits([...kept, ...open, ...results], journal);
}
