import { type Destination, NOTICE_TYPES } from "../../core/notice.js";
import type { ApprovalRequest, CallCard } from "../../core/request.js";
import { loadClients } from "./clients.js";
import { listen } from "./listen.js";
import { channelsIn, type SlackOptions } from "./options.js";
import { post } from "./post.js";

const EVENTS = NOTICE_TYPES.filter((type) => type.startsWith("request."));

/** Slack allows about one message a second in a channel. */
const SPACING_MS = 1000;

function belongsIn(channel: string, call: CallCard, options: SlackOptions): boolean {
  const named = call.requirements.flatMap((requirement) => requirement.approvers ?? []);
  const escalatedTo = call.requirements.flatMap((requirement) => requirement.escalatedTo ?? []);
  if (Object.entries(options.channels ?? {}).some(([name, id]) => id === channel && escalatedTo.includes(name)))
    return true;
  const theirs = Object.entries(options.channels ?? {}).filter(([name]) => named.includes(name));
  return theirs.length > 0 ? theirs.some(([, id]) => id === channel) : channel === options.channel;
}

/** A channel stands for the approvers whose calls it gets. The default one also gets those that are an admin's. */
function readersOf(channel: string, { calls }: ApprovalRequest, options: SlackOptions) {
  const channels = new Map(Object.entries(options.channels ?? {}));
  const named = calls.flatMap((call) => call.requirements.flatMap((requirement) => requirement.approvers ?? []));
  const groups = named.filter((name) => (channels.get(name) ?? options.channel) === channel);
  return { groups: [...new Set(groups)], admin: channel === options.channel };
}

/** One for each channel, so that a channel that fails delays no other. The first receives the clicks of all. */
export async function slackDestinations(options: SlackOptions): Promise<Destination[]> {
  const clients = await loadClients(options);
  return channelsIn(options).map((channel, index) => ({
    name: `slack:${channel}`,
    events: EVENTS,
    spacingMs: SPACING_MS,
    readersOf: (request) => readersOf(channel, request, options),
    send({ request, ...notice }, signal) {
      const calls = request?.calls.filter((call) => belongsIn(channel, call, options)) ?? [];
      return post(clients.web(signal), channel, { ...notice, request: request && { ...request, calls } });
    },
    listen: index === 0 ? (host, signal) => listen(clients, host, signal) : undefined,
  }));
}
