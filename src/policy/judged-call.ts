import type { Footprint } from "../core/footprint.js";
import type { Json, JsonObject } from "../core/json.js";
import type { Finding, Requirement } from "../core/policy.js";
import type { ToolDefinition } from "../core/tool.js";
import type { ThreadView } from "./thread-memory.js";

export interface JudgedCall {
  tool: ToolDefinition;
  args: JsonObject;
  footprint?: Footprint;
  /** What the tool's `facts` gave. Without it or `thread`, a condition that needs one cannot be evaluated. */
  facts?: Json;
  thread?: ThreadView;
  run: { owner: string; thread: string; agent?: string; cwd: string; home: string; permissions: JsonObject };
  /** The real files or folders of Holdpoint's store. */
  storePaths: string[];
}

/** What a rule adds to a request for approval. */
export interface ApprovalTerms {
  expiresInMs?: number | undefined;
  remindMs?: number | undefined;
  requirement?: Requirement | undefined;
}

/** A finding, with what it adds to the verdict. */
export interface PartialVerdict {
  finding: Finding;
  terms?: ApprovalTerms;
  /** It asks because something could not be read, so no grant and no `onAsk: allow` satisfies it. */
  uncertain?: boolean;
  /** Why no grant satisfies it, where that is another reason. */
  ungrantable?: string;
}

/** `maybe`: it turns on something that is only known when the call runs. */
export type Match = "yes" | "maybe" | "no";
