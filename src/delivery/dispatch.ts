// Runs a server's outbox workers, one for each destination, and cleans the outbox up every hour.
import { callerWithSlackId } from "../accounts/caller.js";
import { type Destination, type DestinationHost, isNoticeEvent } from "../core/notice.js";
import type { LedgerContext } from "../ledger/context.js";
import { callerInbox } from "../ledger/inbox/inbox.js";
import { sleep } from "../runtime/signals.js";
import { allDestinations } from "../store/outbox-destinations.js";
import type { Store } from "../store/store.js";
import { errorKind } from "./attempt.js";
import { cleanUpOutbox } from "./clean-up.js";
import { register } from "./lease.js";
import { OutboxWorker, type OutboxWorkerSetup } from "./outbox-worker.js";

const CLEAN_UP_EVERY_MS = 3_600_000;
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

async function cleanUp(store: Store, warn: Warn): Promise<void> {
  try {
    for (const { destination, abandoned, forgotten } of await cleanUpOutbox(store)) {
      if (abandoned > 0) warn({ destination, notices: abandoned }, "notices that could not be sent are given up");
      if (forgotten) warn({ destination }, "a destination that no server has had for a week is forgotten");
    }
  } catch (error) {
    warn({ cause: errorKind(error) }, "the outbox could not be tidied");
  }
}

async function keepListening(destination: Destination, host: DestinationHost, stopping: AbortSignal): Promise<void> {
  while (destination.listen && !stopping.aborted) {
    await destination
      .listen(host, stopping)
      .catch((error: unknown) => host.disconnected(`listening threw ${errorKind(error)}`));
    await sleep(LISTEN_AGAIN_MS, stopping);
  }
}

function hostOf(
  context: LedgerContext,
  worker: OutboxWorker,
  linkTo: DestinationHost["linkTo"],
  warn: DestinationHost["warn"],
): DestinationHost {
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
  await cleanUp(store, warn);
  for (const { name } of await store.read(allDestinations)) {
    if (destinations.some((each) => each.name === name)) continue;
    warn({ destination: name }, "not in this server's settings, so its notices wait for a server that has it");
  }

  const stopping = new AbortController();
  const work: Promise<void>[] = [];
  let cleaning = Promise.resolve();
  const timer = setInterval(() => {
    cleaning = cleaning.then(() => cleanUp(store, warn));
  }, CLEAN_UP_EVERY_MS).unref();

  const serve = async (destination: Destination, linkTo: DestinationHost["linkTo"]): Promise<void> => {
    const worker = new OutboxWorker({ ...options, store, linkTo }, destination);
    const subscription = feed.subscribe(undefined, ({ event }) => {
      if (destination.events.includes(event.type) && isNoticeEvent(event)) worker.wake();
    });
    const host = hostOf(context, worker, linkTo, (cause) =>
      warn({ destination: destination.name, cause }, "answers may be missed"),
    );
    // If the store is unreachable, the feed and the worker each try again.
    await subscription.ready.catch(() => {});
    await Promise.all([worker.run(stopping.signal), keepListening(destination, host, stopping.signal)]);
    subscription.stop();
  };

  return {
    start(address) {
      const linkTo: DestinationHost["linkTo"] = (request) => address && `${address}/#/requests/${request}`;
      if (!stopping.signal.aborted) work.push(...destinations.map((destination) => serve(destination, linkTo)));
    },
    async stop() {
      stopping.abort();
      clearInterval(timer);
      await Promise.all([...work, cleaning]);
    },
  };
}
