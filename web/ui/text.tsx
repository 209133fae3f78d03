// All text from a model or a user is drawn here, with its hidden characters spelt out.
import type { ComponentChild, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { visible, visibleLines } from "../../src/text/visible.js";

/** Past these, text is drawn whole but plainly: an element for each would freeze the page. */
const MAX_MARKS = 50;
const MAX_NUMBERED_LINES = 2000;
const MAX_MARKED_CHARACTERS = 100_000;

function marked(text: string): ComponentChild {
  // Every other piece is one character that is not printable ASCII.
  const pieces = text.split(/([^\n -~])/u);
  const drawn: ComponentChild[] = [];
  let plain = "";
  for (const [index, piece] of pieces.entries()) {
    const spelt = index % 2 === 0 ? piece : visible(piece);
    if (spelt === piece) plain += piece;
    else if (drawn.length >= 2 * MAX_MARKS) plain += spelt;
    else {
      drawn.push(plain, piece === "\t" ? <span class="tab">{piece}</span> : <span class="hidden-mark">{spelt}</span>);
      plain = "";
    }
  }
  return [...drawn, plain];
}

/** One line: a line break in it is spelt out too. */
export function Text({ children }: { children: string }): VNode {
  return <bdi>{marked(children.replaceAll("\n", visible("\n")))}</bdi>;
}

/** Somebody's words, with their own line breaks. */
export function Prose({ children }: { children: string }): VNode {
  return <bdi class="prose">{marked(children)}</bdi>;
}

/** Text that must be read exactly. Lines are numbered, so that a real break differs from a wrapped line. */
export function Code({ text, command }: { text: string; command?: boolean }): VNode {
  return useMemo(() => {
    const lines = text.split("\n");
    const kind = command ? "code command" : "code";
    if (lines.length > MAX_NUMBERED_LINES || text.length > MAX_MARKED_CHARACTERS) {
      return <pre class={kind}>{visibleLines(text).join("\n")}</pre>;
    }
    return (
      <pre class={`${kind} ${lines.length > 1 ? "numbered" : "single"}`}>
        {lines.map((line) => (
          <span class="line">{marked(line)}</span>
        ))}
      </pre>
    );
  }, [text, command]);
}
