import { isJsonObject } from "../../core/json.js";
import type { Check } from "../../core/options.js";
import { isPrivateChannel } from "../../core/private-channel.js";
import { checkSection, refuseSetting, type SettingPath } from "../../core/settings.js";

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

const matches = (pattern: RegExp) => (value: unknown) => typeof value === "string" && pattern.test(value);
const isChannel = matches(/^[CG][A-Z0-9]{2,30}$/);

/** The tokens go there, so it is encrypted unless it is on this machine. */
function isApiUrl(value: unknown): boolean {
  if (typeof value !== "string" || !URL.canParse(value)) return false;
  const url = new URL(value);
  return isPrivateChannel(url) && !(url.username || url.password || url.search || url.hash);
}

const CHECKS: Record<keyof SlackOptions, Check> = {
  botToken: [matches(/^xoxb-[\w.-]+$/), "the app's bot token, which begins xoxb-"],
  appToken: [matches(/^xapp-[\w.-]+$/), "an app-level token, which begins xapp-"],
  channel: [isChannel, "a channel's id, such as C0123ABCD, not its name"],
  channels: [
    (value) => isJsonObject(value) && Object.values(value).every(isChannel),
    "a channel's id for each group, such as { finance: C0123ABCD }",
  ],
  apiUrl: [isApiUrl, "an https URL, such as https://slack.com/api/"],
};

export function channelsIn({ channel, channels = {} }: SlackOptions): string[] {
  return [...new Set([...(channel ? [channel] : []), ...Object.values(channels)])];
}

export function checkSlack(path: SettingPath, options: SlackOptions): void {
  checkSection(path, options, CHECKS, ["botToken", "appToken"]);
  if (channelsIn(options).length === 0) refuseSetting(path, "has nowhere to post. Give it a channel, or channels");
}
