import type { VNode } from "preact";
import { useId } from "preact/hooks";
import {
  type Field,
  type Typed,
  type Typing,
  withItemAdded,
  withItemRemoved,
  withTyping,
} from "../../src/card/fields.js";
import { describeIssue, type Issue, issuesAt, nameOf } from "../../src/card/issues.js";
import { readField } from "../../src/card/read-form.js";
import { MASK } from "../../src/core/secrets.js";
import { clip, inertJson, visible } from "../../src/text/visible.js";
import { Button } from "../ui/button.js";
import { Text } from "../ui/text.js";

const MAX_ROWS = 16;
const MAX_ISSUES = 8;
const STATE_WORDS = { present: undefined, absent: "Left out", null: "None (null)" };

export interface Form {
  typed: Typed;
  issues: Issue[];
  /** It can no longer be sent. What was typed stays, to be copied. */
  frozen: boolean;
  onChange: (typed: Typed) => void;
}

interface Props {
  field: Field;
  form: Form;
  /** The list that it is an item of. */
  list?: Field;
}

export function Issues({ issues }: { issues: Issue[] }): VNode {
  return (
    <div aria-live="polite">
      {issues.slice(0, MAX_ISSUES).map((issue) => (
        <p class="error">
          <Text>{describeIssue(issue)}</Text>
        </p>
      ))}
    </div>
  );
}

/** The buttons that change a field as a whole. */
function Actions({ field, list, form: { typed, frozen, onChange } }: Props): VNode {
  const { kind, state, optional, nullable } = field;
  const set = (typing: Typing) => (): Typed => withTyping(typed, field, typing);
  const asJson = (): Typed => withTyping(typed, field, inertJson(readField(field, []) ?? null, 2));
  const isPresent = state === "present";
  const actions: [applies: unknown, label: string, result: () => Typed][] = [
    [kind === "list", "Add", () => withItemAdded(typed, field)],
    [kind === "group" && !isPresent, "Fill in", set({ set: "present" })],
    [kind === "group" && isPresent && !list, "As JSON", asJson],
    [nullable && state !== "null" && kind !== "choice", "Set to none", set({ set: "null" })],
    [optional && state !== "absent" && kind !== "choice", "Leave out", set({ set: "absent" })],
    [list, "Remove", () => withItemRemoved(typed, list as Field, field)],
  ];
  return (
    <span class="field-actions">
      {actions.map(
        ([applies, label, result]) =>
          Boolean(applies) && (
            <Button
              key={label}
              kind="quiet"
              off={frozen}
              label={`${label}: ${visible(nameOf(field.path))}`}
              onPress={() => onChange(result())}
            >
              {label}
            </Button>
          ),
      )}
    </span>
  );
}

function Control({ id, field, form }: Props & { id: string }): VNode {
  const { kind, state, text, choices } = field;
  const shared = {
    id,
    "aria-invalid": issuesAt(field, form.issues).length > 0,
    "aria-describedby": `${id}-notes`,
    onInput: (event: { currentTarget: { value: string } }) =>
      form.onChange(withTyping(form.typed, field, event.currentTarget.value)),
  };
  if (kind === "choice") {
    return (
      <select {...shared} value={state === "null" ? "null" : text} disabled={form.frozen}>
        {(field.optional || field.value === undefined) && (
          <option value="">{field.optional ? STATE_WORDS.absent : "Choose…"}</option>
        )}
        {field.nullable && <option value="null">{STATE_WORDS.null}</option>}
        {choices.map((choice) => (
          <option value={inertJson(choice)}>{typeof choice === "string" ? visible(choice) : inertJson(choice)}</option>
        ))}
      </select>
    );
  }
  // A phone must not capitalise or correct what will be run.
  const verbatim = {
    value: text,
    readOnly: form.frozen,
    placeholder: state === "absent" && !field.optional ? undefined : STATE_WORDS[state],
    spellcheck: false,
    autocapitalize: "off",
    autocorrect: "off",
    autocomplete: "off",
  } as const;
  if (kind === "number") return <input {...shared} {...verbatim} type="text" />;
  return <textarea {...shared} {...verbatim} rows={Math.min(text.split("\n").length, MAX_ROWS)} />;
}

export function FieldView(props: Props): VNode {
  const { field, form } = props;
  const { kind, state, children } = field;
  const id = useId();
  const name = <Text>{nameOf(field.path)}</Text>;
  const hint = field.value === MASK ? `Leave ${MASK} to keep the secret.` : field.hint;
  const notes = (
    <div id={`${id}-notes`} class="field-notes">
      {hint && (
        <p class="muted">
          <Text>{clip(hint.replace(/\s+/g, " "), 200)}</Text>
        </p>
      )}
      <Issues issues={issuesAt(field, form.issues)} />
    </div>
  );
  if (kind === "group" || kind === "list") {
    return (
      <div class="field-group">
        <div class="caption">
          <strong>{name}</strong>
          <span class="muted">{STATE_WORDS[state] ?? (children.length === 0 && "Empty")}</span>
          <Actions {...props} />
        </div>
        {notes}
        <div class="fields">
          {children.map((child) => (
            <FieldView key={child.key} field={child} form={form} list={kind === "list" ? field : undefined} />
          ))}
        </div>
      </div>
    );
  }
  return (
    <div class={kind === "command" ? "field whole-width" : "field"}>
      <div class="caption">
        <label for={id}>{name}</label>
        <span class="muted">
          {[kind === "json" && "JSON", field.optional && "optional"].filter(Boolean).join(", ")}
        </span>
      </div>
      <Control id={id} {...props} />
      <Actions {...props} />
      {notes}
    </div>
  );
}
