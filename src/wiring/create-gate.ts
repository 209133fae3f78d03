import type { Approver } from "../core/approver.js";
import type { HoldpointError } from "../core/errors.js";
import { DEFAULT_LIMITS, type Limits } from "../core/limits.js";
import { type Check, checkOptions, is, listOf } from "../core/options.js";
import type { Tool } from "../gate/define-tool.js";
import { assembleGate, type Gate } from "../gate/gate.js";
import { openToolbox } from "../gate/toolbox.js";
import { openLedger } from "../ledger/open-ledger.js";
import type { PolicyDocument } from "../policy/policy.js";
import { lazyInbox } from "./lazy-inbox.js";
import { openStore, STORE_CHECK, type StoreOption } from "./open-store.js";
import { openPolicy } from "./policy-file.js";

const DEFAULT_LEASE_MS = 30_000;

export interface GateOptions {
  /**
   * A SQLite file's path, `":memory:"`, a `postgres://` URL, or your own `pg` pool. Default: `HOLDPOINT_STORE`, else
   * the file in `HOLDPOINT_HOME`; the CLI uses the same.
   */
  store?: StoreOption;
  /** A file's path, or the same thing as an object. Default: the nearest `holdpoint.yaml`, else the built-in one. */
  policy?: string | PolicyDocument;
  tools?: readonly Tool[];
  /** Tells this program's rounds from others' in a shared store, for `resumable` and `on`. */
  name?: string;
  approvers?: readonly Approver[];
  /** How long a silent process keeps its claim before the call is `unknown`. Default: 30 s. */
  leaseMs?: number;
  limits?: Partial<Limits>;
}

const CHECKS: Record<keyof GateOptions, Check> = {
  store: STORE_CHECK,
  policy: [(value) => is.name[0](value) || is.object[0](value), "a path or an object"],
  tools: is.list,
  name: is.name,
  approvers: listOf(is.function),
  leaseMs: is.count,
  limits: is.object,
};

function limitsWith(given: Partial<Limits>): Limits {
  const checks = Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, is.count]));
  checkOptions("createGate: limits", given, checks as Record<keyof Limits, typeof is.count>);
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}

function warnOfReload(error: HoldpointError): void {
  process.emitWarning(`${error.message} The last good policy stays in force.`, "HoldpointWarning", error.code);
}

export async function wireGate(options: GateOptions): Promise<ReturnType<typeof assembleGate>> {
  checkOptions("createGate", options, CHECKS);
  const { name = "default", leaseMs = DEFAULT_LEASE_MS, approvers = [] } = options;
  const limits = limitsWith(options.limits ?? {});
  const tools = await openToolbox(options.tools ?? []);
  const policy = await openPolicy(options.policy, process.cwd(), warnOfReload);
  // Last, so that a mistake above leaves no file behind and nothing open.
  const store = await openStore(options.store);
  const { ledger, inbox, attend, close } = openLedger({ store, policy, limits, leaseMs, approvers: [...approvers] });
  return assembleGate({ name, ledger, tools, leaseMs, attend, inbox: lazyInbox(inbox), release: close });
}

/** Opens a gate. Every option has a default. */
export async function createGate(options: GateOptions = {}): Promise<Gate> {
  return (await wireGate(options)).gate;
}
