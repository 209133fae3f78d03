import { NOTICE_TYPES, type NoticeType } from "../core/notice.js";
import type { Check } from "../core/options.js";
import { checkSection, refuseSetting, type SettingPath } from "../core/settings.js";
import { ENDPOINT } from "./post.js";

export interface WebhookOptions {
  /** What the store, the logs and the metrics know it by. */
  name: string;
  url: string;
  /** `whsec_` and base64. While you rotate, give both: each signs. */
  secret: string | readonly string[];
  /** Default: all. */
  events?: readonly NoticeType[];
}

function isSecret(value: unknown): boolean {
  const key = typeof value === "string" ? (/^whsec_(.+)$/.exec(value)?.[1] ?? "") : "";
  const bytes = Buffer.from(key, "base64");
  return bytes.toString("base64") === key && bytes.length >= 24 && bytes.length <= 64;
}

function isFilledWith(value: unknown, accepts: (item: unknown) => boolean): boolean {
  return Array.isArray(value) && value.length > 0 && value.every(accepts);
}

const CHECKS: Record<keyof WebhookOptions, Check> = {
  name: [
    (value) => typeof value === "string" && /^[\w.-]{1,64}$/.test(value),
    "up to 64 of A-Z, a-z, 0-9, _, . and -, with no space",
  ],
  url: ENDPOINT,
  secret: [
    (value) => isSecret(value) || isFilledWith(value, isSecret),
    'whsec_ and 24 to 64 random bytes in base64, or a list of such. To make one: echo "whsec_$(openssl rand -base64 32)"',
  ],
  events: [
    (value) => isFilledWith(value, (type) => NOTICE_TYPES.includes(type as NoticeType)),
    `a list from ${NOTICE_TYPES.join(", ")}`,
  ],
};

export function checkWebhooks(path: SettingPath, webhooks: readonly WebhookOptions[]): void {
  for (const [index, webhook] of webhooks.entries()) {
    checkSection([...path, index], webhook, CHECKS, ["name", "url", "secret"]);
    if (webhooks.findIndex(({ name }) => name === webhook.name) < index) {
      refuseSetting([...path, index, "name"], "is also an earlier webhook's. Give each its own");
    }
  }
}
