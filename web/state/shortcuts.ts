import { useLayoutEffect } from "preact/hooks";
import { letterKeys } from "./preferences.js";

export const SEND = "Mod+Enter";
export const SEND_LABEL = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘ ↵" : "Ctrl ↵";

function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
}

function nameOf(event: KeyboardEvent): string | undefined {
  if (event.defaultPrevented || event.isComposing || event.altKey) return undefined;
  if (document.querySelector("dialog[open]")) return undefined;
  if (event.ctrlKey || event.metaKey) return event.key === "Enter" && !event.repeat ? SEND : undefined;
  if (event.key === "Escape") return isTyping(event) ? "LeaveField" : event.key;
  return isTyping(event) || letterKeys.value === "off" ? undefined : event.key;
}

/** Keys that work while the component is shown. No letter may decide anything: people type into the wrong window. */
export function useShortcuts(keys: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const act = keys[nameOf(event) ?? ""];
      if (!act) return;
      event.preventDefault();
      act();
    };
    document.addEventListener("keydown", press);
    return () => document.removeEventListener("keydown", press);
  });
}
