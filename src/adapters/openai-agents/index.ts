import {
  type AgentInputItem,
  type NonStreamRunOptions,
  RunContext,
  Runner,
  type RunResult,
  RunState,
  type StreamedRunResult,
  type StreamRunOptions,
} from "@openai/agents";
import { HoldpointError } from "../../core/errors.js";
import { internalsOf, type Run } from "../../gate/run.js";
import { checkPeers } from "../../runtime/peers.js";
import { refusal, type ToolAnswer } from "../shared/answers.js";
import { siteOf } from "../shared/call-site.js";
import { checkHoldOptions, type HoldOptions } from "../shared/options.js";
import { withdraw } from "../shared/turn.js";
import { hookModel, hookProvider } from "./models.js";
import { resumePausedTurns } from "./resume.js";
import { type Journal, newJournal, readSaved, writeSaved } from "./saved.js";
import { inScope, rootScope, type Scope } from "./scope.js";
import { holdToolsOf } from "./tools.js";
import { closeHistory, editingOptions, withEdits } from "./transcript.js";

export { toolContext } from "../shared/call-site.js";
export type { HoldOptions, ToolTraits } from "../shared/options.js";

export interface OpenAIAgentsOptions extends HoldOptions {
  /** Your own runner, with its configuration and listeners. Default: `new Runner()`. */
  runner?: Runner;
}

/** Whatever the SDK's own runner takes. */
type AnyAgent = Parameters<Runner["run"]>[0];
type Input = string | AgentInputItem[];
type Result = RunResult<unknown, AnyAgent> | StreamedRunResult<unknown, AnyAgent>;
type RunOptions = NonStreamRunOptions<unknown> | StreamRunOptions<unknown>;

interface Start<From> {
  <Given extends AnyAgent, Context = undefined>(
    agent: Given,
    from: From,
    options?: NonStreamRunOptions<Context, Given>,
  ): Promise<RunResult<Context, Given>>;
  <Given extends AnyAgent, Context = undefined>(
    agent: Given,
    from: From,
    options?: StreamRunOptions<Context, Given>,
  ): Promise<StreamedRunResult<Context, Given>>;
}

export interface HoldpointRunner {
  /** As the SDK's `run`. It has paused if the result has `interruptions`. */
  run: Start<Input>;
  /** A paused run as text to keep. It takes the place of `result.state.toString()`. */
  save(result: { state: object }): string;
  /** Goes on from `save`'s text, in any process and any number of times. */
  resume: Start<string>;
  /** Cancels a paused run's open calls. Gives its history with a result for each, to start a new run from. */
  cancel(agent: AnyAgent, saved: string): Promise<AgentInputItem[]>;
}

const journals = new WeakMap<object, Journal>();

async function start(
  runner: Runner,
  scope: Scope,
  agent: AnyAgent,
  input: Input | RunState<unknown, AnyAgent>,
  options: RunOptions,
): Promise<Result> {
  const editing = editingOptions(scope, runner, options) as NonStreamRunOptions<unknown>;
  const result: Result = await inScope(scope, () => runner.run(agent, input, editing));
  if (!options.stream && result.interruptions.length > 0 && scope.journal.paused.length === 0) {
    // Nobody is being asked: the SDK paused by itself, at malformed arguments.
    if (await resumePausedTurns(scope, result.state)) return start(runner, scope, agent, result.state, options);
  }
  journals.set(result.state, scope.journal);
  // The SDK refuses a call that changes within its state, so edits are made on the way out.
  const history = (): AgentInputItem[] => Reflect.get(Object.getPrototypeOf(result), "history", result);
  return Object.defineProperty(result, "history", { get: () => withEdits(history(), scope.journal) });
}

/** Runs agents of the OpenAI Agents SDK, and those that they hand off to or use as tools, behind the run's gate. */
export function holdpointRunner(run: Run, options: OpenAIAgentsOptions = {}): HoldpointRunner {
  checkPeers("holdpoint/openai-agents", "@openai/agents");
  const isRunner = (value: unknown): boolean => typeof (value as Runner | null)?.run === "function";
  checkHoldOptions("holdpointRunner", options, { runner: [isRunner, "a Runner"] });
  internalsOf(run);
  const { runner = new Runner() } = options;
  hookModel(runner.config.model);
  hookProvider(runner.config.modelProvider);

  const scopeFor = (agent: AnyAgent, journal: Journal, { signal }: RunOptions = {}): Scope => {
    holdToolsOf(agent);
    return rootScope(siteOf(run, options), agent.name, journal, signal);
  };
  // Inside the scope, because restoring a state looks its tools up.
  const restore = (scope: Scope, agent: AnyAgent, state: string, context?: unknown) =>
    inScope(scope, (): Promise<RunState<unknown, AnyAgent>> => {
      if (context === undefined) return RunState.fromString(agent, state);
      return RunState.fromStringWithContext(
        agent,
        state,
        context instanceof RunContext ? context : new RunContext(context),
      );
    });

  const begin = async (agent: AnyAgent, input: Input, runOptions: RunOptions = {}): Promise<Result> => {
    if (typeof input === "string" || Array.isArray(input)) {
      return start(runner, scopeFor(agent, newJournal(), runOptions), agent, input, runOptions);
    }
    throw new HoldpointError("invalid_input", "run: the input must be text or items. To go on, use save and resume.");
  };

  const resume = async (agent: AnyAgent, saved: string, runOptions: RunOptions = {}): Promise<Result> => {
    const { journal, state: text } = readSaved(saved);
    const scope = scopeFor(agent, journal, runOptions);
    const state = await restore(scope, agent, text, runOptions.context);
    await resumePausedTurns(scope, state);
    return start(runner, scope, agent, state, runOptions);
  };

  return {
    run: begin as Start<Input>,
    resume: resume as Start<string>,
    save({ state }) {
      const journal = journals.get(state);
      if (!journal) throw new HoldpointError("invalid_input", "save: that result did not come from run or resume.");
      return writeSaved(journal, state.toString());
    },
    async cancel(agent, saved) {
      const { journal, state: text } = readSaved(saved);
      const scope = scopeFor(agent, journal);
      const state = await restore(scope, agent, text);
      const answers = new Map<string, ToolAnswer>();
      for (const { round, path } of journal.paused) {
        for (const [id, answer] of await withdraw(scope.site, round)) if (path === "") answers.set(id, answer);
      }
      return closeHistory(state, journal, (call) => answers.get(call.callId) ?? refusal(call.name, "abandoned"));
    },
  };
}
