import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { useShortcuts } from "../state/shortcuts.js";

interface Props {
  label: string;
  value: string;
  frozen: boolean;
  onInput: (value: string) => void;
  /** Enter alone. With Ctrl it is the shortcut that the primary button shows. */
  onEnter?: () => void;
}

export function ReasonBox({ label, value, frozen, onInput, onEnter }: Props): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useShortcuts({ d: () => box.current?.focus() });
  const press = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) onEnter?.();
  };
  return (
    <textarea
      ref={box}
      class="reason-box"
      rows={1}
      aria-label={label}
      placeholder={`${label} (optional)`}
      enterkeyhint={onEnter ? "send" : undefined}
      value={value}
      readOnly={frozen}
      onInput={(event) => onInput(event.currentTarget.value)}
      onKeyDown={press}
    />
  );
}
