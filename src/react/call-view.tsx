import { type ReactNode, useId } from "react";
import { CHAT_WORDS, type ChatCall } from "../card/chat.js";
import type { CallDraft } from "../card/draft.js";
import { describeEarlier } from "../card/earlier.js";
import type { Edit } from "../card/edit-check.js";
import { type Field, fieldsOf, type Typed, withItemAdded, withItemRemoved, withTyping } from "../card/fields.js";
import { describeIssue, type Issue, issuesAt, nameOf } from "../card/issues.js";
import type { Statement } from "../card/words.js";
import type { Json } from "../core/json.js";
import { inertJson, visible, visibleLines } from "../text/visible.js";

/** The package is compiled without the DOM's types, so that no server code can use them by mistake. */
export function inputOf(event: { currentTarget: object }): { value: string; checked: boolean } {
  return event.currentTarget as { value: string; checked: boolean };
}

export function Remark({ tone, text, role }: Statement & { role?: "status" | "alert" }): ReactNode {
  return (
    <p className="holdpoint-remark" data-tone={tone} role={role}>
      {visible(text)}
    </p>
  );
}

const shown = (value: Json): string =>
  typeof value === "string" ? visibleLines(value).join("\n") : inertJson(value, 2);

interface FieldProps {
  field: Field;
  typed: Typed;
  issues: Issue[];
  onChange: (typed: Typed) => void;
}

function Issues({ issues }: { issues: Issue[] }): ReactNode {
  return issues.length > 0 && <Remark tone="bad" role="alert" text={issues.map(describeIssue).join("; ")} />;
}

function FieldView({ field, ...form }: FieldProps): ReactNode {
  const { typed, issues, onChange } = form;
  const { kind, text, children, choices } = field;
  const [id, name, own] = [useId(), visible(nameOf(field.path)), issuesAt(field, issues)];
  const button = (label: string, next: () => Typed): ReactNode => (
    <button type="button" onClick={() => onChange(next())}>
      {label}
    </button>
  );
  if (kind === "group" || kind === "list") {
    if (field.state !== "present") return button(`Add ${name}`, () => withTyping(typed, field, { set: "present" }));
    return (
      <fieldset>
        <legend>{name}</legend>
        {children.map((child) => (
          <div key={child.key}>
            <FieldView field={child} {...form} />
            {kind === "list" &&
              button(`Remove ${visible(nameOf(child.path))}`, () => withItemRemoved(typed, field, child))}
          </div>
        ))}
        {kind === "list" && button(`Add to ${name}`, () => withItemAdded(typed, field))}
        <Issues issues={own} />
      </fieldset>
    );
  }
  const control = {
    value: text,
    "aria-invalid": own.length > 0,
    id,
    "aria-describedby": `${id}-issues`,
    onChange: (event: { currentTarget: object }) => onChange(withTyping(typed, field, inputOf(event).value)),
  };
  const isLong = kind === "json" || String(field.value).includes("\n");
  return (
    <>
      <label className="holdpoint-field" htmlFor={id}>
        <span>{name}</span>
        {kind === "choice" ? (
          <select {...control}>
            {(field.optional || text === "") && <option value="" />}
            {choices.map((choice) => (
              <option key={inertJson(choice)} value={inertJson(choice)}>
                {shown(choice)}
              </option>
            ))}
          </select>
        ) : isLong ? (
          <textarea rows={4} {...control} />
        ) : (
          <input inputMode={kind === "number" ? "decimal" : undefined} {...control} />
        )}
      </label>
      <div id={`${id}-issues`}>
        <Issues issues={own} />
      </div>
    </>
  );
}

/** A call that the user has approved stays `waiting` until the others in its request are decided. */
function statusOf({ status, you }: ChatCall): Statement {
  return status === "waiting" && you?.approved ? { tone: "good", text: "You have approved it." } : CHAT_WORDS[status];
}

interface Props {
  call: ChatCall;
  title?: string;
  isOneOfMany: boolean;
  /** Present while the user is being asked about this call. */
  edit?: Edit;
  draft: CallDraft;
  onChange: (change: CallDraft) => void;
}

export function CallView({ call, title, isOneOfMany, edit, draft, onChange }: Props): ReactNode {
  const { denied, remember } = draft;
  const typed = edit && !denied ? draft.typed : undefined;
  const fields = typed ? fieldsOf(call, typed) : [];
  const fixed = Object.entries(call.args).filter(([name]) => !fields.some(({ path }) => path[0] === name));
  const check = (label: string, checked: boolean, change: (checked: boolean) => CallDraft): ReactNode => (
    <label className="holdpoint-check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(change(inputOf(event).checked))} />
      {label}
    </label>
  );
  return (
    <div className="holdpoint-call">
      <div className="holdpoint-title">
        <strong>{title ?? visible(call.tool)}</strong>
        {call.edited && <span>edited</span>}
        {edit && !denied && call.editable.length > 0 && (
          <button
            type="button"
            aria-expanded={Boolean(typed)}
            onClick={() => onChange({ typed: typed ? undefined : {} })}
          >
            {typed ? "Discard edit" : "Edit"}
          </button>
        )}
      </div>
      <dl>
        {fixed.map(([name, value]) => (
          <div key={name}>
            <dt>{visible(name)}</dt>
            <dd>{shown(value)}</dd>
          </div>
        ))}
      </dl>
      {typed &&
        fields.map((field) => (
          <FieldView
            key={field.key}
            field={field}
            typed={typed}
            issues={edit?.issues ?? []}
            onChange={(typed) => onChange({ typed })}
          />
        ))}
      {typed && <Issues issues={issuesAt({ path: [], children: fields }, edit?.issues ?? [])} />}
      {call.earlier?.map((earlier) => (
        <Remark key={earlier.id} {...describeEarlier(earlier)} />
      ))}
      {isOneOfMany && !edit && <Remark {...statusOf(call)} />}
      {edit && isOneOfMany && check("Deny this one", Boolean(denied), (denied) => ({ denied }))}
      {edit &&
        !denied &&
        call.remember.exact &&
        check("Always allow exactly this, in this chat", Boolean(remember), (on) => ({
          remember: on ? { scope: "thread", expiresIn: "" } : undefined,
        }))}
    </div>
  );
}
