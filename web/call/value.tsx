import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { counted } from "../../src/card/words.js";
import type { Json } from "../../src/core/json.js";
import { MASK } from "../../src/core/secrets.js";
import { inertJson } from "../../src/text/visible.js";
import { Code, Text } from "../ui/text.js";

/** Past these a value is drawn as JSON, which is as complete and stays quick and narrow. */
const MAX_NODES = 1000;
const DEEPEST = 3;
const LONGEST_INLINE = 120;

function countNodes(value: Json): number {
  if (typeof value !== "object" || value === null) return 1;
  return Object.values(value).reduce<number>((sum, inner) => sum + countNodes(inner), 1);
}

function isBlock(value: Json): boolean {
  if (typeof value === "string") return value.length > LONGEST_INLINE || value.includes("\n");
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function Node({ value, depth }: { value: Json; depth: number }): VNode {
  if (typeof value === "string") {
    if (isBlock(value)) return <Code text={value} />;
    // The quotes tell "50" from 50, and show a space at either end.
    return (
      <code class={value === MASK ? "masked" : "string"}>
        <Text>{value}</Text>
      </code>
    );
  }
  if (!isBlock(value)) return <code class="literal">{JSON.stringify(value)}</code>;
  if (depth > DEEPEST) return <Code text={inertJson(value, 2)} />;
  return (
    <dl class="values">
      {Object.entries(value as object).map(([name, inner]: [string, Json]) => (
        <div key={name} class={isBlock(inner) ? "block" : undefined}>
          <dt>
            <Text>{Array.isArray(value) ? `[${name}]` : name}</Text>
            {typeof inner === "string" && <LineCount text={inner} />}
          </dt>
          <dd>
            <Node value={inner} depth={depth + 1} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Says that there is more than the first screen shows, however it is padded. */
export function LineCount({ text }: { text: string }): VNode | null {
  const lines = text.split("\n").length;
  return lines > 1 ? <span class="line-count">{counted(lines, "line")}</span> : null;
}

/** All of a value, however long or deep. Nothing is folded away. */
export function Value({ value }: { value: Json }): VNode {
  return useMemo(
    () => (countNodes(value) > MAX_NODES ? <Code text={inertJson(value, 1)} /> : <Node value={value} depth={0} />),
    [value],
  );
}
