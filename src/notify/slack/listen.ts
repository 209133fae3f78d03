// Socket Mode: one connection, opened again whenever it ends.
import type { SocketModeClient } from "@slack/socket-mode";
import type { DestinationHost } from "../../core/notice.js";
import { linkedController, sleep, within } from "../../runtime/signals.js";
import type { Workspace } from "./authorize.js";
import { handleClick } from "./click.js";
import { type Clients, TIMEOUT_MS } from "./clients.js";
import { failureOf } from "./failure.js";
import { parsePayload } from "./payload.js";
import { type Acknowledge, handleSubmission } from "./submission.js";

const FIRST_DELAY_MS = 250;
const WARN_AT_DELAY_MS = 1000;
const MAX_DELAY_MS = 30_000;
const KEEPS_ENDING =
  "Slack keeps ending the connection. Check that Socket Mode is on, and that at most ten servers use it";

interface Envelope {
  body: unknown;
  ack: Acknowledge;
}

async function handle(workspace: Workspace, { body, ack }: Envelope): Promise<void> {
  // The person meant it, even if the connection has closed since.
  const acknowledge: Acknowledge = (response) => ack(response).catch(() => {});
  const payload = parsePayload(body);
  if (payload?.type === "view_submission") return handleSubmission(workspace, payload, acknowledge);
  await acknowledge();
  if (payload) await handleClick(workspace, payload);
}

/** Resolves when the connection ends. Throws if it never began. */
async function stayConnected(socket: SocketModeClient, host: DestinationHost, signal: AbortSignal): Promise<void> {
  const ended = linkedController(signal);
  socket.once("disconnected", () => ended.abort());
  try {
    const greeted = await within(
      socket.start().then(() => true),
      2 * TIMEOUT_MS,
      ended.signal,
    );
    if (!greeted) throw new Error("Slack sent no greeting.");
    host.connected();
    while (!ended.signal.aborted) await sleep(Number.POSITIVE_INFINITY, ended.signal);
  } finally {
    ended.abort();
    await socket.disconnect();
  }
}

export async function listen(clients: Clients, host: DestinationHost, signal: AbortSignal): Promise<void> {
  const web = clients.web(signal);
  const underWay = new Set<Promise<void>>();
  const take = (workspace: Workspace, envelope: Envelope): void => {
    const work = handle(workspace, envelope)
      .catch((error: unknown) => {
        if (!signal.aborted) host.warn(`A reply to a click was lost: ${failureOf(error).cause}`);
      })
      .finally(() => underWay.delete(work));
    underWay.add(work);
  };

  let delayMs = 0;
  while (!signal.aborted) {
    const began = Date.now();
    let leastMs = 0;
    try {
      const { team_id, enterprise_id } = await web.auth.test();
      const workspace = { web, host, teams: [team_id, enterprise_id].flatMap((id) => id || []) };
      const socket = clients.socket(signal);
      socket.on("slack_event", (envelope: Envelope) => take(workspace, envelope));
      await stayConnected(socket, host, signal);
      // Slack ends every connection after some hours. One that ends at once is not to be opened in a tight loop.
      if (Date.now() - began > MAX_DELAY_MS) delayMs = 0;
      else if (delayMs >= WARN_AT_DELAY_MS && !signal.aborted) host.disconnected(KEEPS_ENDING);
    } catch (error) {
      const { cause, afterMs = 0 } = failureOf(error);
      if (!signal.aborted) host.disconnected(`Clicks cannot be received: ${cause}`);
      leastMs = afterMs;
    }
    await sleep(Math.max(delayMs, leastMs), signal);
    delayMs = Math.min(2 * delayMs || FIRST_DELAY_MS, MAX_DELAY_MS);
  }
  await Promise.all(underWay);
}
