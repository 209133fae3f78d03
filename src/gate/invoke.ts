import { describeError } from "../core/errors.js";
import { Halt, type Signal } from "../core/halt.js";
import { pause } from "../core/pause.js";
import { leavesOutcomeOpen } from "./unknown-outcome.js";

export type Finish =
  { cause: "returned"; value: unknown } | { cause: "threw" | "interrupted"; reason: string; value?: undefined };

interface Invocation {
  finish: Finish;
  /** Present if we stopped waiting: how the function ends after all, if it ever does. */
  late?: Promise<Finish>;
}

/** Calls a tool's function, and gives up on it after `timeoutMs` or when `abandoning` aborts. */
export async function invoke(
  call: () => unknown,
  stop: AbortController,
  { timeoutMs, abandoning }: { timeoutMs: number | undefined; abandoning: Signal },
): Promise<Invocation> {
  const running = (async () => call())().then(
    (value): Finish => ({ cause: "returned", value }),
    (error: unknown): Finish => ({
      // Whatever a tool throws once it was told to stop, it was stopped part way.
      cause: stop.signal.aborted || leavesOutcomeOpen(error) ? "interrupted" : "threw",
      reason: describeError(error),
    }),
  );
  const over = new Halt(abandoning);
  const finish = await Promise.race([running, pause(timeoutMs ?? Infinity, over)]);
  over.abort();
  if (finish) return { finish };

  const reason = abandoning.aborted ? "The gate was closed while it ran." : `It did not finish within ${timeoutMs} ms.`;
  stop.abort(new DOMException(reason, abandoning.aborted ? "AbortError" : "TimeoutError"));
  return { finish: { cause: "interrupted", reason }, late: running };
}
