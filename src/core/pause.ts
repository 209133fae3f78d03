// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Resolves after `ms`, or as soon as the signal aborts. Never rejects. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, Math.min(ms, LONGEST_TIMER_MS));
    signal?.addEventListener("abort", end);
  });
}

/**
 * A controller that aborts when any of the signals does. Abort it when done, which lets go of them:
 * `AbortSignal.any` leaks on long-lived signals in Node 20.
 */
export function following(...signals: (AbortSignal | undefined)[]): AbortController {
  const controller = new AbortController();
  const abort = (event: Event): void => controller.abort((event.target as AbortSignal).reason);
  const already = signals.find((signal) => signal?.aborted);
  if (already) {
    controller.abort(already.reason);
    return controller;
  }
  for (const signal of signals) signal?.addEventListener("abort", abort);
  controller.signal.addEventListener("abort", () => {
    for (const signal of signals) signal?.removeEventListener("abort", abort);
  });
  return controller;
}
