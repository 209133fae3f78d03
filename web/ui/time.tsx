import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { formatDuration, formatDurationFinely } from "../../src/text/duration.js";
import { now } from "../state/clock.js";
import { Icon } from "./icon.js";

const MINUTE_MS = 60_000;
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const TIME_ONLY = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const MINUTE = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });

export function dayOf(at: string): string {
  return DAY.format(new Date(at));
}

/** For a row under its day's heading. */
export function TimeOfDay({ at }: { at: string }): VNode {
  return (
    <time class="age" dateTime={at} title={FULL.format(new Date(at))}>
      {MINUTE.format(new Date(at))}
    </time>
  );
}

/** The date is left out where it is that of `since`. */
export function Moment({ at, since }: { at: string; since?: string }): VNode {
  const sameDay = since !== undefined && new Date(since).toDateString() === new Date(at).toDateString();
  return <time dateTime={at}>{(sameDay ? TIME_ONLY : FULL).format(new Date(at))}</time>;
}

export function Age({ at, phrase }: { at: string; phrase?: boolean }): VNode {
  const ms = useComputed(() => Math.floor(now.value / 5000) * 5000).value - Date.parse(at);
  return (
    <time class="age" dateTime={at} title={FULL.format(new Date(at))}>
      {ms < MINUTE_MS ? "just now" : `${formatDuration(ms)}${phrase ? " ago" : ""}`}
    </time>
  );
}

export function TimeLeft({ until }: { until: string }): VNode {
  const ms = Date.parse(until) - now.value;
  return (
    <time class={ms < 5 * MINUTE_MS ? "time-left soon" : "time-left"} dateTime={until}>
      <Icon name="clock" />
      {ms < 60 * MINUTE_MS ? formatDuration(ms) : formatDurationFinely(ms)} left
    </time>
  );
}
