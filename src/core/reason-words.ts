import type { CallCard } from "./request.js";
import { clip } from "./visible.js";

/** Why a call is held. It may quote the call, so each inbox makes it inert. */
export function describeReason({ rule, file, line, reason, part }: CallCard["reasons"][number]): string {
  const place = file && line ? ` (${file}:${line})` : "";
  return `${rule}${place}${part ? `, as it ${clip(part, 120)}` : ""}${reason ? `. ${reason}` : ""}`;
}
