import type { LanguageModel, ModelMessage, ToolSet } from "ai";
// A namespace import still loads with a version that lacks an export, which is then refused with a clear error.
import * as ai from "ai";
import { HoldpointError } from "../../core/errors.js";
import type { SignedInPerson } from "../../core/inbox.js";
import { personalInbox } from "../../gate/personal-inbox.js";
import type { Run } from "../../gate/run.js";
import { checkPeers } from "../../runtime/peers.js";
import { is, listOf } from "../../schema/options.js";
import { siteOf } from "../shared/call-site.js";
import { checkNamedTools, warnOfUnusedOption } from "../shared/named-tools.js";
import { checkHoldOptions, entryOf, type HoldOptions } from "../shared/options.js";
import { runBackground, type ToolSurroundings } from "./background.js";
import { foreignTool, type Generation, isHeld, newGeneration, type Page, type Refiners } from "./generation.js";
import { emptyResponseMiddleware, holdingMiddleware } from "./middleware.js";
import { pageTransform } from "./page.js";
import { correctingMiddleware } from "./prompt.js";
import { resumeTranscript } from "./resume.js";
import { heldTools } from "./tools.js";

export { toolContext } from "../shared/call-site.js";
export type { HoldOptions, ToolTraits } from "../shared/options.js";
export { type ApprovalsRouteOptions, approvalsRoute } from "./approvals-route.js";

export interface AiSdkOptions extends HoldOptions {
  /** Cancels a resumed turn that is still waiting. Default: the settings' `abortSignal`, which `prepareCall` lacks. */
  signal?: AbortSignal;
  /** The results go to a browser, which is sent no rule and nothing that is meant for the model. */
  browser?: boolean;
  /**
   * Whom your app has signed in on this request. Their `addToolApprovalResponse` is their decision. It implies
   * `browser`, and `waitMs` defaults to 0, since a page shows its question only once the turn has paused.
   */
  user?: SignedInPerson;
  /** Tools whose approvals outlive the turn: the model is told that the call is pending, and the chat goes on. */
  background?: readonly string[];
}

const CHECKS = { signal: is.signal, browser: is.boolean, user: is.object, background: listOf(is.name) };

interface StepSettings {
  model?: LanguageModel;
  messages?: ModelMessage[];
}

/** What is read of the settings. Versions 6 and 7 agree on these, as far as they have them. */
interface Settings extends ToolSurroundings {
  tools?: ToolSet;
  prompt?: string | ModelMessage[];
  experimental_transform?: unknown;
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
    const middleware = [holdingMiddleware(generation), correctingMiddleware(generation)];
    return { ...prepared, model: ai.wrapLanguageModel({ model, middleware }) };
  };
}

/** While a turn still waits there is nothing to ask the model, and the SDK would refuse its open calls. */
const idleStep: Settings["prepareStep"] = (step) => ({
  model: ai.wrapLanguageModel({ model: resolved(step.model), middleware: emptyResponseMiddleware }),
  messages: [{ role: "user", content: "Waiting for approval." }],
});

function generationFor(subject: string, run: Run, settings: Settings, options: AiSdkOptions): Generation {
  checkPeers("holdpoint/ai-sdk", "ai");
  checkHoldOptions(subject, options, CHECKS);
  if (!is.object[0](settings as unknown))
    throw new HoldpointError("invalid_input", `${subject}: the settings must be an object.`);
  const site = siteOf(run, options.user ? { ...options, waitMs: options.waitMs ?? 0 } : options);
  return newGeneration(site, settings.tools ?? {}, settings.experimental_refineToolInput);
}

/**
 * Runs the thread's `background` calls that have been approved, each once, without asking the model. Give it the
 * settings and options of `withHoldpoint`. Of the settings, only `tools` is needed.
 */
export async function runApproved<Given extends object>(
  run: Run,
  settings: Given,
  options: AiSdkOptions = {},
): Promise<void> {
  await runBackground(generationFor("runApproved", run, settings, options), settings);
}

/**
 * Puts the tools in the settings for one `generateText`, `streamText` or agent call behind the run's gate.
 * If `messages` holds a paused turn, it is resumed, and the array is brought up to date in place.
 */
export async function withHoldpoint<Given extends object>(
  run: Run,
  given: Given,
  options: AiSdkOptions = {},
): Promise<Given> {
  const settings: Settings = given;
  const generation = generationFor("withHoldpoint", run, settings, options);
  if (settings.toolApproval !== undefined) {
    const message = "withHoldpoint: toolApproval cannot be used beside Holdpoint. Move its rules into the policy.";
    throw new HoldpointError("invalid_input", message);
  }
  const { tools = {}, prepareStep = settings.experimental_prepareStep } = settings;
  const { user, browser } = options;
  if (user && browser === false) throw new HoldpointError("invalid_input", "withHoldpoint: user implies browser.");
  const signedIn = user && { name: user.name, inbox: personalInbox(generation.site.dependencies, user) };
  const page: Page | undefined =
    user || browser ? { user: signedIn, shown: new Map(), edited: new Set(), opening: [] } : undefined;
  generation.page = page;
  const held = Object.keys(tools).filter((toolName) => isHeld(generation, { toolName }));
  // Only a tool with secrets has its schema read now, since that takes time.
  const known = held.map((name) => (entryOf(options.tools, name)?.secrets ? foreignTool(generation, name) : { name }));
  checkNamedTools(options, await Promise.all(known), { complete: true });
  for (const name of options.background?.filter((each) => !held.includes(each)) ?? [])
    warnOfUnusedOption("background", name, "");
  if (options.background) await runBackground(generation, settings);
  const field = Array.isArray(settings.prompt) ? "prompt" : "messages";
  const saved = settings[field];
  const signal = options.signal ?? settings.abortSignal;
  const resumed = Array.isArray(saved) ? await resumeTranscript(generation, saved, signal) : undefined;
  return {
    ...given,
    ...(resumed && { [field]: resumed.messages }),
    ...(page && {
      experimental_transform: [settings.experimental_transform ?? [], pageTransform(generation, page)].flat(),
    }),
    tools: heldTools(generation),
    prepareStep: resumed?.waiting ? idleStep : holdingSteps(generation, prepareStep),
    // The store vouches for approvals, and a signature over the model's arguments would refuse an edit.
    experimental_toolApprovalSecret: undefined,
  };
}
