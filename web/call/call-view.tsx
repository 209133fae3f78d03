import type { ComponentChildren, VNode } from "preact";
import { describeEarlier } from "../../src/card/earlier.js";
import type { Tone } from "../../src/card/words.js";
import { EFFECT_WORDS, STATUS_WORDS } from "../../src/card/words.js";
import { originOf } from "../../src/core/policy.js";
import type { CallCard } from "../../src/core/request.js";
import type { CallStatus } from "../../src/core/states.js";
import type { Risk } from "../../src/core/tool.js";
import type { ValueSource } from "../../src/core/value-source.js";
import { clip } from "../../src/text/visible.js";
import { mergeNotes } from "../../src/wording/footprints.js";
import { describeSource } from "../../src/wording/sources.js";
import { EditDiff } from "../diff/diff-view.js";
import { CardBudgets } from "../limits/budget-use.js";
import { me } from "../state/session.js";
import { Fact, Tag } from "../ui/facts.js";
import { Icon, type IconName } from "../ui/icon.js";
import { Code, Text } from "../ui/text.js";
import { Approvals } from "./approvals.js";
import { Arguments } from "./arguments.js";

const RISK_TONES: Record<Risk, Tone> = { low: "plain", medium: "plain", high: "warn", critical: "bad" };
const PART_ICONS: Record<CallCard["footprint"][number]["kind"], IconName> = {
  command: "command",
  read: "read",
  write: "pencil",
  fetch: "fetch",
  unreadable: "warning",
};
/** The arguments say everything. These lists only explain them, so a long one may be folded. */
const MAX_UNFOLDED = 8;

export function RiskTag({ risk }: { risk: Risk }): VNode {
  return <Tag tone={RISK_TONES[risk]}>{`${risk[0]?.toUpperCase()}${risk.slice(1)} risk`}</Tag>;
}

export function StatusTag({ status }: { status: CallStatus }): VNode {
  const [word, tone] = STATUS_WORDS[status];
  return <Tag tone={tone}>{word}</Tag>;
}

function Folded({ items }: { items: VNode[] }): VNode {
  return (
    <>
      <ul>{items.slice(0, MAX_UNFOLDED)}</ul>
      {items.length > MAX_UNFOLDED && (
        <details>
          <summary>{items.length - MAX_UNFOLDED} more</summary>
          <ul>{items.slice(MAX_UNFOLDED)}</ul>
        </details>
      )}
    </>
  );
}

function ReasonItem({ findings, withParts }: { findings: CallCard["reasons"]; withParts: boolean }): VNode {
  const { level, rule, file, line } = findings[0] as CallCard["reasons"][number];
  const explanations = [...Map.groupBy(findings, ({ reason }) => reason)].flatMap(([reason, same]) => {
    const parts = [...new Set(same.flatMap(({ part }) => (part && withParts ? clip(part, 100) : [])))];
    const cause =
      reason?.replace(/^./, (first) => first.toUpperCase()) ??
      (level === "ask" && originOf(rule) === "mode" && "No rule allows it");
    return cause || parts.length > 0 ? { cause, parts: clip(parts.join("; "), 400) } : [];
  });
  return (
    <li class="reason">
      <code class="rule">
        <Text>{rule}</Text>
      </code>{" "}
      {file && (
        <span class="muted" title={file}>
          <Text>{`${file.split(/[\\/]/).at(-1)}${line ? `:${line}` : ""}`}</Text>
        </span>
      )}
      {explanations.map(({ cause, parts }) => (
        <p>
          {cause && <Text>{cause}</Text>}{" "}
          {parts && (
            <span class="muted">
              <Text>{cause ? `(${parts})` : `It ${parts}`}</Text>
            </span>
          )}
        </p>
      ))}
    </li>
  );
}

function Reasons({
  label,
  reasons,
  withParts,
}: {
  label: string;
  reasons: CallCard["reasons"];
  withParts: boolean;
}): VNode | null {
  if (reasons.length === 0) return null;
  const byRule = Map.groupBy(reasons, ({ rule, file, line }) => JSON.stringify([rule, file, line]));
  return (
    <Fact label={label}>
      <Folded
        items={[...byRule.values()].map((findings) => <ReasonItem findings={findings} withParts={withParts} />)}
      />
    </Fact>
  );
}

