import type { TextStreamPart, ToolCallPart, ToolSet } from "ai";
import * as ai from "ai";
import type { PersonalInbox } from "../../core/inbox.js";
import type { ToolAnswer } from "../shared/answers.js";
import type { CallSite } from "../shared/call-site.js";
import { entryOf } from "../shared/options.js";
import type { ForeignTool } from "../shared/tools.js";
import type { HeldTurn } from "../shared/turn.js";

export type Refiners = Record<string, ((input: unknown) => unknown) | undefined>;

/** A paused call as the page has it, with the answer that was clicked, if any. */
export interface ShownCall {
  part: ToolCallPart;
  approvalId: string;
  response?: { approved: boolean; reason?: string };
}

/** The state of one response that goes to a browser. */
export interface Page {
  /** The signed-in user, where their clicks count. */
  user?: { name: string; inbox: PersonalInbox };
  /** By call id, the calls of the paused turn that the page has sent back. */
  shown: Map<string, ShownCall>;
  /** The ids of the calls that were edited while the model's stream waited, so that their parts hold the edit. */
  edited: Set<string>;
  /** Parts to send before any other. */
  opening: TextStreamPart<ToolSet>[];
  /** The turn still waits, so the model is not asked. */
  idle?: boolean;
}

/** What one `generateText` or `streamText` knows, shared by its model and its tools. Calls are by id. */
export interface Generation {
  site: CallSite;
  tools: ToolSet;
  refiners?: Refiners;
  /** The round of each call that the SDK has yet to run. */
  rounds: Map<string, HeldTurn>;
  /** The calls for which the SDK must see that approval is needed: those that pause, or are being resumed. */
  paused: Set<string>;
  answers: Map<string, ToolAnswer>;
  /** Settles once the resumed calls so far have their answers. */
  resumed?: Promise<unknown>;
  /** Set where the results go to a browser. */
  page?: Page;
}

export function newGeneration(site: CallSite, tools: ToolSet, refiners: Refiners | undefined): Generation {
  return { site, tools, refiners, rounds: new Map(), paused: new Set(), answers: new Map() };
}

/** A tool without `execute` is run by the provider or the browser, out of Holdpoint's reach. */
export function isHeld({ tools }: Generation, call: { toolName: string; providerExecuted?: boolean }): boolean {
  return !call.providerExecuted && entryOf(tools, call.toolName)?.execute !== undefined;
}

/** Parses arguments as the SDK would, and rejects what it would. */
export async function parseInput({ tools, refiners }: Generation, name: string, args: unknown): Promise<unknown> {
  const checked = await ai.asSchema(entryOf(tools, name)?.inputSchema).validate?.(args);
  if (checked && !checked.success) throw checked.error;
  const value = checked ? checked.value : args;
  const refine = entryOf(refiners, name);
  return refine ? refine(value) : value;
}

export async function foreignTool(generation: Generation, name: string): Promise<ForeignTool> {
  const tool = entryOf(generation.tools, name);
  const { jsonSchema, validate } = ai.asSchema(tool?.inputSchema);
  const parses = validate !== undefined || entryOf(generation.refiners, name) !== undefined;
  return {
    name,
    description: typeof tool?.description === "string" ? tool.description : undefined,
    schema: await jsonSchema,
    parse: parses ? (args) => parseInput(generation, name, args) : undefined,
  };
}
