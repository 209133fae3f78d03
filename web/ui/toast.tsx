import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { offline } from "../state/activity.js";
import { Icon } from "./icon.js";
import { Text } from "./text.js";

const MS_PER_LINE = 4000;

const lines = signal<string[]>([]);
let timer: number | undefined;

/** Confirms what the person has just done. */
export function toast(...texts: string[]): void {
  lines.value = texts;
  clearTimeout(timer);
  timer = setTimeout(() => {
    lines.value = [];
  }, MS_PER_LINE * texts.length);
}

/** These float and take no clicks, so that they move nothing and cover no button. */
export function Toasts(): VNode {
  return (
    <div class="toasts" role="status">
      {offline.value && (
        <p class="toast offline">
          <Icon name="warning" />
          Offline. Reconnecting…
        </p>
      )}
      {lines.value.length > 0 && (
        <div class="toast">
          {lines.value.map((line) => (
            <p>
              <Text>{line}</Text>
            </p>
          ))}
        </div>
      )}
    </div>
  );
}