/** What held, blocked or let through the model's own call, and what an edit made of that. */
function Verdict({ call: { reasons, grant, edit, footprint } }: { call: CallCard }): VNode {
  if (grant) {
    return (
      <Fact label="Allowed by">
        <Text>{`${grant.by}’s grant for ${grant.pattern ? `calls that match ${grant.pattern}` : "exactly these arguments"}`}</Text>
      </Fact>
    );
  }
  const first = edit?.originalReasons ?? reasons;
  const withParts = footprint.length > 1;
  return (
    <>
      <Reasons label={first[0]?.level === "deny" ? "Blocked by" : "Held by"} reasons={first} withParts={withParts} />
      {edit?.originalReasons && <Reasons label="The edit meets" reasons={reasons} withParts={withParts} />}
    </>
  );
}

function SourceItem({ source }: { source: ValueSource }): VNode {
  return (
    <li class={`part source ${source.vouched ? "" : "unvouched"}`}>
      <Icon name={source.vouched ? "check" : "warning"} />
      <code>
        <Text>{clip(source.value, 300)}</Text>
      </code>
      <p>
        <Text>{describeSource(source, me().name)}</Text>
      </p>
    </li>
  );
}

function CallFacts({ call }: { call: CallCard }): VNode {
  const { footprint, requirements } = call;
  const { does } = mergeNotes(call.commands);
  const parts = footprint.map(({ kind, text }) => (
    <li class={`part ${kind}`}>
      <Icon name={PART_ICONS[kind]} />
      <Text>{clip(text, 300)}</Text>
    </li>
  ));
  return (
    <dl class="facts grounds">
      {call.sources && (
        <Fact label="Comes from">
          <Folded items={call.sources.map((source) => <SourceItem source={source} />)} />
        </Fact>
      )}
      {parts.length > 0 && (
        <Fact label="What it does">
          {does.map((text) => (
            <p>
              <strong>
                <Text>{text.replace(/^./, (first) => first.toUpperCase())}</Text>
              </strong>
            </p>
          ))}
          <Folded items={parts} />
        </Fact>
      )}
      <Verdict call={call} />
      {call.budgets && <CardBudgets budgets={call.budgets} />}
      {requirements.length > 0 && <Approvals call={call} />}
    </dl>
  );
}

interface Props {
  call: CallCard;
  /** Its place among several. */
  number?: number;
  /** At the end of the heading's line. */
  corner?: ComponentChildren;
  /** Above the arguments. */
  editor?: ComponentChildren;
  argumentsTitle?: string;
  /** The timeline shows the edit instead. */
  withoutEdit?: boolean;
  children?: ComponentChildren;
}

export function CallView({ call, number, corner, editor, argumentsTitle, withoutEdit, children }: Props): VNode {
  const { tool, description, edit, preview } = call;
  return (
    <article class="call" aria-label={number ? `Call ${number}: ${tool}` : tool}>
      <header>
        {number && <span class="number">{number}</span>}
        <h3>
          <Text>{tool}</Text>
        </h3>
        <span class="tags">
          <RiskTag risk={call.risk} />
          <Tag>{EFFECT_WORDS[call.effect]}</Tag>
        </span>
        {corner}
      </header>
      {description && (
        <p class="about">
          <Text>{clip(description.replace(/\s+/g, " "), 300)}</Text>
        </p>
      )}
      {call.earlier?.map((each) => (
        <p class={`remark ${describeEarlier(each).tone}`}>{describeEarlier(each).text}</p>
      ))}
      {editor}
      <Arguments call={call} title={argumentsTitle ?? "Arguments"} />
      {edit && !withoutEdit && (
        <div class="passage">
          <h4>
            Edited by <Text>{edit.by}</Text>
          </h4>
          <EditDiff before={edit.originalArgs} after={call.args} secrets={edit.secrets} />
        </div>
      )}
      {preview && (
        <div class="passage">
          <h4>The tool’s preview</h4>
          <Code text={preview} />
        </div>
      )}
      {mergeNotes(call.commands).scripts.map(({ name, file, text }) => (
        <div class="passage">
          <h4>
            <Text>{`The script ${name} in ${file}`}</Text>
          </h4>
          <Code text={text} />
        </div>
      ))}
      <CallFacts call={call} />
      {children}
    </article>
  );
}
