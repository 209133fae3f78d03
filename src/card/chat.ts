// What a chat's page and its approvals route say to each other.
import type { Answer } from "../core/inbox.js";
import type { CallCard } from "../core/request.js";
import type { CallStatus } from "../core/states.js";
import { listNames } from "../wording/holds.js";
import type { Statement } from "./words.js";

/** A call's card with no rule, no word that is meant for the model, and no approver's name or reason. */
export interface ChatCall extends CallCard {
  /** The `toolCallId`s that a page may have for it. */
  toolCallIds: string[];
  /** It has been edited, so `args` are not the model's. */
  edited: boolean;
}

/** One request of a chat, for the user who is signed in. */
export interface ChatRequest {
  id: string;
  round: string;
  fingerprint: string;
  /** `asking`: the user can answer. `waiting`: only others can. `closed`: each call's `status` says how it stands. */
  state: "asking" | "waiting" | "closed";
  /** The groups or people that its rules name, while it lacks their approval. */
  waitingFor: string[];
  /** Its approval outlives its turn. */
  background: boolean;
  /** It was decided, and is being asked again. */
  reopened: boolean;
  calls: ChatCall[];
}

export interface ChatRequests {
  /** Given back as `after`, it makes the route wait for a change. */
  version: string;
  requests: ChatRequest[];
}

export type ChatAction =
  | { action: "list"; after?: string }
  | { action: "decide"; request: string; fingerprint: string; answers: Answer[] }
  | { action: "withdraw"; request: string };

/** How a call stands, for somebody who knows nothing of policies or agents. */
export const CHAT_WORDS: Record<CallStatus, Statement> = {
  submitted: { tone: "warn", text: "Sent for approval." },
  reviewing: { tone: "warn", text: "Sent for approval." },
  waiting: { tone: "warn", text: "Sent for approval." },
  held: { tone: "warn", text: "Sent for approval." },
  ready: { tone: "good", text: "Approved. It has not run yet." },
  running: { tone: "good", text: "Running…" },
  succeeded: { tone: "good", text: "Done." },
  failed: { tone: "bad", text: "It failed." },
  denied: { tone: "bad", text: "Denied." },
  blocked: { tone: "bad", text: "Not allowed." },
  expired: { tone: "plain", text: "Nobody approved it in time." },
  cancelled: { tone: "plain", text: "Cancelled." },
  released: { tone: "warn", text: "It is not known whether it happened." },
  unknown: { tone: "warn", text: "It is not known whether it happened." },
};

export function describeWait({ waitingFor }: ChatRequest): string {
  return `Waiting for ${listNames(waitingFor, "or") || "approval"}.`;
}
