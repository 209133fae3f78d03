import { shortId } from "../core/ids.js";

/** The commands with which a person answers a request. */
export function howToAnswer(request: string): string {
  const id = shortId(request);
  return `holdpoint show ${id}, then holdpoint approve ${id} or holdpoint deny ${id}`;
}
