// The lists that are followed on every page, since their counts are in the navigation and the tab's title.
import { computed } from "@preact/signals";
import type { UnknownCall } from "../../src/core/inbox.js";
import type { ApprovalRequest } from "../../src/core/request.js";
import { api } from "../api/routes.js";
import { LiveList } from "./live-list.js";

export const queue = new LiveList<ApprovalRequest>({
  async load(after) {
    const { items, next } = await api.openRequests(after);
    // One that automatic approvers are still looking at needs nobody yet.
    return { items: items.filter((request) => request.status === "waiting"), next };
  },
  concerns: ({ type }) => type.startsWith("request.") || type === "thread.deleted",
});

export const unknownCalls: LiveList<UnknownCall> = new LiveList({
  load: api.unknownCalls,
  concerns: (event) =>
    event.type === "call.unknown" ||
    event.type === "thread.deleted" ||
    ("call" in event && unknownCalls.find(event.call) !== undefined),
});

/** Such as `3` or `50+`. Empty for none. */
export function countOf(...lists: (typeof queue | typeof unknownCalls)[]): string {
  const count = lists.reduce((sum, list) => sum + (list.items.value?.length ?? 0), 0);
  return count === 0 ? "" : `${count}${lists.some((list) => list.hasMore.value) ? "+" : ""}`;
}

export const title = computed(() => {
  const count = countOf(queue, unknownCalls);
  return count ? `(${count}) Holdpoint` : "Holdpoint";
});
