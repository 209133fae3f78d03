// Tools that a host runs itself. The gate only says whether it may, and records the outcome that the host reports.
import { describeError } from "../core/errors.js";
import type { HostReport, ThreadName } from "../core/ledger.js";
import type { Tool } from "./define-tool.js";
import type { GateDependencies } from "./dependencies.js";
import { outputAsJson } from "./results.js";
import { type ReadyTool, readyTool } from "./toolbox.js";

export type HostedTool = Omit<Tool, "run" | "retry" | "timeoutMs" | "verify">;

export type HostOutcome = { status: "succeeded"; output?: unknown } | { status: "failed"; error: unknown };

function neverRun(): never {
  throw new Error("The host runs this tool.");
}

/** A call to it that may run ends `released`, for one caller only: to any other it is `unknown` until reported. */
export async function hostedTool(tool: HostedTool): Promise<ReadyTool> {
  return { ...(await readyTool({ ...tool, run: neverRun, retry: false })), hosted: true };
}

/** False if the thread has no released call with the host's id, as after a denial or an earlier report. */
export function reportOutcome(
  { ledger, track }: GateDependencies,
  { owner, thread }: ThreadName,
  callId: string,
  outcome: HostOutcome,
): Promise<boolean> {
  return track(async () => {
    const { limits } = await ledger.terms([]);
    const ending: HostReport["ending"] =
      outcome.status === "succeeded"
        ? { cause: "returned", ...outputAsJson(outcome.output, limits.resultBytes) }
        : { cause: "threw", reason: describeError(outcome.error) };
    return ledger.report({ owner, thread, callId, ending });
  });
}
