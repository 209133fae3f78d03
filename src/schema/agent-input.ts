// What a server accepts from an agent. Unknown fields are refused: a misspelt `secrets` would fail open.
import { posix } from "node:path";
import { z } from "zod";
import { type Footprint, KINDS } from "../core/footprint.js";
import type { JsonObject } from "../core/json.js";
import { DEFAULT_LEASE_MS, DEFAULT_LIMITS } from "../core/limits.js";
import { MODES } from "../core/policy.js";
import { EFFECTS, effectOf, isSafeToRepeat, RISKS, type ToolDefinition } from "../core/tool.js";
import { listOf, name, object } from "./inbox-input.js";
import { toPlainJson } from "./plain-json.js";

const MAX_LEASE_MS = 86_400_000;
const MAX_POLICY_CHARACTERS = 1024 * 1024;

const json = z.custom<unknown>((value) => value !== undefined, "is required");
const leaseMs = z.int().positive().max(MAX_LEASE_MS).default(DEFAULT_LEASE_MS);
const release = z.boolean().optional().describe("Something else runs the tool, so the call ends as `released`.");
const callId = z.string().max(1024);

const path = z
  .string()
  .max(4096)
  .refine((text) => /^(\/|[a-z]:[\\/])/i.test(text) && !text.includes("\0") && text.isWellFormed(), "must be absolute")
  .transform((text) => posix.normalize(text).replace(/(?<=.)\/$/, ""));

const lineage = listOf(
  z.strictObject({
    id: name,
    agent: name.optional(),
    mode: z.enum(MODES).optional(),
    cwd: path.optional(),
    onAsk: z.enum(["parent", "deny", "allow"]).optional(),
    parentPermissions: object
      .transform((given) => toPlainJson(given, DEFAULT_LIMITS) as JsonObject)
      .optional()
      .describe("The parent's permissions, where this run has others."),
    handoff: z.boolean().optional().describe("This child has its parent's conversation, so its user is no model."),
    policy: z
      .strictObject({ text: z.string().max(MAX_POLICY_CHARACTERS), file: path.optional(), target: path.optional() })
      .optional(),
  }),
  64,
).describe("The chain of runs, outermost first. A policy or a mode here can only tighten the server's.");

const definition = z
  .strictObject({
    // A model may call a tool by any name at all, and is then told that there is none.
    name: z.string().max(1024),
    description: z.string().max(65_536).optional(),
    version: z
      .string()
      .max(1024)
      .refine((text) => text.isWellFormed(), "must be valid Unicode")
      .optional(),
    effect: z.enum(EFFECTS).optional().describe("Default: irreversible."),
    effectAssumed: z
      .boolean()
      .optional()
      .describe(
        "Whether `effect` is only the default. With both `attempts` and `verifiable`, `irreversible` counts as declared only if this is false, since the first release's library sent those for every tool.",
      ),
    risk: z.enum(RISKS).default("medium"),
    schema: object.optional().describe("JSON Schema of the arguments, by which an approver's edit is checked."),
    opaqueSchema: z.boolean().optional(),
    secrets: listOf(name, 256).default([]),
    attempts: z.int().positive().max(1000).optional().describe("Default: 1."),
    verifiable: z.boolean().optional(),
    sandbox: z.enum(["ready", "missing"]).optional().describe("Set by the library's shell tool. Others leave it out."),
  })
  .refine(({ attempts = 1, effect }) => attempts === 1 || (effect && isSafeToRepeat(effect)), {
    path: ["attempts"],
    message: "can be above 1 only for a read or idempotent tool",
  })
  .meta({ id: "ToolInput" });

function withDefaults({
  effect,
  effectAssumed,
  attempts,
  verifiable,
  ...rest
}: z.output<typeof definition>): ToolDefinition {
  // The first release's library sends every field, and "irreversible" also for a tool that declared no effect.
  // Taken as declared, that would make its `Read` ask and put its shell under every rule on effects.
  const mayBeDefault = effectAssumed ?? (attempts !== undefined && verifiable !== undefined);
  const declared = effect === "irreversible" && mayBeDefault ? undefined : effect;
  return { attempts: attempts ?? 1, verifiable: verifiable ?? false, ...rest, ...effectOf(declared) };
}

// The defaults are filled in after the union, which would otherwise report a faulty definition only as "invalid".
const tool = z.union([definition, name.transform((only) => definition.parse({ name: only }))]).transform(withDefaults);

const word = z.union([z.string(), z.looseObject({ text: z.string(), prefix: z.string() })]);
const part = z.looseObject({
  argument: z.string(),
  parent: z.int().optional(),
  guessed: z.boolean().optional(),
  behind: z.int().optional(),
});
const kinds = z.array(z.enum(KINDS));
const footprint = z
  .looseObject({
    parts: listOf(
      z.discriminatedUnion("kind", [
        part.extend({
          kind: z.literal("command"),
          text: z.string(),
          words: z.array(word),
          standing: z.enum(["passive", "known", "unknown"]),
          caution: z.string().optional(),
          variables: z.array(word).optional(),
          spelt: z.array(z.string()).optional(),
          plain: z.looseObject({ words: z.array(word), folders: z.array(z.string()) }).optional(),
          does: z
            .looseObject({
              kinds,
              perhaps: kinds.optional(),
              summary: z.string().optional(),
              folders: z.array(z.string()).optional(),
              complete: z.boolean().optional(),
              conventional: z.boolean().optional(),
            })
            .optional(),
          scripts: z.array(z.object({ name: z.string(), file: z.string(), text: z.string() })).optional(),
        }),
        part.extend({ kind: z.enum(["read", "write"]), path: z.string(), real: z.string() }),
        part.extend({ kind: z.literal("fetch"), host: z.string(), scheme: z.string(), port: z.int().optional() }),
        part.extend({ kind: z.literal("unreadable"), text: z.string(), cause: z.string() }),
      ]),
      100_000,
    ),
    searchedFor: z.array(z.string()).optional(),
    worktrees: listOf(listOf(z.string().max(4096), 1024), 128).optional(),
  })
  .meta({
    id: "Footprint",
    description: "What the library found on the agent's disk. Others leave it out.",
  }) satisfies z.ZodType<Footprint>;

