import type { VNode } from "preact";
import type { Insights } from "../../src/core/insights.js";
import { Text } from "../ui/text.js";

const DAY = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" });

export function percent(part: number, whole: number): string {
  const share = whole === 0 ? 0 : (100 * part) / whole;
  if (share > 0 && share < 1) return "<1%";
  return share > 99 && share < 100 ? ">99%" : `${Math.round(share)}%`;
}

/** One column a day. The same figures are in a list that only a screen reader meets. */
export function DailyShare({ days }: Pick<Insights, "days">): VNode {
  const most = Math.max(...days.map(({ asked, calls }) => (calls > 0 ? asked / calls : 0)));
  const top = [0.1, 0.2, 0.5].find((step) => most <= step) ?? 1;
  const dated = days.map((day) => ({ ...day, name: DAY.format(new Date(day.date)) }));
  const words = ({ name, asked, calls }: (typeof dated)[number]): string =>
    calls > 0 ? `${name}: ${percent(asked, calls)}, ${asked} of ${calls}` : `${name}: no calls`;
  return (
    <>
      <div class="daily" aria-hidden="true">
        <div class="scale">
          {[top, top / 2, 0].map((share) => (
            <span key={share}>{percent(share, 1)}</span>
          ))}
        </div>
        <div class="columns">
          {dated.map((day) => (
            <div key={day.date} title={words(day)}>
              {day.calls > 0 && <span style={{ height: `${(100 * day.asked) / day.calls / top}%` }} />}
            </div>
          ))}
        </div>
        <div class="dates">
          <span>{dated[0]?.name}</span>
          <span>{dated.at(-1)?.name}</span>
        </div>
      </div>
      <ul class="spoken">{dated.map((day) => day.calls > 0 && <li key={day.date}>{words(day)}</li>)}</ul>
    </>
  );
}

export interface Bar {
  label: string;
  count: number;
  /** The part of `count` that people refused. */
  refused?: number;
}

export function Bars({ bars }: { bars: Bar[] }): VNode {
  const most = Math.max(1, ...bars.map(({ count }) => count));
  return (
    <ul class="bars">
      {bars.map(({ label, count, refused = 0 }) => (
        <li key={label}>
          <span>
            <Text>{label}</Text>
          </span>
          <span class="figure">
            {refused > 0 && <span class="refused">{refused.toLocaleString()} refused of </span>}
            {count.toLocaleString()}
          </span>
          <span class="track" aria-hidden="true">
            <span style={{ width: `${(100 * (count - refused)) / most}%` }} />
            <span class="refused" style={{ width: `${(100 * refused) / most}%` }} />
          </span>
        </li>
      ))}
    </ul>
  );
}
