import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../state/use-action.js";
import { Button, useArmed } from "./button.js";
import { Failure } from "./failure.js";

interface Props {
  title: string;
  onClose: () => void;
  /** Without it, the dialog only informs. If `onPress` rejects, the dialog stays and says why. */
  confirm?: { label: string; onPress: () => unknown };
  /** A link that stands beside Close. */
  link?: ComponentChildren;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, confirm, link, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const armed = useArmed(title);
  const action = useAction();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  const press = (): void =>
    action.run(async () => {
      await confirm?.onPress();
      close();
    });
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <h2 id={heading}>{title}</h2>
      {children}
      <Failure problem={action.problem} />
      <div class="buttons">
        <Button onPress={close}>{confirm ? "Cancel" : "Close"}</Button>
        {link}
        {confirm && (
          <Button kind="danger" off={action.busy} arming={!armed} onPress={press}>
            {confirm.label}
          </Button>
        )}
      </div>
    </dialog>
  );
}
