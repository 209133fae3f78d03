import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { JsonObject } from "../../src/core/json.js";
import { Text } from "../ui/text.js";
import type { DiffLine } from "./compare.js";
import { changedArguments, type FileChange } from "./file-changes.js";

const ELEMENTS = { added: "ins", removed: "del", same: "span", note: "span" } as const;

function Line({ line: { kind, pieces } }: { line: DiffLine }): VNode {
  const Element = ELEMENTS[kind] as "span";
  const drawn = pieces.map((piece, index) => {
    if (piece === "") return null;
    const text = <Text>{piece}</Text>;
    return index % 2 === 0 ? text : <mark>{text}</mark>;
  });
  return <Element class={`line ${kind}`}>{drawn}</Element>;
}

export function DiffView({ file: { path, remark, lines } }: { file: FileChange }): VNode {
  const count = (kind: DiffLine["kind"]): number => lines.filter((line) => line.kind === kind).length;
  return (
    <figure class="diff">
      <figcaption>
        <code>
          <Text>{path}</Text>
        </code>
        {remark && <span class="muted">{remark}</span>}
        <span class="tally">
          {count("added") > 0 && <span class="added">+{count("added")}</span>}
          {count("removed") > 0 && <span class="removed">−{count("removed")}</span>}
        </span>
      </figcaption>
      {lines.length > 0 && (
        <pre>
          {lines.map((line) => (
            <Line line={line} />
          ))}
        </pre>
      )}
    </figure>
  );
}

export function EditDiff({ before, after }: { before: JsonObject; after: JsonObject }): VNode {
  return useMemo(
    () => (
      <>
        {changedArguments(before, after).map((file) => (
          <DiffView file={file} />
        ))}
      </>
    ),
    [before, after],
  );
}
