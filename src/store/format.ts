import { HoldpointError } from "../core/errors.js";
import { MIGRATIONS } from "./migrations.js";

/** Refuses a store that a newer Holdpoint wrote. That can happen while we have it open. */
export function requireKnownFormat(store: string, format: number, supported: number = MIGRATIONS.length): number {
  if (format <= supported) return format;
  throw new HoldpointError(
    "store_too_new",
    `The store ${store} has format ${format}, from a newer version of Holdpoint; this one reads up to format ${supported}. Upgrade holdpoint.`,
    { details: { format, supported } },
  );
}
