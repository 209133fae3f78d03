import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { fieldsOf } from "../../src/card/fields.js";
import { issuesAt } from "../../src/card/issues.js";
import type { CallCard } from "../../src/core/request.js";
import { FieldView, type Form, Issues } from "./field-view.js";

export function EditForm({ call, ...form }: Form & { call: CallCard }): VNode {
  const fields = fieldsOf(call, form.typed);
  const fieldset = useRef<HTMLFieldSetElement>(null);
  const justOpened = useRef(Object.keys(form.typed).length === 0);
  useLayoutEffect(() => {
    const first = fieldset.current?.querySelector<HTMLElement>("textarea, input, select");
    // Not on coming back to a draft, when the next key may be meant for the list.
    if (!justOpened.current || !first) return;
    first.focus();
    if (first instanceof HTMLTextAreaElement && first.rows === 1) first.selectionStart = first.value.length;
  }, []);
  return (
    <fieldset ref={fieldset} class="editor" aria-label={`Edit ${call.tool}`}>
      <div class="fields">
        {fields.map((field) => (
          <FieldView key={field.key} field={field} form={form} />
        ))}
      </div>
      <Issues issues={issuesAt({ path: [], children: fields }, form.issues)} />
    </fieldset>
  );
}
