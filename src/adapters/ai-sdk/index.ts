import type { LanguageModel, ModelMessage, ToolSet } from "ai";
// As a whole, so that a version that lacks a name still loads, and is refused in plain words.
import * as ai from "ai";
import { HoldpointError } from "../../core/errors.js";
import { is } from "../../core/options.js";
import { checkPeers } from "../../core/peers.js";
import type { Run } from "../../gate/run.js";
import { checkNamedTools } from "../shared/named-tools.js";
import { checkHoldOptions, entryOf, type HoldOptions } from "../shared/options.js";
import { siteOf } from "../shared/site.js";
import { foreignTool, type Generation, isHeld, newGeneration, type Refiners } from "./generation.js";
import { holdingMiddleware } from "./middleware.js";
import { resumeTranscript } from "./resume.js";
import { silentMiddleware } from "./silence.js";
import { heldTools } from "./tools.js";

export type { HoldOptions, ToolTraits } from "../shared/options.js";
export { toolContext } from "../shared/site.js";

export interface AiSdkOptions extends HoldOptions {
  /** Cancels a resumed turn that is still waiting. Default: the settings' `abortSignal`, which `prepareCall` lacks. */
  signal?: AbortSignal;
}

interface StepSettings {
  model?: LanguageModel;
  messages?: ModelMessage[];
}

/** What is read of the settings. Versions 6 and 7 agree on these, as far as they have them. */
interface Settings {
  tools?: ToolSet;
  prompt?: string | ModelMessage[];
  messages?: ModelMessage[];
  abortSignal?: AbortSignal;
  toolApproval?: unknown;
  experimental_refineToolInput?: Refiners;
  prepareStep?: (step: Required<StepSettings>) => PromiseLike<StepSettings | undefined> | StepSettings | undefined;
  experimental_prepareStep?: Settings["prepareStep"];
}

type Model = Parameters<typeof ai.wrapLanguageModel>[0]["model"];

function resolved(model: LanguageModel): Model {
  return typeof model === "string" ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? ai.gateway).languageModel(model) : model;
}

function holdingSteps(generation: Generation, own: Settings["prepareStep"]): Settings["prepareStep"] {
  return async (step) => {
    const prepared = await own?.(step);
    const model = resolved(prepared?.model ?? step.model);
    return { ...prepared, model: ai.wrapLanguageModel({ model, middleware: holdingMiddleware(generation) }) };
  };
}

/** While a turn still waits there is nothing to ask the model, and the SDK would refuse its open calls. */
const idleStep: Settings["prepareStep"] = (step) => ({
  model: ai.wrapLanguageModel({ model: resolved(step.model), middleware: silentMiddleware }),
  messages: [{ role: "user", content: "Waiting for approval." }],
});

/**
 * Puts the tools in the settings for one `generateText`, `streamText` or agent call behind the run's gate.
 * If `messages` holds a paused turn, it is resumed, and the array is brought up to date in place.
 */
export async function withHoldpoint<Given extends object>(
  run: Run,
  given: Given,
  options: AiSdkOptions = {},
): Promise<Given> {
  checkPeers("holdpoint/ai-sdk", "ai");
  checkHoldOptions("withHoldpoint", options, { signal: is.signal });
  if (!is.object[0](given)) throw new HoldpointError("invalid_input", "withHoldpoint: the settings must be an object.");
  const settings: Settings = given;
  if (settings.toolApproval !== undefined) {
    const message = "withHoldpoint: toolApproval cannot be used beside Holdpoint. Move its rules into the policy.";
    throw new HoldpointError("invalid_input", message);
  }
  const { tools = {}, prepareStep = settings.experimental_prepareStep } = settings;
  const generation = newGeneration(siteOf(run, options), tools, settings.experimental_refineToolInput);
  const held = Object.keys(tools).filter((toolName) => isHeld(generation, { toolName }));
  // Only a tool with secrets has its schema read now, since that takes time.
  const known = held.map((name) => (entryOf(options.tools, name)?.secrets ? foreignTool(generation, name) : { name }));
  checkNamedTools(options, await Promise.all(known), { complete: true });
  const field = Array.isArray(settings.prompt) ? "prompt" : "messages";
  const saved = settings[field];
  const signal = options.signal ?? settings.abortSignal;
  const resumed = Array.isArray(saved) ? await resumeTranscript(generation, saved, signal) : undefined;
  return {
    ...given,
    ...(resumed && { [field]: resumed.messages }),
    tools: heldTools(generation),
    prepareStep: resumed?.waiting ? idleStep : holdingSteps(generation, prepareStep),
    // The store vouches for approvals, and a signature over the model's arguments would refuse an edit.
    experimental_toolApprovalSecret: undefined,
  };
}
