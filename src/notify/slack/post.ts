// Brings one channel's message in line with its request, whatever the event was.
import type { WebClient } from "@slack/web-api";
import type { EventType } from "../../core/events.js";
import { digest } from "../../core/fingerprint.js";
import type { Delivery, Notice } from "../../core/notice.js";
import { failureOf, refusalOf } from "./failure.js";
import { briefMessage, type Message, wholeMessage, withdrawnMessage } from "./message.js";

const TOO_MUCH = ["msg_blocks_too_long", "msg_too_long", "invalid_blocks"];
const REMINDERS: Partial<Record<EventType, string>> = {
  "request.reminded": "This still waits for a decision.",
  "request.escalated": "This still waits for a decision, and has been escalated.",
};
const AS_WRITTEN = { parse: "none", link_names: false } as const;

async function show(web: WebClient, channel: string, notice: Notice, message: Message): Promise<Delivery> {
  const { memo, request } = notice;
  const shows = digest(message);
  if (typeof memo?.ts === "string") {
    if (memo.shows === shows) return { status: "skipped" };
    try {
      await web.chat.update({ channel, ts: memo.ts, ...message, ...AS_WRITTEN });
      return { status: "sent", memo: { ts: memo.ts, shows } };
    } catch (error) {
      // Somebody deleted the message. A request that still waits gets another.
      if (refusalOf(error) !== "message_not_found") throw error;
    }
  }
  if (request?.status !== "waiting" || request.calls.length === 0) return { status: "skipped" };
  const quiet = { mrkdwn: false, unfurl_links: false, unfurl_media: false };
  const { ts = null } = await web.chat.postMessage({ channel, ...message, ...AS_WRITTEN, ...quiet });
  return { status: "sent", memo: { ts, shows } };
}

async function showWhatFits(web: WebClient, channel: string, notice: Notice): Promise<Delivery> {
  const { request, event, link } = notice;
  if (!request?.calls.length) return show(web, channel, notice, withdrawnMessage(request, event));
  const whole = wholeMessage(request, link);
  try {
    if (whole) return await show(web, channel, notice, whole);
  } catch (error) {
    if (!TOO_MUCH.includes(refusalOf(error) ?? "")) throw error;
  }
  return show(web, channel, notice, briefMessage(request, link));
}

/** Slack tells nobody of an edited message, so a reminder is a reply to it, shown in the channel too. */
async function showAndRemind(web: WebClient, channel: string, notice: Notice): Promise<Delivery> {
  const { event, request, memo } = notice;
  const shown = await showWhatFits(web, channel, notice);
  const [text, ts] = [REMINDERS[event.type], memo?.ts];
  const isNewMessage = shown.status === "sent" && shown.memo?.ts !== ts;
  if (!text || typeof ts !== "string" || isNewMessage || request?.status !== "waiting" || !request.calls[0])
    return shown;
  await web.chat.postMessage({ channel, thread_ts: ts, reply_broadcast: true, text });
  return { status: "sent", memo: shown.status === "sent" ? shown.memo : memo };
}

/** The notice's request holds only the calls that belong in this channel. */
export function post(web: WebClient, channel: string, notice: Notice): Promise<Delivery> {
  return showAndRemind(web, channel, notice).catch((error: unknown) => ({ status: "failed", ...failureOf(error) }));
}
