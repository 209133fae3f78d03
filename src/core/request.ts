import type { CardBudget } from "./budget.js";
import type { Ending } from "./ending.js";
import type { CommandNote } from "./footprint.js";
import type { JsonObject } from "./json.js";
import type { Finding, Requirement } from "./policy.js";
import type { CallStatus, RequestStatus } from "./states.js";
import type { Effect, Risk } from "./tool.js";
import type { ValueSource } from "./value-source.js";

export interface ChatMessage {
  role: "user" | "assistant";
  content: string;
}

/** Who is asking, and from where. */
export interface Origin {
  round: string;
  owner: string;
  thread: string;
  /** The chain of agents, outermost first. */
  agents: string[];
  cwd: string;
  permissions: JsonObject;
}

/** The calls of one round that need a person, shown as one card. Secrets are masked throughout. */
export interface ApprovalRequest extends Origin {
  id: string;
  /** Changes whenever the calls on the card do. A decision quotes it. */
  fingerprint: string;
  /** `reviewing` and `waiting` are open. */
  status: RequestStatus;
  calls: CallCard[];
  createdAt: string;
  /** Only where the policy set a deadline. Times are ISO 8601. */
  expiresAt?: string;
  /** Why it is being asked again, or what the reviewer said. */
  note?: string;
  /** The recent conversation, as the agent gave it. Absent from the agent's own copy. */
  messages?: ChatMessage[];
  /** Set once it is no longer open. `by` is absent where no person or approver ended it. */
  outcome?: { at: string; by?: string; reason?: string };
}

/** One call, as a person sees it. */
export interface CallCard {
  /** Holdpoint's id, which an answer names. */
  id: string;
  /** The provider's id, only echoed. */
  callId: string;
  tool: string;
  args: JsonObject;
  status: CallStatus;
  description?: string;
  effect: Effect;
  risk: Risk;
  schema?: JsonObject;
  /** The top-level arguments that an edit may set. Empty: no edit is offered. */
  editable: string[];
  /** The arguments that are masked, by their dotted names. Absent where there is none. */
  secrets?: string[];
  /** The argument that holds a shell command. */
  commandArgument?: string;
  /** The tool's own account of what it would do. */
  preview?: string;
  footprint: { kind: "command" | "read" | "write" | "fetch" | "unreadable"; text: string }[];
  /** What its commands do, and the scripts that they run. Absent where there is nothing to say. */
  commands?: CommandNote[];
  /** Why it is held, with the part of the footprint that each rule met. */
  reasons: (Omit<Finding, "part"> & { part?: string })[];
  /** The budgets that it counts against. Absent where there is none. */
  budgets?: CardBudget[];
  /** From `get`, while it waits: the latest five calls of this tool with these arguments that the reader may see. */
  earlier?: EarlierCall[];
  /** What let it through unasked. Without `pattern`, it was for exactly these arguments. */
  grant?: { id: string; by: string; pattern?: string };
  /** Where its recipients, URLs and accounts came from. Absent unless the policy asks about sources. */
  sources?: ValueSource[];
  requirements: Requirement[];
  approvedBy: string[];
  /** The requirements that it still waits for. Absent where there is none. */
  outstanding?: Outstanding[];
  /**
   * While it waits, where the card was made for one person. `deny`: their approval could count toward nothing.
   * `voided`: they had approved it before somebody edited it.
   */
  you?: { may: "decide" | "deny" | "nothing"; approved: boolean; voided?: boolean };
  remember: RememberOffer;
  edit?: {
    by: string;
    originalArgs: JsonObject;
    /** Why the model's own call was held. Absent where `reasons` has the same rules. */
    originalReasons?: CallCard["reasons"];
    /** The secret arguments that it changed, which look alike once they are masked. */
    secrets?: string[];
  };
  ending?: Ending;
}

export interface EarlierCall {
  id: string;
  status: CallStatus;
  createdAt: string;
  /** The model gave it these arguments, and an approver changed them. */
  edited: boolean;
}

/** A requirement that lacks approvals. */
export interface Outstanding extends Requirement {
  more: number;
  /** The accounts that could still give one. Absent where the store has none, and from the agent's own copy. */
  people?: string[];
  /** Why the accounts are too few. It still waits, since a host or a provider may know people that the store does not. */
  unmeetable?: string;
}

/** What "always allow" could store for a call. */
export interface RememberOffer {
  exact: boolean;
  /** Narrowest first. */
  patterns: string[];
  /** A pattern would also cover other tools' calls that run, read, write or fetch the same. */
  anyTool?: boolean;
  /** Why there is no pattern, or nothing at all. */
  whyNot?: string;
}

/** A `require` rule for which the accounts are too few. It names no call, so an admin may see it. */
export interface Shortfall {
  rule: string;
  cause: string;
  /** How many open requests wait on it. */
  requests: number;
}
