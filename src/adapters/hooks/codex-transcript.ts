// What Codex does not tell a hook, but has written to its transcript by then. The format is not published, so each
// answer may be `undefined`, which callers take for the stricter case.
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../core/json.js";
import { headOf, tailOf } from "./transcript.js";

const RECENT_BYTES = 1024 * 1024;
/** The first line also holds the model's instructions. */
const HEADER_BYTES = 1024 * 1024;
const TURN_BYTES = 16 * 1024 * 1024;
const ESCALATION = /require_escalated|with_additional_permissions/;
const SHELL_IN_SCRIPT = /[{,]\s*"?shell"?\s*:\s*["'`]([^"'`]+)/g;

function parsed(text: Json | undefined): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(String(text));
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The payload of the last line with this type. The quotes in a model's text are escaped, so it cannot imitate one. */
function lastOfType(
  { transcript_path }: JsonObject,
  bytes: number,
  type: string,
  isWanted: (payload: JsonObject) => boolean,
): JsonObject | undefined {
  const lines = tailOf(typeof transcript_path === "string" ? transcript_path : undefined, bytes).split("\n");
  for (const line of lines.reverse()) {
    const entry = line.includes(`"type":"${type}"`) ? parsed(line) : undefined;
    const payload = entry?.payload;
    if (isJsonObject(payload) && [entry?.type, payload.type].includes(type) && isWanted(payload)) return payload;
  }
  return undefined;
}

/**
 * The arguments of a command that Codex keeps from the hook. `escalation` is the model's reason, if it asks to leave
 * the sandbox. In a script, any of its commands may be this one.
 */
export function hiddenArgumentsIn(payload: JsonObject): { escalation?: string; shells: string[] } {
  const call = lastOfType(payload, RECENT_BYTES, "function_call", ({ call_id }) => call_id === payload.tool_use_id);
  if (call) {
    const { sandbox_permissions, justification, shell } = parsed(call.arguments) ?? {};
    const asks = ESCALATION.test(String(sandbox_permissions));
    return {
      escalation: asks ? String(justification || "No reason given.") : undefined,
      shells: shell ? [String(shell)] : [],
    };
  }
  const script = String(lastOfType(payload, RECENT_BYTES, "custom_tool_call", ({ name }) => name === "exec")?.input);
  return {
    escalation: ESCALATION.test(script) ? "The script that runs this command asks for it." : undefined,
    shells: [...script.matchAll(SHELL_IN_SCRIPT)].map(([, shell]) => String(shell)),
  };
}

export function exitCodeIn(payload: JsonObject): Json | undefined {
  const isOurs = ({ item }: JsonObject): boolean => ownValue(item, "id") === payload.tool_use_id;
  return ownValue(lastOfType(payload, RECENT_BYTES, "item_completed", isOurs)?.item, "exit_code");
}

/** What Codex wrote when the session began, such as its folder and version. */
export function sessionHeader(transcript: string | undefined): JsonObject | undefined {
  const entry = parsed(headOf(transcript, HEADER_BYTES).split("\n", 1)[0]);
  return entry?.type === "session_meta" && isJsonObject(entry.payload) ? entry.payload : undefined;
}

/** The sandbox and approval settings that this turn runs under. */
export function turnSettings(payload: JsonObject): JsonObject | undefined {
  return lastOfType(payload, TURN_BYTES, "turn_context", ({ turn_id }) => turn_id === payload.turn_id);
}
