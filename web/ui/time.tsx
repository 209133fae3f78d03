import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { formatDuration } from "../../src/core/duration.js";
import { now } from "../state/clock.js";
import { Icon } from "./icon.js";

const MINUTE_MS = 60_000;
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const TIME_ONLY = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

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
  const minutes = Math.floor(ms / MINUTE_MS);
  const rest = minutes > 60 && minutes < 24 * 60 && minutes % 60 > 0 ? ` ${minutes % 60}m` : "";
  return (
    <time class={ms < 5 * MINUTE_MS ? "time-left soon" : "time-left"} dateTime={until}>
      <Icon name="clock" />
      {formatDuration(ms)}
      {rest} left
    </time>
  );
}
