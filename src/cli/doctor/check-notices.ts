// Reports on the delivery of notices, from the store's record of it. It sends nothing.
import { Connection } from "../../client/connection.js";
import { describeError, hasCode } from "../../core/errors.js";
import type { DestinationHealth } from "../../core/notice.js";
import { destinationHealth } from "../../delivery/health.js";
import { serverAddress } from "../../schema/urls.js";
import { formatDuration } from "../../text/duration.js";
import { openStore } from "../../wiring/open-store.js";
import type { StoreFlags } from "../flags.js";
import { savedSignIns, serverUrl } from "../remote-server.js";
import type { Finding } from "./finding.js";

/** A failure that has lasted this long is reported as failed. */
const LATE_MS = 300_000;
const WEEK_MS = 7 * 86_400_000;

const ago = (time: string): string => `${formatDuration(Date.now() - Date.parse(time))} ago`;

function verdictOn(health: DestinationHealth): [Finding["status"], string] {
  const { disabled, disconnected, served, retrying, oldestMs, lastFailure, lastAbandonedAt } = health;
  if (!served) {
    const hint = "Start one with it in --config, or leave it to be forgotten after a week";
    return ["warning", `was last in a running server's settings ${ago(health.lastServedAt)}. ${hint}`];
  }
  const cause = lastFailure ? `${lastFailure.cause}, ${ago(lastFailure.at)}` : "";
  if (disabled)
    return ["failed", `is disabled (${cause}). Fix it and restart a server, or take it out of the settings`];
  if (disconnected) return ["failed", `takes no answers (${disconnected})`];
  if (retrying > 0) return [oldestMs < LATE_MS ? "warning" : "failed", `is failing (${cause})`];
  if (oldestMs >= LATE_MS) return ["warning", "is behind"];
  if (lastAbandonedAt && Date.now() - Date.parse(lastAbandonedAt) < WEEK_MS) {
    return ["warning", `has had ${health.abandoned} given up, the last ${ago(lastAbandonedAt)}`];
  }
  return ["ok", "has no failing notice"];
}

function findingOn(health: DestinationHealth): Finding {
  const [status, verdict] = verdictOn(health);
  const { name, waiting, oldestMs } = health;
  const backlog = waiting === 0 ? "None waits" : `${waiting} waiting, the oldest for ${formatDuration(oldestMs)}`;
  return { subject: "notices", status, text: `${name} ${verdict}. ${backlog}.` };
}

async function fromServer(url: string): Promise<DestinationHealth[]> {
  // A shell that has an agent's key never gets the person's sign-in.
  const connection = new Connection(url, process.env.HOLDPOINT_KEY || savedSignIns()[serverAddress(url)]?.token);
  const reply = connection.send<{ destinations: DestinationHealth[] }>("GET", "destinations");
  return (await reply.finally(() => connection.close())).destinations;
}

async function fromStore({ store: location }: StoreFlags): Promise<DestinationHealth[]> {
  const store = await openStore(location);
  return destinationHealth(store).finally(() => store.close());
}

/** One finding for each destination. */
export async function checkNotices(flags: StoreFlags): Promise<Finding[]> {
  const url = serverUrl(flags);
  try {
    return (await (url === undefined ? fromStore(flags) : fromServer(url))).map(findingOn);
  } catch (error) {
    if (!hasCode(error, "forbidden")) return [{ subject: "notices", status: "failed", text: describeError(error) }];
    const text = "To check the delivery of notices, unset HOLDPOINT_KEY and sign in as an admin: holdpoint login";
    return [{ subject: "notices", status: "skipped", text }];
  }
}
