import type { ComponentChildren, VNode } from "preact";
import { Copyable } from "../ui/copy.js";
import { Dialog } from "../ui/dialog.js";

export function linkWith({ token }: { token: string }): string {
  return `${location.origin}${location.pathname}#token=${token}`;
}

interface Props {
  title: string;
  secret: string;
  /** The same secret, in the form in which it is most often needed. */
  usage?: { name: string; text: string };
  onClose: () => void;
  children: ComponentChildren;
}

/** A key or a link, which the server cannot give again. */
export function ShownOnce({ title, secret, usage, onClose, children }: Props): VNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="form">
        <p>{children}</p>
        <Copyable name="it" text={secret} />
        {usage && <p class="muted">Or copy {usage.name}:</p>}
        {usage && <Copyable {...usage} />}
      </div>
    </Dialog>
  );
}
