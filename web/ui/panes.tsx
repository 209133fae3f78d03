import type { ComponentChildren, VNode } from "preact";

interface Props {
  list: ComponentChildren;
  detail: ComponentChildren;
  noun: string;
  hasRows: boolean;
}

/** Side by side where there is room, else one at a time. */
export function Panes({ list, detail, noun, hasRows }: Props): VNode {
  return (
    <main class={`panes ${detail ? "showing-detail" : ""}`}>
      {list}
      {detail || (
        <div class="no-detail">
          {hasRows && (
            <p>
              Choose a {noun}, or press <kbd>J</kbd>
            </p>
          )}
        </div>
      )}
    </main>
  );
}
