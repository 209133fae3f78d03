// What one person leaves in one tab. It survives a reload and a trip to a sign-in provider, and ends with the tab.
import { me } from "./session.js";

function keyOf(name: string): string {
  return JSON.stringify(["holdpoint", location.pathname, me().name, name]);
}

export function recall<Value>(name: string): Value | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(name)) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** With no value, forgets. */
export function remember(name: string, value: unknown): void {
  try {
    sessionStorage.removeItem(keyOf(name));
    if (value !== undefined) sessionStorage.setItem(keyOf(name), JSON.stringify(value));
  } catch {
    // Storage is blocked or full, so the value lasts as long as the page.
  }
}
