import type { VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { CallCard } from "../../src/core/request.js";
import { MASK } from "../../src/core/secrets.js";
import { clip, inertJson, visible } from "../../src/core/visible.js";
import { Button } from "../ui/button.js";
import { Text } from "../ui/text.js";
import { type Field, fieldsOf, type Issue, type Typed, textOf } from "./fields.js";

const MOST_ROWS = 16;

function concerns(issue: Issue, field: Field): boolean {
  return field.path.every((name, index) => String(issue.path[index]) === name);
}

function sentence({ path, message }: Issue): string {
  return path.length > 0 ? `${path.join(".")} ${message}` : message.replace(/^./, (first) => first.toUpperCase());
}

interface FieldProps {
  field: Field;
  text: string;
  leftOut: boolean;
  issues: Issue[];
  frozen: boolean;
  onType: (text: string | null) => void;
}

function FieldView({ field, text, leftOut, issues, frozen, onType }: FieldProps): VNode {
  const id = useId();
  const { kind, optional, choices } = field;
  const name = field.path.join(".");
  const hint = field.value === MASK ? `Leave ${MASK} to keep the secret.` : field.hint;
  const shared = {
    id,
    value: text,
    "aria-invalid": issues.length > 0,
    "aria-describedby": `${id}-notes`,
    onInput: (event: { currentTarget: { value: string } }) => onType(event.currentTarget.value),
  };
  // A phone must not capitalise or correct what will be run.
  const verbatim = {
    readOnly: frozen,
    placeholder: leftOut ? "Left out" : undefined,
    spellcheck: false,
    autocapitalize: "off",
    autocorrect: "off",
    autocomplete: "off",
  } as const;
  return (
    <div class={kind === "command" ? "field whole-width" : "field"}>
      <div class="caption">
        <label for={id}>
          <Text>{name}</Text>
        </label>
        <span class="muted">{[kind === "json" && "JSON", optional && "optional"].filter(Boolean).join(", ")}</span>
        {optional && !leftOut && kind === "text" && (
          <Button kind="quiet" off={frozen} onPress={() => onType(null)}>
            Leave out
          </Button>
        )}
      </div>
      {kind === "choice" ? (
        <select {...shared} disabled={frozen}>
          {(optional || field.value === undefined) && <option value="">Left out</option>}
          {choices.map((choice) => (
            <option value={inertJson(choice)}>
              {typeof choice === "string" ? visible(choice) : inertJson(choice)}
            </option>
          ))}
        </select>
      ) : kind === "number" ? (
        <input {...shared} {...verbatim} type="text" />
      ) : (
        <textarea {...shared} {...verbatim} rows={Math.min(text.split("\n").length, MOST_ROWS)} />
      )}
      <div id={`${id}-notes`}>
        {hint && (
          <p class="muted">
            <Text>{clip(hint.replace(/\s+/g, " "), 200)}</Text>
          </p>
        )}
        <Issues issues={issues} />
      </div>
    </div>
  );
}

function Issues({ issues }: { issues: Issue[] }): VNode {
  return (
    <div aria-live="polite">
      {issues.slice(0, 8).map((issue) => (
        <p class="error">
          <Text>{sentence(issue)}</Text>
        </p>
      ))}
    </div>
  );
}

interface Props {
  call: CallCard;
  typed: Typed;
  issues: Issue[];
  /** It can no longer be sent. What was typed stays, to be copied. */
  frozen: boolean;
  onChange: (typed: Typed) => void;
}

export function EditForm({ call, typed, issues, frozen, onChange }: Props): VNode {
  const fields = fieldsOf(call);
  const form = useRef<HTMLFieldSetElement>(null);
  const justOpened = useRef(Object.keys(typed).length === 0);
  useLayoutEffect(() => {
    const first = form.current?.querySelector<HTMLElement>("textarea, input, select");
    // Not on coming back to a draft, when the next key may be meant for the list.
    if (!justOpened.current || !first) return;
    first.focus();
    if (first instanceof HTMLTextAreaElement && first.rows === 1) first.selectionStart = first.value.length;
  }, []);
  return (
    <fieldset ref={form} class="editor" aria-label={`Edit ${call.tool}`}>
      {fields.map((field) => (
        <FieldView
          key={field.key}
          field={field}
          text={textOf(field, typed)}
          leftOut={field.key in typed ? typed[field.key] === null : field.value === undefined}
          issues={issues.filter((issue) => concerns(issue, field))}
          frozen={frozen}
          onType={(text) => onChange({ ...typed, [field.key]: text })}
        />
      ))}
      <Issues issues={issues.filter((issue) => !fields.some((field) => concerns(issue, field)))} />
    </fieldset>
  );
}
