const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 } as const;
const TERM = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w) ?/g;

/** Milliseconds in `90s`, `4h` or `1h30m`; undefined for anything else. Only zero may go without a unit. */
export function parseDuration(text: string): number | undefined {
  const trimmed = text.trim();
  if (trimmed === "0") return 0;
  if (trimmed === "" || trimmed.length > 64 || trimmed.replace(TERM, "") !== "") return undefined;
  let total = 0;
  for (const [, amount, unit] of trimmed.matchAll(TERM))
    total += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  return total <= 5200 * UNIT_MS.w ? Math.round(total) : undefined;
}

/** A duration in its largest whole unit, such as `3m`. */
export function formatDuration(ms: number): string {
  const unit = (["d", "h", "m"] as const).find((name) => ms >= UNIT_MS[name]) ?? "s";
  return `${Math.max(0, Math.floor(ms / UNIT_MS[unit]))}${unit}`;
}

/** A duration in the largest unit that loses nothing, such as `90m`. */
export function formatExactly(ms: number): string {
  const unit = (["d", "h", "m", "s"] as const).find((name) => ms % UNIT_MS[name] === 0) ?? "ms";
  return `${ms / UNIT_MS[unit]}${unit}`;
}

/** A duration in its largest unit and the next, such as `1h 50m`. */
export function formatDurationFinely(ms: number): string {
  const [unit, finer] = (
    [
      ["d", "h"],
      ["h", "m"],
    ] as const
  ).find(([name]) => ms >= UNIT_MS[name]) ?? ["m", "s"];
  const rest = ms % UNIT_MS[unit];
  return ms > rest && rest >= UNIT_MS[finer] ? `${formatDuration(ms)} ${formatDuration(rest)}` : formatDuration(ms);
}

export function isoTime(ms: number): string;
export function isoTime(ms: number | undefined): string | undefined;
export function isoTime(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString();
}
