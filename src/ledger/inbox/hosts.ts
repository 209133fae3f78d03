import type { Footprint } from "../../core/footprint.js";
import type { Json } from "../../core/json.js";

const AUTHORITY = /:\/\/([^\s/?#"']*)/g;
const NAMES_A_HOST = /host|domain|server|endpoint|ur[il]/i;

function hostsInValue(value: Json, path: string): string[] {
  if (typeof value === "object" && value !== null) {
    return Object.entries(value).flatMap(([key, inner]) => hostsInValue(inner, `${path}.${key}`));
  }
  if (typeof value !== "string") return [];
  const inUrls = Array.from(value.matchAll(AUTHORITY), ([, authority]) => authority);
  const hosts = inUrls.length === 0 && NAMES_A_HOST.test(path) ? [value.split("/")[0]] : inUrls;
  return hosts.map((host) => `${path} ${host?.toLowerCase()}`);
}

/** Wherever a call might send a secret. It errs toward finding hosts: the cost is typing the secret again. */
export function hostsOf(args: Json, footprint: Footprint | undefined): string[] {
  const fetched = (footprint?.parts ?? []).flatMap((part) => (part.kind === "fetch" ? [part.host] : []));
  return [...new Set([...hostsInValue(args, ""), ...fetched])].sort();
}
