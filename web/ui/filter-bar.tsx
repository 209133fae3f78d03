// The search box and filters above a list. Each keeps its value in the address, under its name.
import type { ComponentChildren, InputHTMLAttributes, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { route, setQuery } from "../state/route.js";
import { Button } from "./button.js";
import { Icon } from "./icon.js";

const TYPING_PAUSE_MS = 200;

export function focusSearch(): void {
  // After the page has been drawn, and before the next key.
  queueMicrotask(() => document.querySelector<HTMLInputElement>(".filters [type=search]")?.select());
}

type InputProps = { name: string; label: string; type: "search" | "text" | "date" } & Pick<
  InputHTMLAttributes,
  "placeholder"
>;

export function FilterInput({ name, label, type, placeholder }: InputProps): VNode {
  const value = route.value.query[name] ?? "";
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped((text) => (text.trim() === value ? text : value)), [value]);
  useEffect(() => {
    if (typed.trim() === value) return undefined;
    const timer = setTimeout(() => setQuery({ [name]: typed.trim() }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <input
      type={type as "text"}
      aria-label={label}
      placeholder={placeholder ?? label}
      maxLength={200}
      autocapitalize="off"
      value={typed}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}

export function FilterSelect({
  name,
  label,
  options,
}: {
  name: string;
  label: string;
  options: [value: string, text: string][];
}): VNode {
  const chosen = options.find(([value]) => value === route.value.query[name])?.[0] ?? "";
  return (
    <select
      aria-label={label}
      class={chosen && "chosen"}
      value={chosen}
      onChange={(event) => setQuery({ [name]: event.currentTarget.value })}
    >
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface Props {
  label: string;
  /** The names of the filters among `children`. */
  filters: string[];
  /** On arrival. They always are if one of them is set. */
  unfolded: boolean;
  children: ComponentChildren;
}

export function FilterBar({ label, filters, unfolded, children }: Props): VNode {
  const set = filters.filter((name) => route.value.query[name]).length;
  const [open, setOpen] = useState(unfolded || set > 0);
  const clear = (): void => setQuery(Object.fromEntries(["search", ...filters].map((name) => [name, ""])));
  return (
    <search class="filters">
      <div class="search-row">
        <Icon name="search" />
        <FilterInput name="search" type="search" label={label} placeholder="Search" />
        {set > 0 && (
          <Button kind="quiet" onPress={clear}>
            Clear
          </Button>
        )}
        <Button expanded={open} onPress={() => setOpen(!open)}>
          Filters{set > 0 && ` (${set})`}
        </Button>
      </div>
      {open && <div class="filter-grid">{children}</div>}
    </search>
  );
}
