// Finding Holdpoint's own entries among a host's hooks.
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import { isJsonObject, type Json, type JsonObject, listAt, ownValue } from "../../core/json.js";
import { hookWordsIn } from "./hook-command.js";
import { readSettings } from "./settings-file.js";
import { allSettings } from "./settings-places.js";

export type JsonPath = (string | number)[];

export interface InstalledHook {
  event: string;
  path: JsonPath;
  entry: JsonObject;
  command: string;
  /** The words after the host's name. */
  flags: string[];
  /** It has a matcher or a condition, so some calls pass it by. */
  partial: boolean;
}

function isFiltered(entry: Json): boolean {
  const matcher = ownValue(entry, "matcher") ?? "";
  return (matcher !== "" && matcher !== "*" && matcher !== ".*") || ownValue(entry, "if") !== undefined;
}

/** In the file's order. Cursor and our plugin list an event's hooks directly; the others put them in groups. */
export function hooksIn(settings: JsonObject, host: Host): InstalledHook[] {
  return Object.keys(isJsonObject(settings.hooks) ? settings.hooks : {}).flatMap((event) =>
    listAt(settings.hooks, event).flatMap((outer, index) => {
      const at = ["hooks", event, index];
      const entries =
        host === "cursor" || host === "opencode"
          ? [{ entry: outer, path: at }]
          : listAt(outer, "hooks").map((entry, inner) => ({ entry, path: [...at, "hooks", inner] }));
      return entries.flatMap(({ entry, path }) => {
        if (!isJsonObject(entry) || typeof entry.command !== "string") return [];
        const { command } = entry;
        const flags = hookWordsIn(command, host);
        return flags ? [{ event, path, entry, command, flags, partial: isFiltered(outer) || isFiltered(entry) }] : [];
      });
    }),
  );
}

/** Whether the host brings every call, or every event of the wanted kind, to a hook of ours. */
export function isInstalled(host: Host, project: string, wanted = DIALECTS[host].events.before): boolean {
  return allSettings(host, project).some((file) => {
    try {
      const hooks = hooksIn(readSettings(file).value, host);
      return hooks.some(({ event, partial }) => event === wanted && !partial);
    } catch {
      return false;
    }
  });
}