const problem = z
  .strictObject({ cause: z.enum(["invalid_arguments", "unknown_tool", "precondition"]), reason: z.string() })
  .describe("A fault that the agent found, which blocks the call.");

const facts = z.unknown().optional().describe("Any JSON about the arguments, which conditions see as `facts`.");

const call = z.strictObject({
  id: callId.default("").describe("The provider's id, only echoed."),
  tool,
  args: json.describe("An object, or its JSON text."),
  preview: z.string().optional(),
  problem: problem.optional(),
  footprint: footprint.optional(),
  facts,
  parsed: z.boolean().default(true).describe("False where the agent could not parse the arguments."),
  raw: z.unknown().optional().describe("The arguments as the model gave them, where parsing changed them."),
});

const place = {
  owner: name.optional().describe("Default: the key's."),
  thread: name,
};

const turn = z
  .strictObject({
    agent: name,
    userMessages: z.int().nonnegative(),
    lastUserMessage: name,
    key: name.optional(),
    background: listOf(name, 256).optional(),
    startsAgent: z.boolean().optional(),
  })
  .describe("Set by the library's adapters: where in its conversation the round was made.");

const submission = z
  .strictObject({
    tool: tool.optional().describe("With `args`, for a round of one call."),
    args: z.unknown().optional(),
    calls: z.array(call).optional(),
    owner: place.owner,
    thread: name.optional().describe("Default: the name of the agent's key."),
    key: name.optional().describe("The same key and calls in a thread find the same round again."),
    turn: turn.optional(),
    agent: name.optional(),
    mode: z.enum(MODES).optional(),
    lineage: lineage.optional(),
    cwd: path.optional().describe("Where the agent works."),
    home: path.optional(),
    permissions: object.default({}),
    unattended: z.boolean().default(false),
    messages: listOf(z.strictObject({ role: z.enum(["user", "assistant"]), content: z.string() }), 65_536).default([]),
    state: z.unknown().optional(),
    traceparent: z
      .string()
      .regex(/^00-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/)
      .optional()
      .describe("Kept, so that whoever resumes the round can link to this trace."),
    gate: name.default("http"),
    operation: name.optional().describe("Makes the request safe to repeat, and names the caller as a waiter."),
    attached: z
      .boolean()
      .optional()
      .describe("Cancel it once nobody waits. Renew its lease with `holder` set to `operation`."),
    rejoin: z
      .boolean()
      .optional()
      .describe(
        "For a caller without ids: take over an identical call whose caller has gone. It is leased, as an `attached` round is.",
      ),
    leaseMs,
    claim: z
      .strictObject({ token: name, leaseMs, release })
      .optional()
      .describe("Also claims a new round's first call, if it may start at once. The reply's `claimed` then names it."),
  })
  .refine(
    ({ tool: one, args, calls }) => (calls ? one === undefined && args === undefined : one && args !== undefined),
    "give either tool and args, or calls",
  )
  .refine(
    ({ lineage: chain, agent, mode }) => !chain || (chain.length > 0 && !agent && !mode),
    "lineage needs a run, and takes the place of agent and mode",
  );

const result = { output: z.unknown().optional(), truncated: z.boolean().optional() };
const outcome = { reason: z.string().optional().describe("The error's text."), ...result };

export const AGENT_INPUT = {
  terms: z.strictObject({ lineage: lineage.default([]) }),
  submission,
  claim: z.strictObject({
    token: name.optional().describe("Your own random id makes the claim safe to repeat. Default: a new one."),
    leaseMs,
    fingerprint: z.string().max(64).optional(),
    waiter: name.optional(),
    tool: tool.optional(),
    footprint: footprint.optional(),
    facts,
    problem: problem.optional(),
    lineage: lineage.optional(),
    release,
  }),
  lease: z.strictObject({ holder: name.describe("A claim's token, or a waiter's operation."), leaseMs }),
  settlement: z.strictObject({
    token: name,
    cause: z.enum(["returned", "threw", "interrupted"]).default("returned"),
    ...outcome,
    stillRunning: z
      .boolean()
      .optional()
      .describe("With `interrupted`: the tool has not stopped. Settle again when it has."),
    deliver: z.boolean().default(true),
  }),
  report: z.strictObject({ ...place, callId, cause: z.enum(["returned", "threw"]).default("returned"), ...outcome }),
  promptAnswer: z.strictObject({
    host: z.string().regex(/^[a-z][a-z-]{0,39}$/),
    answer: z.enum(["shown", "asked", "yes", "no"]),
  }),
  verification: z.strictObject({
    attempt: z.int().positive(),
    finding: z.enum(["happened", "absent", "unsure"]),
    ...result,
  }),
  departure: z.strictObject({ waiter: name.optional(), deliver: z.boolean().default(true) }),
  resumption: z.strictObject({ gate: name.default("http"), tools: listOf(name, 10_000) }),
  cancellation: z.strictObject({ ...place, run: name, reason: z.string().optional() }),
  thread: z.strictObject(place),
  turns: z.strictObject({ ...place, gate: name.default("http") }),
};

export type AgentInput = { [Kind in keyof typeof AGENT_INPUT]: z.output<(typeof AGENT_INPUT)[Kind]> };
