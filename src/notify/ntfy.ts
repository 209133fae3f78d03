// Push through ntfy. It is published as JSON, and an agent's text goes in `message` alone: ntfy turns every other
// field back into a header.
import type { Destination } from "../core/notice.js";
import type { ApprovalRequest } from "../core/request.js";
import { type Check, checkOptions, is, type OptionPath } from "../schema/options.js";
import { clip, visible } from "../text/visible.js";
import { ENDPOINT, postJson } from "./post.js";

export interface NtfyOptions {
  /** The topic's address, as in `https://ntfy.sh/TOPIC`. */
  url: string;
  /** An access token, for a protected topic. */
  token?: string;
  /** Also say which tools, with their masked arguments. Default: false, since others may read the topic. */
  details?: boolean;
}

const TOPIC = /\/([\w-]{1,64})\/?$/;
/** At three bytes each, with the title and the link, within the 4,096 bytes that ntfy takes by default. */
const MESSAGE_CHARACTERS = 900;
const LINE_CHARACTERS = 280;

function isTopicUrl(value: unknown): boolean {
  const url = ENDPOINT[0](value) ? new URL(value as string) : undefined;
  return url !== undefined && TOPIC.test(url.pathname) && !url.search && !url.hash;
}

const CHECKS: Record<keyof NtfyOptions, Check> = {
  url: [isTopicUrl, "a topic's address, as in https://ntfy.sh/TOPIC, where TOPIC is up to 64 letters, digits, _ and -"],
  token: [(value) => typeof value === "string" && /^[!-~]+$/.test(value), "an access token, as in tk_…"],
  details: is.boolean,
};

export function checkNtfy(path: OptionPath, options: NtfyOptions): void {
  checkOptions(path, options, CHECKS, { required: ["url"] });
}

function messageOf({ calls }: ApprovalRequest, details: boolean): string {
  const count = calls.length === 1 ? "A call waits" : `${calls.length} calls wait`;
  const shown = details ? calls : [];
  const lines = shown.map(({ tool, args }) => visible(clip(`${tool} ${JSON.stringify(args)}`, LINE_CHARACTERS)));
  return clip([`${count} for a decision.`, ...lines].join("\n"), MESSAGE_CHARACTERS);
}

export function ntfyDestination({ url, token, details = false }: NtfyOptions): Destination {
  const { origin, pathname } = new URL(url);
  const [root, topic] = [origin + pathname.replace(TOPIC, "/"), TOPIC.exec(pathname)?.[1]];
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  return {
    name: "ntfy",
    events: ["request.waiting", "request.reminded", "request.escalated"],
    async send({ event, request, link, memo }, signal) {
      // A phone need not ring for what has been answered, nor each time that an agent resumes.
      const isRepeat = event.type === "request.waiting" && memo?.fingerprint === request?.fingerprint;
      if (request?.status !== "waiting" || isRepeat) return { status: "skipped" };
      const body = JSON.stringify({
        topic,
        title: event.type === "request.waiting" ? "Approval needed" : "Approval still needed",
        message: messageOf(request, details),
        click: link,
      });
      const delivery = await postJson(root, { body, headers, signal });
      return delivery.status === "sent" ? { ...delivery, memo: { fingerprint: request.fingerprint } } : delivery;
    },
  };
}
