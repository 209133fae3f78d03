import type { ComponentChildren, InputHTMLAttributes, TargetedSubmitEvent, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../state/use-action.js";
import { Button } from "./button.js";
import { Failure } from "./failure.js";
import { Text } from "./text.js";

/** Reads a form's fields by name, in place of sending it. */
export function readSubmitted(event: TargetedSubmitEvent<HTMLFormElement>): (name: string) => string {
  event.preventDefault();
  const data = new FormData(event.currentTarget);
  return (name) => String(data.get(name) ?? "");
}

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
    const field = readSubmitted(event);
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

type FieldProps = { label: string; hint?: ComponentChildren; suggestions?: string[] } & Pick<
  InputHTMLAttributes,
  "name" | "defaultValue" | "placeholder" | "required" | "onInput"
>;

export function Field({ label, hint, suggestions, ...input }: FieldProps): VNode {
  const id = useId();
  return (
    <div class="field-with-hint">
      <label>
        {label}
        <input
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          aria-describedby={id}
          list={suggestions && `${id}-suggestions`}
          {...input}
        />
      </label>
      {suggestions && (
        <datalist id={`${id}-suggestions`}>
          {[...new Set(suggestions)].sort().map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
      <p id={id} class="muted">
        {hint}
      </p>
    </div>
  );
}
