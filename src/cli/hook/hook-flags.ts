import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { describeError, HoldpointError } from "../../core/errors.js";
import { parseDuration } from "../../text/duration.js";

/** How long past its wait the hook may take, whatever is stuck, before it gives up and denies. */
export const GRACE_MS = 10_000;
/** Hosts keep a time-out in a timer that overflows. */
const LONGEST_WAIT_MS = 7 * 86_400_000;

export interface HookFlags {
  wait?: number;
  policy?: string;
  store?: string;
  /** Outranks HOLDPOINT_URL, which a host may not pass on. */
  server?: string;
  /** Where an ordinary ask is answered: in the host's own prompt, or in the inbox. */
  answer?: "here" | "inbox";
}

export const ANSWER_PLACES = ["here", "inbox"] as const;

const TEXT = { type: "string" } as const;

export function checkWait(waitMs: number | undefined): number {
  if (waitMs !== undefined && waitMs <= LONGEST_WAIT_MS) return waitMs;
  throw new HoldpointError("invalid_input", "--wait must be a duration with its unit, such as 30s or 5m, up to 7d.");
}

/** With paths that mean the same from any folder. */
export function anchored<Flags extends HookFlags>(flags: Flags): Flags {
  const { policy, store } = flags;
  const isPath = store !== undefined && !/^\s*[a-z]{2,}:|^:memory:$|=/i.test(store);
  return { ...flags, policy: policy && resolve(policy), store: isPath ? resolve(store) : store };
}

/** The words after the host's name. Not by commander, which is slow to load and ends the process in its own way. */
export function parseHookFlags(args: string[]): HookFlags {
  try {
    const { wait, answer, ...rest } = parseArgs({
      args,
      options: { wait: TEXT, policy: TEXT, store: TEXT, server: TEXT, answer: TEXT },
    }).values;
    const place = ANSWER_PLACES.find((each) => each === answer);
    if (answer !== place) throw new Error("--answer must be here or inbox.");
    return anchored({ ...rest, answer: place, wait: wait === undefined ? undefined : checkWait(parseDuration(wait)) });
  } catch (error) {
    throw new HoldpointError("invalid_input", `The hook's command line is wrong: ${describeError(error)}`);
  }
}
