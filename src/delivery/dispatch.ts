// A server's side of the outbox.
import { setMaxListeners } from "node:events";
import { callerWithSlackId } from "../accounts/caller.js";
import { type Desk, type Destination, isNoticeEvent } from "../core/notice.js";
import type { LedgerContext } from "../ledger/context.js";
import { callerInbox } from "../ledger/inbox/inbox.js";
import { sleep } from "../runtime/signals.js";
import { allDestinations } from "../store/outbox-destinations.js";
import type { Store } from "../store/store.js";
import { kindOf } from "./attempt.js";
import { OutboxWorker, type OutboxWorkerSetup } from "./outbox-worker.js";
import { tidyOutbox } from "./tidy.js";
import { register } from "./turn.js";

const TIDY_EVERY_MS = 3_600_000;
const LISTEN_AGAIN_MS = 30_000;

type Warn = OutboxWorkerSetup["warn"];

interface DispatchOptions extends Pick<OutboxWorkerSetup, "leaseMs" | "timeoutMs" | "warn"> {
  destinations: readonly Destination[];
}

interface Dispatcher {
  /** Starts to send, with links to the cards under this address. */
  start(address: string | undefined): void;
  /** Resolves once nothing more is sent or heard. */
  stop(): Promise<void>;
}

async function tidy(store: Store, warn: Warn): Promise<void> {
  try {
    for (const { destination, abandoned, forgotten } of await tidyOutbox(store)) {
      if (abandoned > 0) warn({ destination, notices: abandoned }, "notices that could not be sent are given up");
      if (forgotten) warn({ destination }, "a destination that no server has had for a week is forgotten");
    }
  } catch (error) {
    warn({ cause: kindOf(error) }, "the outbox could not be tidied");
  }
}

async function keepListening(destination: Destination, desk: Desk, stopping: AbortSignal): Promise<void> {
  while (destination.listen && !stopping.aborted) {
    await destination
      .listen(desk, stopping)
      .catch((error: unknown) => desk.disconnected(`listening threw ${kindOf(error)}`));
    await sleep(LISTEN_AGAIN_MS, stopping);
  }
}

function deskOf(context: LedgerContext, worker: OutboxWorker, linkTo: Desk["linkTo"], warn: Desk["warn"]): Desk {
  return {
    linkTo,
    warn,
    connected: () => worker.noteConnection(),
    disconnected(cause) {
      worker.noteConnection(cause);
      warn(cause);
    },
    async inboxOfSlackUser(id) {
      const caller = await callerWithSlackId(context.store, id);
      return caller && { name: caller.name, inbox: callerInbox(context, caller) };
    },
  };
}

/** Once it has resolved, every process on the store queues notices for these destinations. */
export async function openDispatcher(context: LedgerContext, options: DispatchOptions): Promise<Dispatcher> {
  const { store, feed } = context;
  const { destinations, warn } = options;
  for (const destination of destinations) await register(store, destination);
  await tidy(store, warn);
  for (const { name } of await store.read(allDestinations)) {
    if (destinations.some((each) => each.name === name)) continue;
    warn({ destination: name }, "not in this server's settings, so its notices wait for a server that has it");
  }

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const work: Promise<void>[] = [];
  let tidying = Promise.resolve();
  const timer = setInterval(() => {
    tidying = tidying.then(() => tidy(store, warn));
  }, TIDY_EVERY_MS).unref();

  const serve = async (destination: Destination, linkTo: Desk["linkTo"]): Promise<void> => {
    const worker = new OutboxWorker({ ...options, store, linkTo }, destination);
    const subscription = feed.subscribe(undefined, ({ event }) => {
      if (destination.events.includes(event.type) && isNoticeEvent(event)) worker.wake();
    });
    const desk = deskOf(context, worker, linkTo, (cause) =>
      warn({ destination: destination.name, cause }, "answers may be missed"),
    );
    // If the store is away, the feed and the worker each try again.
    await subscription.ready.catch(() => {});
    await Promise.all([worker.run(stopping.signal), keepListening(destination, desk, stopping.signal)]);
    subscription.stop();
  };

  return {
    start(address) {
      const linkTo: Desk["linkTo"] = (request) => address && `${address}/#/requests/${request}`;
      if (!stopping.signal.aborted) work.push(...destinations.map((destination) => serve(destination, linkTo)));
    },
    async stop() {
      stopping.abort();
      clearInterval(timer);
      await Promise.all([...work, tidying]);
    },
  };
}
