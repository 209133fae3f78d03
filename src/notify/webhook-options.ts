import { NOTICE_TYPES, type NoticeType } from "../core/notice.js";
import type { Check } from "../schema/options.js";
import { checkOptions, type OptionPath, refuseOption } from "../schema/options.js";
import { parseDuration } from "../text/duration.js";
import { ENDPOINT } from "./post.js";

export interface WebhookOptions {
  /**
   * What the store, the logs and the metrics know it by. A new name is a new destination; a new `url` keeps the queue.
   */
  name: string;
  url: string;
  /** `whsec_` and 24 to 64 bytes in base64. While you rotate, give both: each signs. */
  secret: string | readonly string[];
  /** Default: all. With `checkpointEvery`, it may be empty. */
  events?: readonly NoticeType[];
  /** Also send a checkpoint of the audit trail this often, such as `1h`. */
  checkpointEvery?: string;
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
    (value) => Array.isArray(value) && value.every((type) => NOTICE_TYPES.includes(type)),
    `a list from ${NOTICE_TYPES.join(", ")}`,
  ],
  checkpointEvery: [
    (value) => typeof value === "string" && (parseDuration(value) ?? 0) >= 1000,
    "a duration of a second or more, such as 1h",
  ],
};

export function checkWebhooks(path: OptionPath, webhooks: readonly WebhookOptions[]): void {
  for (const [index, webhook] of webhooks.entries()) {
    checkOptions([...path, index], webhook, CHECKS, { required: ["name", "url", "secret"] });
    if (webhook.events?.length === 0 && !webhook.checkpointEvery) {
      refuseOption([...path, index, "events"], `must be ${CHECKS.events[1]}`);
    }
    if (webhooks.findIndex(({ name }) => name === webhook.name) < index) {
      refuseOption([...path, index, "name"], "is also an earlier webhook's. Give each its own");
    }
  }
}
