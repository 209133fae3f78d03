import { EventEmitter, on } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { isAsyncFunction, isGeneratorFunction } from "node:util/types";
import type { ToolResultPart, ToolSet } from "ai";
import { isJsonObject } from "../../core/json.js";
import { asText, type ToolAnswer } from "../shared/answers.js";
import { runCall } from "../shared/run-call.js";
import type { HeldTurn } from "../shared/turn.js";
import { foreignTool, type Generation, parseInput } from "./generation.js";
import { pageWords } from "./page.js";

type SdkTool = ToolSet[string];
type CallOptions = Parameters<NonNullable<SdkTool["execute"]>>[1];
type ModelOutput = ToolResultPart["output"];
type Execute = (input: unknown, options: CallOptions, onPartial?: (output: unknown) => void) => Promise<unknown>;

function isStream(value: unknown): value is AsyncIterable<unknown> {
  return typeof (value as Partial<AsyncIterable<unknown>> | null)?.[Symbol.asyncIterator] === "function";
}

/** A call can be edited again at its claim. The SDK has recorded `input` by then, and builds its messages from it. */
function overwrite(input: unknown, ran: unknown): void {
  if (!isJsonObject(input) || Object.isFrozen(input) || isDeepStrictEqual(input, ran)) return;
  for (const key of Object.keys(input)) delete input[key];
  Object.assign(input, ran);
}

interface SdkCall {
  name: string;
  tool: SdkTool;
  input: unknown;
  options: CallOptions;
  onPartial?: (output: unknown) => void;
}

export async function runHeld(generation: Generation, round: HeldTurn | undefined, call: SdkCall): Promise<ToolAnswer> {
  const { name, tool, input, options, onPartial } = call;
  return runCall(generation.site, round, {
    tool: await foreignTool(generation, name),
    call: { id: options.toolCallId, tool: name, args: input },
    messages: options.messages,
    signal: options.abortSignal,
    async invoke(args, abortSignal) {
      const parsed = await parseInput(generation, name, args);
      overwrite(input, parsed);
      const result: unknown = tool.execute?.(parsed as never, { ...options, abortSignal } as never);
      if (!isStream(result)) return result;
      let last: unknown;
      for await (last of result) onPartial?.(last);
      return last;
    },
  });
}

function holding(generation: Generation, name: string, tool: SdkTool): Execute {
  return async (input, options, onPartial) => {
    const { toolCallId: id } = options;
    const round = generation.rounds.get(id);
    generation.rounds.delete(id);
    const answer = await runHeld(generation, round, { name, tool, input, options, onPartial });
    generation.answers.set(id, answer);
    const words = generation.page ? pageWords(answer) : answer.message;
    if (!answer.ok && answer.status !== "pending") throw new Error(words, { cause: answer.error });
    return answer.own ? answer.own.output : words;
  };
}

/** Returns a resumed turn's results in call order. A stream lists them as they end, and a denial ends first. */
function inOrder(generation: Generation, execute: Execute): Execute {
  return (input, options, onPartial) => {
    const result = execute(input, options, onPartial);
    if (!generation.paused.delete(options.toolCallId)) return result;
    const ordered = Promise.allSettled([generation.resumed, result]).then(() => result);
    generation.resumed = ordered;
    return ordered;
  };
}

/** For a tool that yields preliminary results. The SDK takes the last value as the result. */
function streaming(execute: Execute): SdkTool["execute"] {
  return async function* (input: unknown, options: CallOptions) {
    const partials = new EventEmitter();
    const arriving = on(partials, "partial", { close: ["end"] });
    const result = execute(input, options, (output) => partials.emit("partial", output));
    const end = (): boolean => partials.emit("end");
    result.then(end, end);
    let last: unknown = partials;
    for await ([last] of arriving) yield last;
    const output = await result;
    if (output !== last) yield output;
  };
}

function withNote(output: ModelOutput, note: string): ModelOutput {
  if (output.type === "content") return { ...output, value: [{ type: "text", text: note }, ...output.value] };
  return "value" in output ? { type: "text", value: `${note}\nResult: ${asText(output.value)}` } : output;
}

function modelOutputOf({ answers }: Generation, tool: SdkTool): SdkTool["toModelOutput"] {
  return async (call: { toolCallId: string; input: unknown; output: unknown }): Promise<ModelOutput> => {
    const answer = answers.get(call.toolCallId);
    if (answer && !answer.own) return { type: "text", value: answer.message };
    const plain = (): ModelOutput =>
      typeof call.output === "string"
        ? { type: "text", value: call.output }
        : { type: "json", value: JSON.parse(asText(call.output ?? null)) };
    const output = tool.toModelOutput ? await tool.toModelOutput(call as never) : plain();
    return answer?.own?.note ? withNote(output, answer.own.note) : output;
  };
}

/** The same tools, each run only under a claim. The policy takes the place of their own `needsApproval`. */
export function heldTools(generation: Generation): ToolSet {
  const held = Object.entries(generation.tools).map(([name, tool]) => {
    if (!tool.execute) return [name, tool];
    const execute = inOrder(generation, holding(generation, name, tool));
    const yields = isAsyncFunction(tool.execute) && isGeneratorFunction(tool.execute);
    const changes = {
      execute: yields ? streaming(execute) : execute,
      needsApproval: (_: unknown, { toolCallId }: { toolCallId: string }) => generation.paused.has(toolCallId),
      toModelOutput: modelOutputOf(generation, tool),
    };
    return [name, { ...tool, ...changes }];
  });
  return Object.fromEntries(held);
}
