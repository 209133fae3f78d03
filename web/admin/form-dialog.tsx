import type { ComponentChildren, InputHTMLAttributes, TargetedSubmitEvent, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { submitted } from "../account/sign-in.js";
import { useAction } from "../state/use-action.js";
import { Button } from "../ui/button.js";
import { Failure } from "../ui/failure.js";
import { Text } from "../ui/text.js";

interface Props {
  title: string;
  submit: string;
  /** If it rejects, the dialog stays as it is and says why. */
  onSubmit: (field: (name: string) => string) => Promise<void>;
  onClose: () => void;
  children: ComponentChildren;
}

export function FormDialog({ title, submit, onSubmit, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const action = useAction();
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    // Closing it, unlike removing it, gives the focus back to the button that opened it.
    return () => shown?.close();
  }, []);
  const send = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    const field = submitted(event);
    action.run(() => onSubmit((name) => field(name).trim()));
  };
  return (
    <dialog
      ref={dialog}
      aria-labelledby={heading}
      onCancel={(event) => {
        event.preventDefault();
        onClose();
      }}
    >
      <h2 id={heading}>
        <Text>{title}</Text>
      </h2>
      <form class="form" method="post" onSubmit={send}>
        {children}
        <Failure problem={action.problem} />
        <div class="buttons">
          <Button onPress={onClose}>Cancel</Button>
          <button type="submit" class="button primary" aria-disabled={action.busy}>
            {submit}
          </button>
        </div>
      </form>
    </dialog>
  );
}

type FieldProps = { label: string; hint?: ComponentChildren } & Pick<
  InputHTMLAttributes,
  "name" | "defaultValue" | "placeholder" | "required"
>;

export function Field({ label, hint, ...input }: FieldProps): VNode {
  const id = useId();
  return (
    <div class="field-with-hint">
      <label>
        {label}
        <input
          type="text"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          aria-describedby={id}
          {...input}
        />
      </label>
      <p id={id} class="muted">
        {hint}
      </p>
    </div>
  );
}
