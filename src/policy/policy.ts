import type { Bindings, Kind, WatchedPath } from "../core/footprint.js";
import type { Json, JsonObject } from "../core/json.js";
import type { Level, Mode, PolicySource } from "../core/policy.js";
import type { ReviewerSettings } from "../core/review.js";
import type { Effect, Risk } from "../core/tool.js";
import type { Formula } from "./condition.js";
import type { OwnCommands } from "./kinds.js";
import type { Rule } from "./rule.js";
import type { RuleIndex } from "./rule-index.js";

/** A list may be empty, or be written as its one item. */
type OneOrMany<T> = T | readonly T[] | null;

/** A rule with conditions or terms. It applies when all of `rule`, `tool`, `effect`, `risk` and `when` do. */
export interface RuleDocument {
  /** `Shell(…)`, `Read(…)`, `Write(…)`, `Fetch(…)`, `Does(…)`, or a tool's name. */
  rule?: string;
  /** A tool's name, or a glob of names. Of several, any will do. */
  tool?: string | readonly string[];
  /** Paths that a `Read(…)` or `Write(…)` rule leaves out. */
  except?: OneOrMany<string>;
  effect?: Effect;
  /** This risk or higher. In `allow`, this risk or lower. */
  risk?: Risk;
  /** CEL, over `args`, `tool`, `run`, `thread` and `facts`. */
  when?: string;
  reason?: string;
  /** For `ask` and `require`, such as `4h`. */
  expiresIn?: string;
  /** For `ask` and `require`: people are told once more if the request has waited this long. */
  remind?: string;
  /** The rest are for `require`. */
  approvers?: OneOrMany<string>;
  quorum?: number;
  notOwner?: boolean;
  /** Once the request has waited this long, these people or groups may decide too. */
  escalate?: { after: string; to: string | readonly string[] };
}

/** A limit on a total over many calls, which it selects as a rule does. */
export interface BudgetDocument extends RuleDocument {
  /** Its totals are kept under this name. */
  name: string;
  max: number;
  /** CEL for what a call adds. Default: 1. */
  sum?: string;
  /** CEL. Each of its values has a total of its own. */
  by?: string | readonly string[];
  /** The rolling window, such as `1d`. Default: for ever. */
  per?: string;
  /** What a call gets that would go past `max`. Default: `require`. */
  over?: "require" | "deny";
}

/** The run that makes a call in a policy's test. */
export interface TrialRun {
  owner?: string;
  thread?: string;
  agent?: string;
  permissions?: JsonObject;
}

interface TestCallDocument {
  tool: string;
  args?: JsonObject;
  effect?: Effect;
  risk?: Risk;
  /** What the tool's `facts` would give. */
  facts?: Json;
  run?: TrialRun;
}

interface TestDocument extends TestCallDocument {
  expect: Level;
  mode?: Mode;
  /** What the user has said in the thread. */
  user?: OneOrMany<string>;
  /** The calls before it, oldest first. Each is taken to have run, unless the policy denies it. */
  after?: OneOrMany<TestCallDocument & { result?: Json; failed?: boolean; ago?: string; times?: number }>;
  /** Exactly those whom its rules name. */
  approvers?: OneOrMany<string>;
}

/** Selects calls as a rule does. */
export type SourceDocument = Pick<RuleDocument, "rule" | "tool" | "except" | "effect" | "risk" | "when">;

/** A policy file's content, as an object. */
export interface PolicyDocument extends Partial<Record<Level, OneOrMany<string | RuleDocument>>> {
  mode?: Mode;
  /** The modes that a run may choose in place of `mode`. */
  modes?: OneOrMany<Mode>;
  /** Further folders that modes treat as the workspace. */
  workspace?: OneOrMany<string>;
  budgets?: OneOrMany<BudgetDocument>;
  /** The calls that make `thread.untrusted` true, and those whose results count for `vouched(x)`. */
  sources?: Partial<Record<"untrusted" | "trusted", OneOrMany<string | SourceDocument>>> | null;
  /** Commands of your own for each kind that `Does(…)` names, written as the inside of `Shell(…)`. */
  kinds?: Partial<Record<Kind, OneOrMany<string>>> | null;
  /** Which of a tool's arguments hold a command, paths or URLs. `none`: it only shares a built-in tool's name. */
  tools?: Record<
    string,
    "none" | ({ shell?: string; cwd?: string } & Partial<Record<"read" | "write" | "fetch", OneOrMany<string>>>)
  >;
  /** A model that may answer an `ask`. It counts only in the policy of the gate or server that holds the store. */
  reviewer?: (Omit<ReviewerSettings, "timeoutMs"> & { timeout?: string }) | null;
  /** The MCP servers, by the N of `mcp__N__tool`, whose annotations set their tools' effects. */
  trustHints?: OneOrMany<string>;
  /** Checked when the policy is loaded. */
  tests?: OneOrMany<TestDocument>;
}

export interface TrialCall {
  tool: string;
  args: JsonObject;
  effect?: Effect | undefined;
  risk: Risk;
  facts?: Json | undefined;
}

export interface EarlierCall extends TrialCall {
  /** What differs from the run of the call that is tried. */
  run?: TrialRun | undefined;
  result?: Json | undefined;
  failed: boolean;
  agoMs?: number | undefined;
  times: number;
}

export interface TrialScene {
  run?: TrialRun | undefined;
  user?: string[] | undefined;
  after?: EarlierCall[] | undefined;
}

export interface PolicyTest extends TrialCall, TrialScene {
  expect: Level;
  approvers?: string[] | undefined;
  mode?: Mode | undefined;
  line?: number | undefined;
}

export interface Policy {
  source: PolicySource;
  mode: Mode;
  /** Where `mode` is set, if it is. */
  modeLine?: number | undefined;
  modes: Mode[];
  /** Further folders of the workspace, as written. */
  workspace: string[];
  kinds: OwnCommands;
  rules: RuleIndex;
  budgets: Budget[];
  /** Absent where it labels nothing and asks nothing of a thread, which then remembers nothing. */
  sources?: Sources | undefined;
  bindings: Bindings;
  /** The paths that its stricter rules name, and its own file. */
  watched: WatchedPath[];
  trustHints: string[];
  tests: PolicyTest[];
  reviewer?: ReviewerSettings | undefined;
}

export interface Budget {
  name: string;
  /** The level, approvers and reason for a call that is over. */
  rule: Rule;
  selectors: Rule[];
  max: number;
  /** Absent: each call counts 1. */
  sum?: Formula | undefined;
  by: Formula[];
  perMs?: number | undefined;
}

export type Sources = Record<"untrusted" | "trusted", Rule[]>;
