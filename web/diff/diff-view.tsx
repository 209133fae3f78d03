import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { JsonObject } from "../../src/core/json.js";
import { Text } from "../ui/text.js";
import { type DiffLine, foldUnchanged } from "./compare.js";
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

function Run({ lines, folded }: { lines: DiffLine[]; folded: boolean }): VNode {
  const [unfolded, setUnfolded] = useState(false);
  if (folded && !unfolded) {
    return (
      <button type="button" class="line fold" onClick={() => setUnfolded(true)}>
        Show {lines.length} unchanged lines
      </button>
    );
  }
  return (
    <>
      {lines.map((line) => (
        <Line line={line} />
      ))}
    </>
  );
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
          {foldUnchanged(lines).map((run) => (
            <Run {...run} />
          ))}
        </pre>
      )}
    </figure>
  );
}

/** `secrets` names the masked arguments that were changed, which no diff can show. */
export function EditDiff({
  before,
  after,
  secrets = [],
}: {
  before: JsonObject;
  after: JsonObject;
  secrets?: string[];
}): VNode {
  const files = useMemo(() => changedArguments(before, after), [before, after]);
  const masked = secrets.map((path) => ({ path, remark: "a secret, which was changed", lines: [] }));
  return (
    <>
      {[...files, ...masked].map((file) => (
        <DiffView file={file} />
      ))}
    </>
  );
}
