// Waiting and cancelling, with the platform's AbortSignal.

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Thousands of waits can depend on one gate's or server's signal. Node walks all of a signal's listeners to add or
 * remove one, and warns past ten, so each signal gets one real listener, which calls these.
 */
const listenersOf = new WeakMap<AbortSignal, Set<() => void>>();

function callListeners(this: AbortSignal): void {
  for (const listener of listenersOf.get(this) ?? []) listener();
}

export function addAbortListener(signal: AbortSignal, listener: () => void): void {
  const listeners = listenersOf.get(signal) ?? new Set();
  if (listeners.size === 0) signal.addEventListener("abort", callListeners);
  listenersOf.set(signal, listeners.add(listener));
}

export function removeAbortListener(signal: AbortSignal, listener: () => void): void {
  const listeners = listenersOf.get(signal);
  if (listeners?.delete(listener) && listeners.size === 0) signal.removeEventListener("abort", callListeners);
}

/** Calls the listener if the signal aborts later. Returns the function that removes it. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal) addAbortListener(signal, listener);
  return () => signal && removeAbortListener(signal, listener);
}

/** Settles as the work does, or gives undefined if `ms` pass or the signal aborts first. */
export function within<Result>(
  work: Promise<Result> | undefined,
  ms: number,
  signal?: AbortSignal,
): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const end = (result?: Result | Promise<Result>): void => {
      clearTimeout(timer);
      stopListening();
      resolve(result);
    };
    const timer = setTimeout(end, Math.max(0, Math.min(ms, LONGEST_TIMER_MS)));
    const stopListening = onAbort(signal, end);
    work?.then(end, () => end(work));
    // Work that has already ended still counts.
    if (signal?.aborted) queueMicrotask(end);
  });
}

/** Resolves after `ms`, or as soon as the signal aborts. Never rejects. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return within<void>(undefined, ms, signal);
}

/**
 * A controller that also aborts when any of these signals does, with that signal's reason. Abort it when done, which
 * unlinks it. `AbortSignal.any` has no way to unlink, and leaks on long-lived signals in Node 20.
 */
export function linkedController(...signals: (AbortSignal | null | undefined)[]): AbortController {
  const controller = new AbortController();
  const abort = (): void => controller.abort(signals.find((signal) => signal?.aborted)?.reason);
  if (signals.some((signal) => signal?.aborted)) {
    abort();
    return controller;
  }
  for (const signal of signals) if (signal) addAbortListener(signal, abort);
  addAbortListener(controller.signal, () => {
    for (const signal of signals) if (signal) removeAbortListener(signal, abort);
  });
  return controller;
}

/** Calls `step` after `firstMs` and then every `ms`, not counting the time that it takes, until the signal aborts. */
export async function repeat(
  ms: number,
  until: AbortSignal,
  step: () => Promise<unknown>,
  firstMs: number = ms,
): Promise<void> {
  for (await sleep(firstMs, until); !until.aborted; await sleep(ms, until)) await step();
}
