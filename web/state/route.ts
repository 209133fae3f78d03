import { signal } from "@preact/signals";

const SECTIONS = ["requests", "unknown", "history", "grants", "insights", "limits", "admin", "settings"] as const;
export type Section = (typeof SECTIONS)[number];

/** Such as `#/history/ID?status=denied`. */
interface Route {
  section: Section;
  id?: string;
  /** The section's filters. */
  query: Partial<Record<string, string>>;
}

function readRoute(): Route {
  const [, name, id, search] = /^#\/(\w+)(?:\/([\w-]+))?[^?]*(\?.*)?/.exec(location.hash) ?? [];
  const section = SECTIONS.find((each) => each === name);
  return section
    ? { section, id, query: Object.fromEntries(new URLSearchParams(search)) }
    : { section: "requests", query: {} };
}

export const route = signal(readRoute());

function follow(): void {
  const next = readRoute();
  if (JSON.stringify(next) !== JSON.stringify(route.peek())) route.value = next;
}

window.addEventListener("hashchange", follow);

function addressOf({ section, id, query }: Route): string {
  const search = new URLSearchParams(
    Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1])),
  ).toString();
  return `#/${section}${id ? `/${id}` : ""}${search && `?${search}`}`;
}

/** Within a section, its filters are kept. */
export function linkTo(section: Section, id?: string): string {
  return addressOf({ section, id, query: section === route.value.section ? route.value.query : {} });
}

/** `replace` keeps the step out of the browser's history. */
export function go(section: Section, id?: string, how: "push" | "replace" = "push"): void {
  history[`${how}State`](null, "", linkTo(section, id));
  follow();
}

/** Changes these filters. An empty one is taken out of the address. */
export function setQuery(change: Record<string, string>): void {
  const current = route.peek();
  history.replaceState(null, "", addressOf({ ...current, query: { ...current.query, ...change } }));
  follow();
}

/** The list and the card are side by side. The same width is in narrow.css. */
export function isWide(): boolean {
  return matchMedia("(min-width: 800px)").matches;
}
