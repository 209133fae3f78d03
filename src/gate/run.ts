import { HoldpointError } from "../core/errors.js";
import type { RunContext } from "../core/ledger.js";
import type { Round } from "../core/round.js";
import { checkOptions, is } from "../schema/options.js";
import { clip } from "../text/visible.js";
import type { GateDependencies } from "./dependencies.js";
import type { ToolCall } from "./inspect.js";
import { type ChildOptions, childContext } from "./run-context.js";
import { type ExecuteOptions, execute } from "./submit.js";

/** One agent at work in one thread. */
export interface Run {
  readonly id: string;
  /** Submits one model turn's calls, waits for whatever decision they need, and runs them. */
  execute(calls: readonly ToolCall[], options?: ExecuteOptions): Promise<Round>;
  /** Cancels the rounds of this run and its children, which then refuse new ones. */
  cancel(options?: { reason?: string }): Promise<void>;
  /** A run for a sub-agent, in the same thread, under the stricter of its own rules and its ancestors'. */
  child(options?: ChildOptions): Run;
}

/** What Holdpoint's own adapters need of a run, to bring it tools that its gate was not given. */
export interface RunInternals {
  dependencies: GateDependencies;
  context: RunContext;
}

const internals = new WeakMap<Run, RunInternals>();

export function internalsOf(run: Run): RunInternals {
  const found = internals.get(run);
  if (found) return found;
  throw new HoldpointError("invalid_input", "The first argument must be a run, from gate.run() or run.child().");
}

export function makeRun(dependencies: GateDependencies, context: RunContext): Run {
  const { owner, thread } = context;
  const id = context.lineage.at(-1)?.id ?? "";
  const run: Run = {
    id,
    execute: (calls, options) => execute(dependencies, context, calls, options),
    cancel: (options = {}) =>
      dependencies.track(async () => {
        checkOptions("cancel", options, { reason: is.text });
        const { limits } = await dependencies.ledger.terms([]);
        const reason = options.reason && clip(options.reason, limits.reasonCharacters);
        await dependencies.ledger.cancelRun({ owner, thread, run: id, reason });
      }),
    child: (options = {}) => makeRun(dependencies, childContext(context, options)),
  };
  internals.set(run, { dependencies, context });
  return run;
}
