import type { VNode } from "preact";
import { useId } from "preact/hooks";

interface Props<Value extends string> {
  label: string;
  value: Value;
  options: Record<Value, string>;
  disabled?: boolean;
  onChange: (value: Value) => void;
}

/** Radio buttons, drawn as one joined control. */
export function Choice<Value extends string>({ label, value, options, disabled, onChange }: Props<Value>): VNode {
  const name = useId();
  return (
    <div class="choice" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as Value[]).map((each) => (
        <label key={each} data-value={each}>
          <input
            type="radio"
            name={name}
            checked={each === value}
            disabled={disabled}
            onChange={() => onChange(each)}
          />
          {options[each]}
        </label>
      ))}
    </div>
  );
}

export function Select<Value extends string>({ label, value, options, disabled, onChange }: Props<Value>): VNode {
  return (
    <select
      aria-label={label}
      value={value}
      disabled={disabled}
      onChange={(event) => onChange(event.currentTarget.value as Value)}
    >
      {(Object.keys(options) as Value[]).map((each) => (
        <option key={each} value={each}>
          {options[each]}
        </option>
      ))}
    </select>
  );
}
