// A click may reach any server, so what the person saw travels in the button or the modal itself.
import type { ApprovalRequest } from "../../core/request.js";

export interface Shown {
  request: string;
  fingerprint: string;
  /** The calls that were shown in full. */
  calls: string[];
  /** The digest of the answers whose edits the modal has spelt out. */
  confirming?: string;
}

export function shownOf({ id, fingerprint, calls }: ApprovalRequest): Shown {
  return { request: id, fingerprint, calls: calls.map((call) => call.id) };
}

export function writeShown({ request, fingerprint, calls, confirming = "" }: Shown): string {
  return [request, fingerprint, calls.join(","), confirming].join("/");
}

export function readShown(text: string | undefined): Shown | undefined {
  const [, request, fingerprint, calls = "", confirming] = /^(\w+)\/(\w+)\/([\w,]*)\/(\w*)$/.exec(text ?? "") ?? [];
  if (!request || !fingerprint) return undefined;
  return { request, fingerprint, calls: calls.split(",").filter(Boolean), confirming: confirming || undefined };
}
