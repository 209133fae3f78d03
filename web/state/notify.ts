import { effect } from "@preact/signals";
import { askerOf, toolsOf } from "../../src/card/words.js";
import { clip, visible } from "../../src/text/visible.js";
import { unknownCalls, waiting } from "./lists.js";
import { notifications } from "./preferences.js";
import { go, type Section } from "./route.js";

export function notificationPermission(): NotificationPermission | "unsupported" {
  return "Notification" in window && isSecureContext ? Notification.permission : "unsupported";
}

function show(section: Section, id: string, [title, body]: [string, string]): Notification | undefined {
  if (notifications.peek() === "off" || notificationPermission() !== "granted" || document.hasFocus()) return undefined;
  try {
    // With a tag, several tabs show it once.
    const shown = new Notification(visible(clip(title, 100)), { body: visible(clip(body, 200)), tag: id });
    shown.onclick = () => {
      window.focus();
      go(section, id);
    };
    return shown;
  } catch {
    // Phones allow them only from a service worker.
    return undefined;
  }
}

function announce<Item extends { id: string }>(
  section: Section,
  list: () => Item[] | undefined,
  describe: (item: Item) => [title: string, body: string],
): () => void {
  let known: Map<string, Notification | undefined> | undefined;
  return effect(() => {
    const items = list();
    if (!items) return;
    const before = known;
    const notificationOf = (item: Item): Notification | undefined =>
      !before || before.has(item.id) ? before?.get(item.id) : show(section, item.id, describe(item));
    known = new Map(items.map((item) => [item.id, notificationOf(item)]));
    for (const [id, shown] of before ?? []) if (!known.has(id)) shown?.close();
  });
}

/** Announces what arrives while the person is elsewhere. Never with arguments: a lock screen may show it. */
export function followForNotifications(): (() => void)[] {
  return [
    announce(
      "requests",
      () => waiting.value?.entries,
      (request) => [`Approval needed: ${toolsOf(request.tools)}`, askerOf(request)],
    ),
    announce(
      "unknown",
      () => unknownCalls.items.value,
      (call) => [`Outcome unknown: ${call.tool}`, askerOf(call)],
    ),
  ];
}
