// Webhooks as the Standard Webhooks specification has them.
import { Webhook } from "standardwebhooks";
import type { Checkpoint } from "../core/events.js";
import { newId } from "../core/ids.js";
import { type Delivery, type Destination, NOTICE_TYPES, type Notice } from "../core/notice.js";
import { parseDuration } from "../text/duration.js";
import { clip } from "../text/visible.js";
import { postJson } from "./post.js";
import type { WebhookOptions } from "./webhook-options.js";

/** The size that the specification advises. */
const MAX_BYTES = 20_000;
const REASON_CHARACTERS = 2000;

/** Arguments go whole or not at all, since a receiver might act on a part. */
function payloadOf({ event: { type, at, ...event }, gate, link, request }: Notice): string {
  const calls = request?.calls
    .filter(({ id }) => !("call" in event) || event.call === id)
    .map(({ id, callId, tool, status, args }) => ({ id, callId, tool, status, args }));
  const reason = "reason" in event && event.reason ? clip(event.reason, REASON_CHARACTERS) : undefined;
  const text = (rest: object): string =>
    JSON.stringify({ type, timestamp: at, data: { ...event, reason, gate, link, ...rest } });
  for (const shown of [{ calls }, { calls: calls?.map(({ args: _, ...call }) => call), truncated: true }]) {
    const payload = text(shown);
    if (Buffer.byteLength(payload) <= MAX_BYTES) return payload;
  }
  return text({ truncated: true });
}

export function webhookDestination({
  name,
  url,
  secret,
  events = NOTICE_TYPES,
  checkpointEvery,
}: WebhookOptions): Destination {
  const signers = [secret].flat().map((each) => new Webhook(each));
  const post = (messageId: string, body: string, signal: AbortSignal): Promise<Delivery> => {
    const [id, now] = [`msg_${messageId}`, new Date()];
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": signers.map((signer) => signer.sign(id, now, body)).join(" "),
    };
    return postJson(url, { body, headers, signal });
  };
  const sendCheckpoint = (data: Checkpoint, signal: AbortSignal): Promise<Delivery> =>
    post(newId(), JSON.stringify({ type: "audit.checkpoint", timestamp: data.at, data }), signal);
  const everyMs = parseDuration(checkpointEvery ?? "");
  return {
    name: `webhook:${name}`,
    events,
    send: (notice, signal) => post(notice.id, payloadOf(notice), signal),
    checkpoints: everyMs ? { everyMs, send: sendCheckpoint } : undefined,
  };
}
