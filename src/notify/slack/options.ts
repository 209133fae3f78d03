import { isJsonObject } from "../../core/json.js";
import type { Check } from "../../schema/options.js";
import { checkOptions, matching, type OptionPath, refuseOption } from "../../schema/options.js";
import { isPrivateChannel } from "../../schema/urls.js";

export interface SlackOptions {
  /** `xoxb-…`, which posts. */
  botToken: string;
  /** `xapp-…`, with which clicks are received. */
  appToken: string;
  /** The id of the channel for every call that `channels` does not claim. */
  channel?: string;
  /** By a name in a rule's `approvers`, the id of the channel for that rule's calls. */
  channels?: Readonly<Record<string, string>>;
  /** Default: `https://slack.com/api/`. */
  apiUrl?: string;
}

const CHANNEL = matching(/^[CG][A-Z0-9]{2,30}$/, "a channel's id, such as C0123ABCD, not its name");
const [isChannel] = CHANNEL;

/** The tokens go there, so it is encrypted unless it is on this machine. */
function isApiUrl(value: unknown): boolean {
  if (typeof value !== "string" || !URL.canParse(value)) return false;
  const url = new URL(value);
  return isPrivateChannel(url) && !(url.username || url.password || url.search || url.hash);
}

const CHECKS: Record<keyof SlackOptions, Check> = {
  botToken: matching(/^xoxb-[\w.-]+$/, "the app's bot token, which begins xoxb-"),
  appToken: matching(/^xapp-[\w.-]+$/, "an app-level token, which begins xapp-"),
  channel: CHANNEL,
  channels: [
    (value) => isJsonObject(value) && Object.values(value).every(isChannel),
    "a channel's id for each group, such as { finance: C0123ABCD }",
  ],
  apiUrl: [isApiUrl, "an https URL, such as https://slack.com/api/"],
};

export function channelsIn({ channel, channels = {} }: SlackOptions): string[] {
  return [...new Set([...(channel ? [channel] : []), ...Object.values(channels)])];
}

export function checkSlack(path: OptionPath, options: SlackOptions): void {
  checkOptions(path, options, CHECKS, { required: ["botToken", "appToken"] });
  if (channelsIn(options).length === 0) refuseOption(path, "has nowhere to post. Give it a channel, or channels");
}
