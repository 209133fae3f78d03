import { HoldpointError } from "../core/errors.js";
import { type AuditEvent, EVENT_TYPES, type EventType } from "../core/events.js";
import { newId } from "../core/ids.js";
import type { Inbox, PersonalInbox, SignedInPerson } from "../core/inbox.js";
import type { Erased } from "../core/ledger.js";
import type { Round } from "../core/round.js";
import { osUser } from "../runtime/process.js";
import { checkOptions, is, oneOf } from "../schema/options.js";
import type { GateDependencies } from "./dependencies.js";
import { Listeners } from "./listeners.js";
import { personalInbox } from "./personal-inbox.js";
import { toRound } from "./results.js";
import { RoundHandle } from "./round-handle.js";
import { makeRun, type Run } from "./run.js";
import { type RunOptions, rootContext } from "./run-context.js";
import { WAIT_CHECKS, type WaitOptions } from "./submit.js";

const DEFAULT_GRACE_MS = 5000;

/** A round whose results no caller has had. */
export interface ResumableRound extends Omit<Round, "results"> {
  owner: string;
  thread: string;
  key?: string;
}

export interface Gate {
  /** Sees everything, and whoever its `by` names counts as an admin. For a signed-in user, take `inbox.as(user)`. */
  readonly inbox: Inbox & {
    /** The inbox as that person would have it on a server. */
    as(person: SignedInPerson): PersonalInbox;
  };
  /** Says who is calling. Start one for each conversation, or for each request to your app. */
  run(options?: RunOptions): Run;
  /** The rounds whose results no caller has had, of gates with this one's name, oldest first. */
  resumable(): Promise<ResumableRound[]>;
  /**
   * Goes on with a round as `execute` would, under its stored folder and permissions, and announces its open request
   * again. If this gate lacks one of its tools, it throws `unknown_tool` and changes nothing.
   */
  resume(round: string, options?: WaitOptions): Promise<Round>;
  /** Erases a thread's rounds, keys, grants and secrets, but not its audit events. Default owner: the OS user. */
  deleteThread(thread: { owner?: string; thread: string }): Promise<void>;
  /**
   * Erases all that is stored of an owner's calls, audit events included, and cancels those that wait. It is refused
   * while one is running or unknown. On a server it takes an admin.
   */
  erase(target: { owner: string }): Promise<Erased>;
  /**
   * Calls the listener after each commit that concerns a gate of this name, in any process. It may decide, and
   * it may throw. Returns a function that removes it.
   */
  on<Type extends EventType>(type: Type, listener: (event: AuditEvent<Type>) => unknown): () => void;
  on(type: "*", listener: (event: AuditEvent) => unknown): () => void;
  /** Waiting rounds return `pending` and stay open. A running tool gets `graceMs` (5 s); then it is `unknown`. */
  close(options?: { graceMs?: number }): Promise<void>;
}

export interface GateSetup
  extends Pick<GateDependencies, "name" | "ledger" | "tools" | "leaseMs" | "traceArguments" | "attend" | "inboxOf"> {
  inbox: Inbox;
  erase(owner: string): Promise<Erased>;
  /** Closes the ledger, once the gate has finished with it. */
  release(): Promise<void>;
}

async function resume(dependencies: GateDependencies, round: string, options: WaitOptions): Promise<Round> {
  checkOptions("resume", options, WAIT_CHECKS);
  const { ledger, leaseMs } = dependencies;
  const view = await ledger.resume({ round, gate: dependencies.name, tools: [...dependencies.tools.keys()] });
  const waiter = newId();
  if (view.leased) await ledger.renew({ round, holder: waiter, leaseMs });
  return new RoundHandle(dependencies, view, { waiter, signal: options.signal }).runAll(options.waitMs ?? Infinity);
}

async function resumable({ ledger, name }: GateDependencies): Promise<ResumableRound[]> {
  return (await ledger.resumable(name)).map((view) => {
    const { results: _, ...round } = toRound(view, new Map(), view.state);
    return { ...round, owner: view.run.owner, thread: view.run.thread, key: view.key };
  });
}

function deleteThread({ ledger }: GateDependencies, name: Parameters<Gate["deleteThread"]>[0]): Promise<void> {
  checkOptions("deleteThread", name, { owner: is.name, thread: is.name }, { required: ["thread"] });
  return ledger.deleteThread({ owner: name.owner ?? osUser(), thread: name.thread });
}

/** The public gate, and its dependencies, which Holdpoint's own adapters and commands use directly. */
export function assembleGate({ inbox, erase, release, ...setup }: GateSetup): {
  gate: Gate;
  dependencies: GateDependencies;
} {
  const [closing, abandoning] = [new AbortController(), new AbortController()];
  const listeners = new Listeners(setup.ledger, setup.name);
  const inFlight = new Set<Promise<unknown>>();
  let closed: Promise<void> | undefined;

  const requireOpen = (): void => {
    if (closed) throw new HoldpointError("closed", "The gate has been closed.");
  };
  const track: GateDependencies["track"] = async (work) => {
    requireOpen();
    // So that a listener added a moment ago misses nothing of this work.
    const working = listeners
      .ready()
      .then(work)
      .finally(() => listeners.catchUp());
    inFlight.add(working);
    return working.finally(() => inFlight.delete(working));
  };
  const dependencies: GateDependencies = { ...setup, closing: closing.signal, abandoning: abandoning.signal, track };

  const close = async (graceMs: number): Promise<void> => {
    closing.abort();
    const timer = graceMs < 2 ** 31 ? setTimeout(() => abandoning.abort(), graceMs) : undefined;
    await Promise.allSettled(inFlight);
    clearTimeout(timer);
    await listeners.catchUp();
    listeners.stop();
    await release();
  };

  const gate: Gate = {
    inbox: { ...inbox, as: (person) => personalInbox(dependencies, person) },
    run: (options = {}) => makeRun(dependencies, rootContext(options)),
    resumable: () => track(() => resumable(dependencies)),
    resume: (round, options = {}) => track(() => resume(dependencies, round, options)),
    deleteThread: (name) => track(() => deleteThread(dependencies, name)),
    erase: (target) =>
      track(async () => {
        checkOptions("erase", target, { owner: is.name }, { required: ["owner"] });
        return erase(target.owner);
      }),
    on(type: EventType | "*", listener: (event: never) => unknown) {
      requireOpen();
      checkOptions("on", { type, listener }, { type: oneOf(["*", ...EVENT_TYPES]), listener: is.function });
      return listeners.add({ type, listener });
    },
    async close(options = {}) {
      checkOptions("close", options, { graceMs: is.duration });
      closed ??= close(options.graceMs ?? DEFAULT_GRACE_MS);
      await closed;
    },
  };
  return { gate, dependencies };
}
