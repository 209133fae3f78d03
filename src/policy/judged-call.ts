import type { Footprint } from "../core/footprint.js";
import type { JsonObject } from "../core/json.js";
import type { Finding } from "../core/policy.js";
import type { ToolDefinition } from "../core/tool.js";
import type { Rule } from "./rule.js";

export interface JudgedCall {
  tool: ToolDefinition;
  args: JsonObject;
  footprint?: Footprint;
  run: { owner: string; thread: string; agent?: string; cwd: string; home: string; permissions: JsonObject };
  /** The real files or folders of Holdpoint's store. */
  storePaths: string[];
}

/** A finding, with what it adds to the verdict. */
export interface Ruling {
  finding: Finding;
  terms?: Pick<Rule, "requirement" | "expiresInMs" | "remindMs">;
  /** It asks because something could not be read, so no grant and no `onAsk: allow` satisfies it. */
  uncertain?: boolean;
  /** Why no grant satisfies it, where that is another reason. */
  ungrantable?: string;
}
