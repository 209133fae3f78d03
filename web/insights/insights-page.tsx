import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Insights } from "../../src/core/insights.js";
import { formatDuration, formatDurationFinely } from "../../src/text/duration.js";
import { api } from "../api/routes.js";
import { useLoaded } from "../state/use-loaded.js";
import { Choice } from "../ui/choice.js";
import { Empty, Pending } from "../ui/empty.js";
import { type Bar, Bars, DailyShare, percent } from "./plots.js";
import { SuggestedRules } from "./suggested-rules.js";

const PERIODS = { "7": "7 days", "30": "30 days", "90": "90 days" };

function Panel({ title, wide, children }: { title: string; wide?: boolean; children: ComponentChildren }): VNode {
  return (
    <section class={wide ? "panel wide" : "panel"}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Headlines({ calls, asked, approved, edited, refused, medianWaitMs }: Insights): VNode {
  const answered = approved + edited + refused;
  const share = (count: number): string => (answered > 0 ? percent(count, answered) : "–");
  const figures = [
    ["Calls", calls.toLocaleString()],
    ["Went to a person", percent(asked, calls)],
    ["Approved unedited", share(approved)],
    ["Approved with an edit", share(edited)],
    ["Refused", share(refused)],
    ["Median time to answer", medianWaitMs === undefined ? "–" : formatDurationFinely(medianWaitMs)],
  ];
  return (
    <dl class="headlines wide">
      {figures.map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

function waitBars(waits: Insights["waits"]): Bar[] {
  return waits.map(({ underMs, requests: count }, at) => {
    const [from, to] = [waits[at - 1]?.underMs, underMs].map((ms) => ms && formatDuration(ms));
    return { count, label: from && to ? `${from} to ${to}` : to ? `Under ${to}` : `Over ${from}` };
  });
}

function Report({ days }: { days: number }): VNode {
  // It reads the whole period, which is too much to do again for every event.
  const { value, problem, reload } = useLoaded(
    () => api.insights(days),
    () => false,
  );
  if (!value) return <Pending what="insights" problem={problem} retry={reload} />;
  if (value.calls === 0 && !value.cutAt) {
    return (
      <Empty icon="chart" title={`No calls in the last ${days} days`}>
        <p>Once agents have made some, this shows how often they ask, and which rules would ask less.</p>
      </Empty>
    );
  }
  const askers = value.askers.map(({ asked, ...rest }) => ({ ...rest, count: asked }));
  return (
    <div class="report">
      {value.cutAt && (
        <p class="muted wide">
          This period has too many calls to read. These figures cover those since{" "}
          {new Date(value.cutAt).toLocaleString()}.
        </p>
      )}
      <Headlines {...value} />
      <Panel title="Share of calls that went to a person" wide>
        <DailyShare days={value.days} />
      </Panel>
      <Panel title="What asks most">
        {askers.length > 0 ? <Bars bars={askers} /> : <p class="muted">Nothing has asked.</p>}
      </Panel>
      <Panel title="Requests by time to answer">
        <Bars bars={waitBars(value.waits)} />
      </Panel>
      <Panel title="Suggested rules" wide>
        <SuggestedRules days={days} />
      </Panel>
    </div>
  );
}

export function InsightsPage(): VNode {
  const [period, setPeriod] = useState<keyof typeof PERIODS>("30");
  return (
    <main class="detail-pane insights-page">
      <header class="pane-head">
        <h1>Insights</h1>
        <Choice label="Period" value={period} options={PERIODS} onChange={setPeriod} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="detail-scroll" aria-label="Report" tabIndex={0}>
        <Report key={period} days={Number(period)} />
      </section>
    </main>
  );
}
