import { signal } from "@preact/signals";

const SECTIONS = ["requests", "unknown", "history", "grants", "insights", "admin", "settings"] as const;
export type Section = (typeof SECTIONS)[number];

interface Route {
  section: Section;
  id?: string;
}

function readRoute(): Route {
  const [, name, id] = /^#\/(\w+)(?:\/([\w-]+))?/.exec(location.hash) ?? [];
  const section = SECTIONS.find((each) => each === name);
  return section ? { section, id } : { section: "requests" };
}

export const route = signal(readRoute());

function follow(): void {
  const next = readRoute();
  if (next.section !== route.value.section || next.id !== route.value.id) route.value = next;
}

window.addEventListener("hashchange", follow);

export function linkTo(section: Section, id?: string): string {
  return id ? `#/${section}/${id}` : `#/${section}`;
}

/** `replace` keeps the step out of the browser's history. */
export function go(section: Section, id?: string, how: "push" | "replace" = "push"): void {
  history[`${how}State`](null, "", linkTo(section, id));
  follow();
}

/** The list and the card are side by side. The same width is in layout.css. */
export function isWide(): boolean {
  return matchMedia("(min-width: 800px)").matches;
}
