// The package's `holdpoint/server`.
import type { Handler } from "../server/handler.js";
import { warnOfDefaults } from "./production-defaults.js";
import { type HandlerOptions, wireHandler } from "./wire-handler.js";

export type { Identity } from "../server/options.js";
export type { OidcOptions } from "../server/sso/options.js";
export type { NotifyOptions } from "./notify-options.js";
export type { Handler, HandlerOptions };

/** Opens the store and gives the API and the inbox, to mount in your own server. Every option has a default. */
export async function createHandler(options: HandlerOptions = {}): Promise<Handler> {
  const { handler } = await wireHandler(options);
  warnOfDefaults("createHandler", options);
  return handler;
}
