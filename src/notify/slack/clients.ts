// Slack's own packages, loaded on demand and set up so that they neither retry, hang nor log.
import type { SocketModeClient } from "@slack/socket-mode";
import type { Logger, WebClient, WebClientOptions } from "@slack/web-api";
import { HoldpointError } from "../../core/errors.js";
import { checkPeers } from "../../runtime/peers.js";
import { linkedController } from "../../runtime/signals.js";
import type { SlackOptions } from "./options.js";

export const TIMEOUT_MS = 10_000;

export interface Clients {
  /** Its calls end when the signal aborts. */
  web(signal: AbortSignal): WebClient;
  /** For one connection. The package's own reconnecting throws where nobody can catch it, so that is off. */
  socket(signal: AbortSignal): SocketModeClient;
}

async function loadPackages() {
  checkPeers("Slack", "@slack/web-api", "@slack/socket-mode");
  try {
    return await Promise.all([import("@slack/web-api"), import("@slack/socket-mode")]);
  } catch (cause) {
    if (!/MODULE_NOT_FOUND$/.test(String(Object(cause).code))) throw cause;
    const message = "Slack needs its own packages. Run: npm install @slack/web-api @slack/socket-mode";
    throw new HoldpointError("invalid_input", message, { cause });
  }
}

function fetchUntil(stop: AbortSignal): WebClientOptions["fetch"] {
  return async (url, init) => {
    const either = linkedController(stop, init?.signal);
    try {
      const response = await fetch(url, { ...init, signal: either.signal });
      // Read here, so that the signals cover the body too.
      return new Response(await response.arrayBuffer(), response);
    } finally {
      either.abort();
    }
  };
}

export async function loadClients({ botToken, appToken, apiUrl }: SlackOptions): Promise<Clients> {
  const [{ WebClient, LogLevel }, { SocketModeClient }] = await loadPackages();
  // What they log can quote a reply, a payload or the socket's ticket.
  const drop = (): void => {};
  const logger: Logger = {
    ...{ debug: drop, info: drop, warn: drop, error: drop, setLevel: drop, setName: drop },
    getLevel: () => LogLevel.ERROR,
  };
  const settings = (signal: AbortSignal): WebClientOptions => ({
    slackApiUrl: apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: TIMEOUT_MS,
    fetch: fetchUntil(signal),
  });
  return {
    web: (signal) => new WebClient(botToken, { ...settings(signal), logger }),
    socket: (signal) =>
      new SocketModeClient({
        appToken,
        logger,
        autoReconnectEnabled: false,
        clientPingTimeout: TIMEOUT_MS,
        clientOptions: settings(signal),
      }),
  };
}
