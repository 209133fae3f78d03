import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { Button } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";

export function linkWith({ token }: { token: string }): string {
  return `${location.origin}${location.pathname}#token=${token}`;
}

interface Props {
  title: string;
  secret: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** A key or a link, which the server cannot give again. */
export function ShownOnce({ title, secret, onClose, children }: Props): VNode {
  const field = useRef<HTMLInputElement>(null);
  const [said, say] = useState("");
  const copy = async (): Promise<void> => {
    field.current?.select();
    try {
      await navigator.clipboard.writeText(secret);
      say("Copied.");
    } catch {
      // A page has no clipboard over plain HTTP.
      say("It is selected. Copy it from there.");
    }
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{children}</p>
      <div class="secret">
        <input ref={field} aria-label={title} value={secret} readOnly onFocus={() => field.current?.select()} />
        <Button kind="primary" onPress={copy}>
          Copy
        </Button>
        <p class="muted" role="status">
          {said}
        </p>
      </div>
    </Dialog>
  );
}
