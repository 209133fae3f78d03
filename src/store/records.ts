// The JSON documents of stored format 1. Changing the meaning of a field here takes a migration.
import type { Ending } from "../core/ending.js";
import type { Footprint } from "../core/footprint.js";
import type { Grant } from "../core/inbox.js";
import type { JsonObject } from "../core/json.js";
import type { CallContent, RunContext } from "../core/ledger.js";
import type { GrantPattern, Requirement, Verdict } from "../core/policy.js";
import type { CallStatus, RequestStatus } from "../core/states.js";

export interface Actor {
  /** As the audit trail shows it, such as `cli:ana`. */
  label: string;
  /** The person, whichever channel they use. */
  name: string;
  groups: string[];
  admin: boolean;
  automatic: boolean;
  /** Their account as it was when they voted on a call with requirements, to tell what it has lost since. */
  account?: { createdAt: number; groups: string[]; admin: boolean };
}

export interface Vote {
  actor: Actor;
  remember?: { pattern?: GrantPattern; scope: Grant["scope"]; expiresInMs?: number };
}

/** A call's arguments as they were judged. An edit replaces it whole. */
export interface Assessment {
  fingerprint: string;
  verdict: Verdict;
  footprint?: Footprint;
  /** The rest is worked out only for a call that a person will see. */
  card?: {
    editable: string[];
    commandArgument?: string;
    patterns: GrantPattern[];
    whyNoPattern?: string;
  };
}

export interface CallRecord extends CallContent {
  id: string;
  status: CallStatus;
  /** Absent where the arguments could not be parsed. */
  assessment?: Assessment;
  preview?: string;
  /** Those that held when it was asked. An edit can add to them, and never takes one away. */
  requirements: Requirement[];
  votes: Vote[];
  edit?: { by: string; automatic: boolean; originalArgs: JsonObject; originalAssessment: Assessment };
  /** Ids of the grants made by approving it. */
  grantsMade?: string[];
  /** It expires if it is not claimed by then. */
  claimBy?: number;
  /** One fencing token for each attempt, oldest first. */
  tokens: string[];
  leaseUntil?: number;
  /** Tokens of the attempts whose tool has returned or thrown. */
  settled?: string[];
  verifyDue?: boolean;
  ending?: Ending;
  /** The ending that a caller has had, where it can differ from `ending`. Replays keep giving it. */
  deliveredEnding?: Ending;
  /** An attempt's success, reported when the call had ended otherwise or had moved on to another attempt. */
  lateEnding?: Ending;
  /** Digest of the operator's last resolution. */
  resolution?: string;
}

export interface RequestRecord {
  id: string;
  status: RequestStatus;
  calls: string[];
  /** Counts edits and reopenings, so that a fingerprint never comes back. */
  revision: number;
  fingerprint: string;
  /** What an approval without a fingerprint is taken to mean. */
  openingFingerprint: string;
  createdAt: number;
  expiresAt?: number;
  /** While automatic approvers are being asked: the end of their lease. */
  reviewUntil?: number;
  /** The model that has been asked, and has yet to answer. */
  reviewer?: string;
  note?: string;
  /** The decisions accepted so far: the digest of each, and what it was told. */
  accepted: { essence: string; notices: string[] }[];
  outcome?: { at: number; by?: string; reason?: string };
}

export interface RoundRecord {
  id: string;
  threadId: string;
  gate: string;
  operation: string;
  key?: string;
  /** Digest of the calls of a caller without ids, by which a retry finds them. */
  identity?: string;
  version: number;
  createdAt: number;
  run: RunContext;
  /** Every run, with its ancestors, that submitted or re-attached. Cancelling any of them cancels the round. */
  runIds: string[];
  /** Digest of the policy that last asked about it, so that any inbox can judge an edit. */
  policy?: string;
  attached: boolean;
  waiter?: { id: string; until: number };
  stopped: boolean;
  delivered: boolean;
  hasState: boolean;
  hasMessages: boolean;
  requests: RequestRecord[];
  calls: CallRecord[];
}

export interface GrantRecord extends Omit<Grant, "createdAt" | "expiresAt"> {
  threadId: string;
  /** Digest of all that it binds, by which a call finds it. */
  lookup: string;
  pattern?: GrantPattern;
  /** The places that symlinks led to when it was made. A call that is led elsewhere asks again. */
  redirects: string[];
  createdAt: number;
  expiresAt?: number;
}
