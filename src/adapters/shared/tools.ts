// A framework's tool, as the gate needs it.
import { isDeepStrictEqual } from "node:util";
import { describeError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Tool } from "../../gate/define-tool.js";
import { hostedTool } from "../../gate/hosted.js";
import { type ReadyTool, readyTool } from "../../gate/toolbox.js";
import type { CallSite } from "./call-site.js";
import { entryOf } from "./options.js";

export interface ForeignTool {
  name: string;
  description?: string;
  /** The JSON Schema that the model is shown. */
  schema?: object;
  /** The framework's own parsing, which rejects what is invalid. Without it, `schema` is checked. */
  parse?: (args: unknown) => Promise<unknown>;
  /** The framework says that it starts a sub-agent. */
  delegates?: boolean;
  timeoutMs?: number;
}

/**
 * The arguments to store. The framework parses them again before running, so the parsed value is kept, with its
 * defaults, only if that would change nothing. A date, or a number that is doubled, stays as the model wrote it.
 */
async function storable(parse: NonNullable<ForeignTool["parse"]>, args: unknown): Promise<unknown> {
  const parsed = await parse(structuredClone(args));
  try {
    const plain: unknown = JSON.parse(JSON.stringify(parsed));
    return isDeepStrictEqual(await parse(structuredClone(plain)), parsed) ? plain : args;
  } catch {
    return args;
  }
}

function inputOf({ schema, parse }: ForeignTool): object | undefined {
  if (!parse) return schema;
  const validate = (args: unknown): Promise<object> =>
    storable(parse, args).then(
      (value) => ({ value }),
      (error: unknown) => ({ issues: [{ message: describeError(error) }] }),
    );
  return { "~standard": { version: 1, vendor: "holdpoint", validate, jsonSchema: { output: () => schema } } };
}

/** A call that starts a sub-agent is released, not claimed, so that the sub-agent may pause inside it. */
export function isDelegation({ options }: CallSite, { name, delegates }: ForeignTool): boolean {
  return delegates === true || entryOf(options.agents, name) !== undefined;
}

export function gateTool(
  site: CallSite,
  foreign: ForeignTool,
  run: Tool<JsonObject>["run"] = () => {},
): Promise<ReadyTool> {
  const { name, description, timeoutMs } = foreign;
  const tool = { name, description, input: inputOf(foreign), timeoutMs, ...entryOf(site.options.tools, name) };
  // Starting a sub-agent does nothing by itself: each of its own calls is judged.
  if (isDelegation(site, foreign))
    return hostedTool({ effect: "read", risk: "low", ...tool, verify: undefined } as Tool);
  return readyTool({ ...tool, run });
}

export async function toolboxOf(site: CallSite, tools: readonly ForeignTool[]): Promise<Map<string, ReadyTool>> {
  const toolbox = new Map<string, ReadyTool>();
  for (const tool of tools) if (!toolbox.has(tool.name)) toolbox.set(tool.name, await gateTool(site, tool));
  return toolbox;
}
