import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button, useArmed } from "./button.js";

interface Props {
  title: string;
  onClose: () => void;
  /** Without it, the dialog only informs. */
  confirm?: { label: string; onPress: () => void };
  children: ComponentChildren;
}

export function Dialog({ title, onClose, confirm, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const armed = useArmed(title);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <h2 id={heading}>{title}</h2>
      {children}
      <div class="buttons">
        <Button onPress={close}>{confirm ? "Cancel" : "Close"}</Button>
        {confirm && (
          <Button
            kind="danger"
            arming={!armed}
            onPress={() => {
              close();
              confirm.onPress();
            }}
          >
            {confirm.label}
          </Button>
        )}
      </div>
    </dialog>
  );
}
