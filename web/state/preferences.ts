import { effect, type Signal, signal } from "@preact/signals";

/** A choice that this browser remembers. The first of `values` is the default. */
function preference<const Value extends string>(name: string, values: [Value, ...Value[]]): Signal<Value> {
  const key = `holdpoint.${name}`;
  const choice = signal(values[0]);
  const adopt = (stored: string | null): void => {
    choice.value = values.find((value) => value === stored) ?? values[0];
  };
  try {
    adopt(localStorage.getItem(key));
    choice.subscribe((value) => localStorage.setItem(key, value));
  } catch {
    // Storage is blocked, so the choice lasts as long as the page.
  }
  window.addEventListener("storage", (event) => event.key === key && adopt(event.newValue));
  return choice;
}

export const theme = preference("theme", ["system", "light", "dark"]);
export const letterKeys = preference("letterKeys", ["on", "off"]);
export const notifications = preference("notifications", ["off", "on"]);

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});
