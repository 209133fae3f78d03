import type { VNode } from "preact";

const RING = "M10 2.75a7.25 7.25 0 1 0 0 14.5 7.25 7.25 0 0 0 0-14.5";

const PATHS = {
  inbox: "M3 11l2-6.5h10l2 6.5v4.5H3zM3 11h4l1 2h4l1-2h4",
  unknown: `${RING}M8 8.2a2 2 0 1 1 3 1.7c-.7.4-1 .8-1 1.4M10 13.8v.01`,
  clock: `${RING}M10 6v4l2.7 1.7`,
  shield: "M10 2.75l6 2.25v4.5c0 3.7-2.4 6.3-6 7.75-3.6-1.45-6-4.05-6-7.75V5zM7.5 10l1.8 1.8 3.2-3.5",
  chart: "M3.5 16.5h13M6 13.5v-4M10 13.5v-9M14 13.5v-6",
  gauge: "M4.2 15.5a7.25 7.25 0 1 1 11.6 0zM10 11.75l3-4",
  person: "M10 3.5a3 3 0 1 0 0 6 3 3 0 0 0 0-6M4 16.5c.6-2.8 2.9-4.25 6-4.25s5.4 1.45 6 4.25",
  key: "M6.5 10.25a3.25 3.25 0 1 0 0 6.5 3.25 3.25 0 0 0 0-6.5M8.8 11.2l7.7-7.7M14.25 5.75l2.25 2.25M11.75 8.25l1.75 1.75",
  check: "M4.5 10.5l3.5 3.5 7.5-8",
  cross: "M5.5 5.5l9 9M14.5 5.5l-9 9",
  back: "M12 4.5L6.5 10l5.5 5.5",
  down: "M10 4v12M5.5 11.5L10 16l4.5-4.5",
  pencil: "M4 16l.75-3.5 8.5-8.5L16 6.75l-8.5 8.5zM11.5 5.75l2.75 2.75",
  search: "M9 3.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M13 13l3.75 3.75",
  warning: "M10 3.25l7.5 13h-15zM10 8.25v3.5M10 14v.01",
  info: `${RING}M10 9.5v4M10 6.7v.01`,
  keyboard: "M2.5 5.5h15v9h-15zM6.5 12h7M5.5 8.5v.01M8.5 8.5v.01M11.5 8.5v.01M14.5 8.5v.01",
  command: "M4 6l4 4-4 4M10.5 14.5H16",
  read: "M2.5 10C4 6.8 6.7 5 10 5s6 1.8 7.5 5c-1.5 3.2-4.2 5-7.5 5s-6-1.8-7.5-5M10 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  fetch: `${RING}M2.75 10h14.5M10 2.75c-4 4-4 10.5 0 14.5 4-4 4-10.5 0-14.5`,
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
