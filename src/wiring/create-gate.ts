import type { HoldpointError } from "../core/errors.js";
import { isJsonObject } from "../core/json.js";
import { DEFAULT_LEASE_MS } from "../core/limits.js";
import type { PolicySource } from "../core/policy.js";
import type { Tool } from "../gate/define-tool.js";
import { assembleGate, type Gate, type GateSetup } from "../gate/gate.js";
import { openToolbox } from "../gate/toolbox.js";
import { openLedger } from "../ledger/open-ledger.js";
import { parsePolicy } from "../policy/parse-policy.js";
import type { Policy } from "../policy/policy.js";
import { strayRules } from "../policy/stray-rules.js";
import { type Check, checkOptions, is, refuseOption } from "../schema/options.js";
import { lazyInbox } from "./lazy-inbox.js";
import { LEDGER_CHECKS, type LedgerOptions, limitsWith } from "./ledger-options.js";
import type { ServerOptions } from "./open-server.js";
import { openStore } from "./open-store.js";
import { findPolicyFile, openPolicy } from "./policy-file.js";
import { policyReviewer } from "./policy-reviewer.js";
import { warnOfDefaults } from "./production-defaults.js";

export interface GateOptions extends LedgerOptions {
  /**
   * In place of `store`. The server's policy then rules, and `policy` can only tighten it. `limits` and `approvers` are
   * then the server's to set.
   */
  server?: ServerOptions;
  tools?: readonly Tool[];
  /** Tells this program's rounds from others' in a shared store, for `resumable` and `on`. */
  name?: string;
  /** Record each call's arguments, with secrets masked, in its OpenTelemetry span. */
  traceArguments?: boolean;
}

/** `owner` is set where a server's key fixes it. */
export type WiredGate = ReturnType<typeof assembleGate> & { owner?: string };

type Parse = Parameters<typeof openPolicy>[3];
type SharedSetup = Pick<GateSetup, "name" | "tools" | "leaseMs" | "traceArguments">;

const CHECKS: Record<keyof GateOptions, Check> = {
  ...LEDGER_CHECKS,
  server: is.object,
  tools: is.list,
  name: is.name,
  traceArguments: is.boolean,
};

function warnOfReload(error: HoldpointError): void {
  process.emitWarning(`${error.message} The last good policy stays in force.`, "HoldpointWarning", error.code);
}

/** Also warns of each rule that names none of the tools. A gate without any is an inbox, or gets them later. */
async function parseForTools(source: PolicySource, tools: readonly Tool[] = []): Promise<Policy> {
  const policy = await parsePolicy(source);
  const names = tools.map(({ name }) => name);
  for (const warning of names.length > 0 ? strayRules(policy, names) : [])
    process.emitWarning(warning, "HoldpointWarning", "unknown_tool");
  return policy;
}

async function embeddedGate(options: GateOptions, shared: SharedSetup, parse?: Parse): Promise<WiredGate> {
  const limits = limitsWith("createGate", options.limits);
  const policy = await openPolicy(options.policy, process.cwd(), warnOfReload, parse);
  // Last, so that a mistake above leaves no file behind and nothing open.
  const store = await openStore(options.store);
  const approvers = [...(options.approvers ?? [])];
  const { ledger, inbox, inboxOf, attend, close } = openLedger({
    store,
    policy,
    limits,
    leaseMs: shared.leaseMs,
    approvers,
    reviewerFrom: policyReviewer,
  });
  const erase: GateSetup["erase"] = async (owner) => (await import("../ledger/upkeep/erase.js")).erase(store, owner);
  return assembleGate({
    ...shared,
    ledger,
    attend,
    erase,
    inbox: lazyInbox(inbox),
    inboxOf: (person) => lazyInbox(() => inboxOf(person)),
    release: close,
  });
}

async function remoteGate(
  options: GateOptions,
  server: ServerOptions,
  shared: SharedSetup,
  parse?: Parse,
): Promise<WiredGate> {
  const misplaced = (["store", "approvers", "limits"] as const).find((name) => options[name] !== undefined);
  if (misplaced)
    refuseOption(["createGate", misplaced], "cannot go with server. Give it to createHandler, where the ledger is");
  // Not the built-in one, which would ask about all that the server allows.
  const local = options.policy ?? findPolicyFile(process.cwd());
  const policy = local === undefined ? undefined : await openPolicy(local, process.cwd(), warnOfReload, parse);
  const { owner, ...remote } = await (await import("./open-server.js")).openServer(server, policy);
  const { gate, dependencies } = assembleGate({ ...shared, ...remote });
  const owned = <Given extends { owner?: string }>(given: Given): Given =>
    isJsonObject(given) && given.owner === undefined ? { ...given, owner } : given;
  const run: Gate["run"] = (given = {}) => gate.run(owned(given));
  return { gate: { ...gate, run, deleteThread: (name) => gate.deleteThread(owned(name)) }, dependencies, owner };
}

/** `parse` stands in for `parsePolicy`. */
export async function wireGate(options: GateOptions, parse?: Parse): Promise<WiredGate> {
  checkOptions("createGate", options, CHECKS);
  const { name = "default", leaseMs = DEFAULT_LEASE_MS, server, traceArguments } = options;
  const shared = { name, leaseMs, traceArguments, tools: await openToolbox(options.tools ?? []) };
  return server ? remoteGate(options, server, shared, parse) : embeddedGate(options, shared, parse);
}

/** Opens a gate. Every option has a default. */
export async function createGate(options: GateOptions = {}): Promise<Gate> {
  const { gate } = await wireGate(options, (source) => parseForTools(source, options.tools));
  if (!options.server) warnOfDefaults("createGate", options);
  return gate;
}
