import type { ComponentChildren, VNode } from "preact";
import type { Tone } from "../../src/card/words.js";

/** One entry of a `<dl class="facts">`. */
export function Fact({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

export function Tag({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`tag ${tone}`}>{children}</span>;
}
