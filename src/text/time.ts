const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

export const TIME_RULE = "a date or a time, such as 2026-01-31 or 2026-01-31T09:00:00Z";

/** The milliseconds of an ISO date or time. As the `end` of a range, a date includes its whole day. */
export function parseTime(text: string, { end = false, local = false } = {}): number | undefined {
  const [, date, time, zone = local ? "" : "Z"] = TIME.exec(text.trim()) ?? [];
  // JavaScript takes 30 February for a day in March.
  if (!date || new Date(date).toJSON()?.slice(0, 10) !== date) return undefined;
  const ms = Date.parse(`${date}T${time ?? (end ? "24:00" : "00:00")}${zone}`);
  return Number.isNaN(ms) ? undefined : ms;
}
