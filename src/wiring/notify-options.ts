// The operator's settings are the only place where a destination is named.
import type { Destination } from "../core/notice.js";
import { checkNtfy, type NtfyOptions, ntfyDestination } from "../notify/ntfy.js";
import { checkSlack, type SlackOptions } from "../notify/slack/options.js";
import { checkWebhooks, type WebhookOptions } from "../notify/webhook-options.js";
import { type Check, checkOptions, is, type OptionPath } from "../schema/options.js";

export const DEFAULT_SEND_TIMEOUT_MS = 15_000;

export interface NotifyOptions {
  webhooks?: readonly WebhookOptions[];
  ntfy?: NtfyOptions;
  slack?: SlackOptions;
  /** How long one attempt may take. Default: 15 s. */
  timeoutMs?: number;
}

const CHECKS: Record<keyof NotifyOptions, Check> = {
  webhooks: [Array.isArray, 'a list, with "- " before each webhook'],
  ntfy: is.anything,
  slack: is.anything,
  timeoutMs: is.count,
};

export function checkNotify(path: OptionPath, notify: NotifyOptions): void {
  checkOptions(path, notify, CHECKS);
  if (notify.webhooks) checkWebhooks([...path, "webhooks"], notify.webhooks);
  if (notify.ntfy !== undefined) checkNtfy([...path, "ntfy"], notify.ntfy);
  if (notify.slack !== undefined) checkSlack([...path, "slack"], notify.slack);
}

/** Loads only what the settings use. Nothing connects yet. */
export async function destinationsOf(notify: NotifyOptions): Promise<Destination[]> {
  const destinations: Destination[] = [];
  for (const webhook of notify.webhooks ?? []) {
    destinations.push((await import("../notify/webhook.js")).webhookDestination(webhook));
  }
  if (notify.ntfy) destinations.push(ntfyDestination(notify.ntfy));
  if (notify.slack) {
    const { slackDestinations } = await import("../notify/slack/destinations.js");
    destinations.push(...(await slackDestinations(notify.slack)));
  }
  return destinations;
}
