import type { Signal } from "./halt.js";

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Resolves after `ms`, or as soon as the signal aborts. Never rejects. */
export function pause(ms: number, signal?: Signal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, Math.max(0, Math.min(ms, LONGEST_TIMER_MS)));
    signal?.addEventListener("abort", end);
  });
}

/**
 * Like a `Halt`, for code that needs a real `AbortSignal`. Abort it when done, which lets go of the signals:
 * `AbortSignal.any` leaks on long-lived ones in Node 20.
 */
export function following(...signals: (Signal | undefined)[]): AbortController {
  const controller = new AbortController();
  const abort = (): void => controller.abort((signals.find((signal) => signal?.aborted) as AbortSignal).reason);
  if (signals.some((signal) => signal?.aborted)) {
    abort();
    return controller;
  }
  for (const signal of signals) signal?.addEventListener("abort", abort);
  controller.signal.addEventListener("abort", () => {
    for (const signal of signals) signal?.removeEventListener("abort", abort);
  });
  return controller;
}

/** Takes the step after each pause of `ms`, until the signal aborts. */
export async function repeat(ms: number, until: Signal, step: () => Promise<unknown>): Promise<void> {
  for (await pause(ms, until); !until.aborted; await pause(ms, until)) await step();
}
