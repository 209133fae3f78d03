import { pino } from "pino";
import { DEFAULT_LEASE_MS } from "../core/limits.js";
import { openDispatcher } from "../delivery/dispatch.js";
import { openLedger } from "../ledger/open-ledger.js";
import { ledgerService } from "../ledger/service.js";
import { checkRetention, type RetentionOptions } from "../ledger/upkeep/retention.js";
import { type Check, checkOptions, is, listOf, refuseOption, withOptionPath } from "../schema/options.js";
import { type Handler, handlerFor } from "../server/handler.js";
import type { Authenticate, Log } from "../server/options.js";
import { siteAt } from "../server/site.js";
import { checkOidc, type OidcOptions } from "../server/sso/options.js";
import type { Store } from "../store/store.js";
import { startBackgroundJobs } from "./background-jobs.js";
import { LEDGER_CHECKS, type LedgerOptions, limitsWith } from "./ledger-options.js";
import { checkNotify, DEFAULT_SEND_TIMEOUT_MS, destinationsOf, type NotifyOptions } from "./notify-options.js";
import { locateStore, openStore } from "./open-store.js";
import { openPolicy } from "./policy-file.js";
import { policyReviewer } from "./policy-reviewer.js";

export interface HandlerOptions extends LedgerOptions {
  /** The address at which people reach it, with the path that it is mounted under. */
  url?: string;
  /** Names that it answers to besides that of `url`, `localhost` and IP addresses. */
  hosts?: readonly string[];
  /** Takes the place of Holdpoint's own accounts. Its keys still work. */
  authenticate?: Authenticate;
  /** Single sign-on. */
  oidc?: OidcOptions;
  /** Where to send notices of requests and outcomes. */
  notify?: NotifyOptions;
  /** Prune what is older than this. Default: nothing is pruned. */
  retention?: RetentionOptions;
  /** Default: warnings and errors, as JSON lines on standard error. */
  log?: Log;
}

const isLog = (value: unknown): boolean =>
  ["debug", "info", "warn", "error"].every((level) => typeof Object(value)[level] === "function");

export const HANDLER_CHECKS: Record<keyof HandlerOptions, Check> = {
  ...LEDGER_CHECKS,
  url: is.name,
  hosts: listOf(is.name),
  authenticate: is.function,
  oidc: is.anything,
  notify: is.anything,
  retention: is.anything,
  log: [isLog, "a logger with debug, info, warn and error"],
};

/** All that can be checked without opening anything. A settings file calls it too, to give a mistake its line. */
export function checkHandlerOptions(options: HandlerOptions): void {
  const subject = "createHandler";
  checkOptions(subject, options, HANDLER_CHECKS);
  if (options.approvers?.some((approver) => approver.person)) {
    refuseOption([subject, "approvers"], "must be automatic. People answer in the inbox");
  }
  withOptionPath([subject, "url"], () => siteAt(options.url, []));
  limitsWith(subject, options.limits);
  if (options.store !== undefined) withOptionPath([subject, "store"], () => locateStore(options.store));
  if (options.oidc !== undefined) checkOidc([subject, "oidc"], options.oidc);
  if (options.oidc && options.authenticate)
    refuseOption([subject, "oidc"], "cannot go with authenticate, which signs people in");
  if (options.notify !== undefined) checkNotify([subject, "notify"], options.notify);
  if (options.retention !== undefined) checkRetention([subject, "retention"], options.retention);
}

export function jsonLog(level: string): Log {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: undefined, formatters, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}

/** `holdpoint serve` gives `listening`. Nothing is sent until that has the address, which stands in for a missing `url`. */
export async function wireHandler(
  options: HandlerOptions,
  listening?: Promise<string>,
): Promise<{ handler: Handler; store: Store }> {
  checkHandlerOptions(options);
  const { authenticate, approvers = [], leaseMs = DEFAULT_LEASE_MS, log = jsonLog("warn") } = options;
  const site = siteAt(options.url, options.hosts ?? []);
  const limits = limitsWith("createHandler", options.limits);
  const policy = await openPolicy(options.policy, process.cwd(), ({ message }) =>
    log.error({ error: message }, "the last good policy stays in force"),
  );
  const destinations = await destinationsOf(options.notify ?? {});
  // Last, so that a mistake above leaves no file behind and nothing open.
  const store = await openStore(options.store);
  const ledger = openLedger({
    store,
    policy,
    limits,
    leaseMs,
    approvers: [...approvers],
    reviewerFrom: policyReviewer,
  });
  const timeoutMs = options.notify?.timeoutMs ?? DEFAULT_SEND_TIMEOUT_MS;
  const dispatcher = await openDispatcher(ledger.context, {
    destinations,
    leaseMs,
    timeoutMs,
    warn: (fields, message) => log.warn(fields, message),
  }).catch((error: unknown) => ledger.close().then(() => Promise.reject(error)));
  void Promise.resolve(listening).then((own) => dispatcher.start(site.origin ? site.origin + site.prefix : own));
  const stopBackgroundJobs = startBackgroundJobs({ store, log, retention: options.retention, destinations, timeoutMs });
  const close = (): Promise<void> => Promise.all([dispatcher.stop(), stopBackgroundJobs()]).then(ledger.close);
  const server = { site, log, authenticate, oidc: options.oidc };
  const handler = handlerFor(ledgerService(ledger.context), close, server, { ownsProcess: listening !== undefined });
  return { handler, store };
}
