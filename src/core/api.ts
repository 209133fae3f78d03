// The JSON that the HTTP API replies with. The server's handlers and schemas are type-checked against it, and the
// client, the CLI and the web inbox take their types from it. A round's form is `RoundView` (see slim-replies.ts).
import type { AccessChange, Account, Key, Newcomer } from "./access.js";
import type { Pause } from "./agent-pause.js";
import type { BudgetTotal } from "./budget.js";
import type { AuditEvent, Checkpoint } from "./events.js";
import type { DecidedRequest, Grant, PastCall, UnknownCall } from "./inbox.js";
import type { Insights, Suggestions } from "./insights.js";
import type { Erased } from "./ledger.js";
import type { DestinationHealth } from "./notice.js";
import type { Queue } from "./queue.js";
import type { ApprovalRequest, CallCard, Shortfall } from "./request.js";

export interface Session {
  name: string;
  admin: boolean;
  groups: string[];
  /** Only with `set` does a new password need the current one. Absent where a host app signs people in. */
  password?: "none" | "resettable" | "set" | "off";
  /** This sign-in was made through the OpenID provider. */
  sso?: boolean;
}

export interface SignInMethods {
  password: boolean;
  sso?: { label: string; url: string };
}

export interface EventPage {
  events: AuditEvent[];
  /** Nothing up to here is left to list. */
  cursor: string;
  /** The page was full. */
  more: boolean;
}

/** By the operation's name in the OpenAPI document. */
export interface ApiReplies {
  getKey: { name: string; owner?: string; apiRevision?: number };
  renew: { held: boolean };
  report: { recorded: boolean };

  getSession: Session;
  signIn: Session;
  signInForToken: Session & { token: string };
  listSignInMethods: SignInMethods;
  makeOwnLink: { token: string };
  previewLink: { name: string };

  listRequests: { requests: ApprovalRequest[]; next?: string };
  getRequest: ApprovalRequest;
  decide: DecidedRequest;
  approve: DecidedRequest;
  deny: DecidedRequest;
  abort: ApprovalRequest;
  tryEdit: CallCard;
  getQueue: Queue;
  sendTestRequest: { id: string };
  listShortfalls: { shortfalls: Shortfall[] };

  listHistory: { calls: PastCall[]; next?: string };
  getCall: PastCall;
  listUnknown: { calls: UnknownCall[] };
  resolve: CallCard;
  listGrants: { grants: Grant[] };
  revokeGrant: { grants: Grant[] };
  revokeThreadGrants: { grants: Grant[] };
  getInsights: Insights;
  listSuggestions: Suggestions;

  listBudgets: { totals: BudgetTotal[] };
  resetBudget: BudgetTotal;
  listPauses: { pauses: Pause[] };
  pause: Pause;
  unpause: { pauses: Pause[] };
  withdraw: { requests: string[] };

  listEvents: EventPage;
  getCheckpoint: Checkpoint;
  eraseOwner: Erased;
  listDestinations: { destinations: DestinationHealth[] };

  listUsers: { users: Account[]; newcomers: Newcomer[]; groups: string[] };
  addUser: Account;
  changeUser: Account;
  tryUserChange: { shortfalls: Shortfall[] };
  removeUser: Account;
  makeUserLink: { token: string };
  admitNewcomer: Account;
  listKeys: { keys: Key[] };
  createKey: Key & { key: string };
  revokeKey: Key;
  listAccessChanges: { changes: AccessChange[] };
}

/** The reply to an operation, as a client's function gives it. */
export type Reply<Operation extends keyof ApiReplies> = Promise<ApiReplies[Operation]>;
