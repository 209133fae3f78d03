import type { ComponentChildren, VNode } from "preact";
import { clip, visible } from "../../src/text/visible.js";

interface Props {
  title: string;
  corner: ComponentChildren;
  summary: string;
  from: string;
  tags: ComponentChildren;
}

/** Three lines of a fixed height, so that a row never grows and pushes the next. */
export function RowLines({ title, corner, summary, from, tags }: Props): VNode {
  const brief = (text: string): string => visible(clip(text, 200));
  return (
    <>
      <span class="row-line">
        <strong>{brief(title)}</strong>
        {corner}
      </span>
      <span class="row-line row-summary">
        <span>{brief(summary)}</span>
      </span>
      <span class="row-line row-from">
        <span>{brief(from)}</span>
        {tags}
      </span>
    </>
  );
}
