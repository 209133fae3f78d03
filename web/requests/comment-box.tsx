import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../ui/button.js";

interface Props {
  value: string;
  frozen: boolean;
  onInput: (value: string) => void;
}

/** Once open it stays open: a comment is sent with the answer, and must not be out of sight. */
export function CommentBox({ value, frozen, onInput }: Props): VNode {
  const [asked, setAsked] = useState(false);
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => void (asked && box.current?.focus()), [asked]);
  if (!asked && value === "") {
    return (
      <div class="comment">
        <Button kind="quiet" off={frozen} onPress={() => setAsked(true)}>
          Add a comment
        </Button>
      </div>
    );
  }
  return (
    <label class="comment">
      <span class="muted">
        Comment, for the audit trail. Everybody who sees any call of the request can read it, and so can the program
        that runs the agent. The model is not told it.
      </span>
      <textarea
        ref={box}
        rows={2}
        value={value}
        readOnly={frozen}
        onFocus={() => setAsked(true)}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}
