// Which of the waiting requests are listed, and in what order.
import type { Queue, QueueEntry } from "../../src/core/queue.js";
import { RISKS } from "../../src/core/tool.js";

/** What a request can be filtered and grouped by. It may have several agents or tools. */
export const FACETS = {
  agent: ({ agents }: QueueEntry): string[] => agents,
  tool: ({ tools }: QueueEntry): string[] => [...new Set(tools)],
  thread: ({ thread }: QueueEntry): string[] => [thread],
  risk: ({ risk }: QueueEntry): string[] => [risk],
};
export type Facet = keyof typeof FACETS;
export const FACET_NAMES = Object.keys(FACETS) as Facet[];

/** As it stands in the address, so any value may be nonsense. */
export type QueueView = Partial<Record<Facet | "search" | "group" | "order", string>>;

const ABOUT_TO_EXPIRE_MS = 15 * 60_000;
const NEVER = Number.MAX_SAFE_INTEGER;

/** Lower comes first: what needs the reader, then critical, about to expire, the higher risk, the nearer deadline. */
function urgencyOf({ vote, risk, expiresAt }: QueueEntry, now: number): number[] {
  const deadline = expiresAt ? Date.parse(expiresAt) : NEVER;
  const isLater = [vote === "approved", risk !== "critical", deadline - now > ABOUT_TO_EXPIRE_MS];
  return [...isLater.map(Number), -RISKS.indexOf(risk), deadline];
}

function ordered(oldestFirst: QueueEntry[], order: string | undefined, now: number): QueueEntry[] {
  if (order === "oldest") return oldestFirst;
  if (order === "newest") return oldestFirst.toReversed();
  return oldestFirst
    .map((entry) => ({ entry, keys: urgencyOf(entry, now) }))
    .sort((a, b) => a.keys.map((key, at) => key - (b.keys[at] as number)).find(Boolean) ?? 0)
    .map(({ entry }) => entry);
}

function matching({ entries, found }: Queue, view: QueueView): QueueEntry[] {
  const hits = found && new Set(found);
  const passes = (entry: QueueEntry): boolean =>
    FACET_NAMES.every((name) => !view[name] || FACETS[name](entry).includes(view[name]));
  return entries.filter((entry) => (hits?.has(entry.id) ?? true) && passes(entry));
}

export function isFiltered(view: QueueView): boolean {
  return Boolean(view.search) || FACET_NAMES.some((name) => view[name]);
}

/** Undefined where the view has no groups. */
export function groupOf(entry: QueueEntry, { group }: QueueView): string | undefined {
  const facet = FACET_NAMES.find((name) => name === group);
  return facet && (FACETS[facet](entry).join(facet === "agent" ? " › " : ", ") || "No agent");
}

/** Each group stands where its first request would. */
export function arrange(queue: Queue, view: QueueView, now: number): QueueEntry[] {
  const groups = new Map<string | undefined, QueueEntry[]>();
  for (const entry of ordered(matching(queue, view), view.order, now)) {
    const name = groupOf(entry, view);
    if (groups.has(name)) groups.get(name)?.push(entry);
    else groups.set(name, [entry]);
  }
  return [...groups.values()].flat();
}

/** How many requests each value of a facet would list, beside the view's other filters. */
export function countsOf(queue: Queue, view: QueueView, facet: Facet): [value: string, count: number][] {
  const chosen = view[facet];
  const counts = new Map<string, number>(chosen ? [[chosen, 0]] : []);
  for (const entry of matching(queue, { ...view, [facet]: undefined })) {
    for (const value of FACETS[facet](entry)) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const rank = (value: string): number => (facet === "risk" ? (RISKS as readonly string[]).indexOf(value) : 0);
  return [...counts].sort(([a], [b]) => rank(b) - rank(a) || a.localeCompare(b, undefined, { numeric: true }));
}
