import type { ComponentChildren, VNode } from "preact";
import { Text } from "../ui/text.js";

interface Props {
  name: string;
  tags?: ComponentChildren;
  summary: ComponentChildren;
  /** Its buttons. */
  children?: ComponentChildren;
}

/** One person or key in a `<ul class="entries">`. */
export function Entry({ name, tags, summary, children }: Props): VNode {
  return (
    <li>
      <div>
        <div class="entry-name">
          <strong>
            <Text>{name}</Text>
          </strong>
          {tags}
        </div>
        <p class="muted">{summary}</p>
      </div>
      {children}
    </li>
  );
}
