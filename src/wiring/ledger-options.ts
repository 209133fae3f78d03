import type { Approver } from "../core/approver.js";
import { isJsonObject } from "../core/json.js";
import { DEFAULT_LIMITS, type ServerLimits } from "../core/limits.js";
import { isName } from "../core/names.js";
import type { PolicyDocument } from "../policy/policy.js";
import { type Check, checkOptions, is, listOf } from "../schema/options.js";
import { STORE_CHECK, type StoreOption } from "./open-store.js";

/** For whoever holds the store: an embedded gate, or a server. */
export interface LedgerOptions {
  /**
   * A SQLite file's path, `":memory:"`, a `postgres://` URL, or your own `pg` pool. Default: `HOLDPOINT_STORE`, else
   * the file in `HOLDPOINT_HOME`; the CLI uses the same.
   */
  store?: StoreOption;
  /** A file's path, or the same thing as an object. Default: the nearest `holdpoint.yaml`, else the built-in one. */
  policy?: string | PolicyDocument;
  /** Functions that answer requests. A server takes only automatic ones. Default: none, so answer in any inbox. */
  approvers?: readonly Approver[];
  /** How long a silent process keeps its claim, or its turn to review. Default: 30 s. */
  leaseMs?: number;
  limits?: Partial<ServerLimits>;
}

export const LEDGER_CHECKS: Record<keyof LedgerOptions, Check> = {
  store: STORE_CHECK,
  policy: [(value) => isName(value) || isJsonObject(value), "a path or an object"],
  approvers: listOf(is.function),
  leaseMs: is.count,
  limits: is.object,
};

export function limitsWith(subject: string, given: Partial<ServerLimits> = {}): ServerLimits {
  const checks = Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, is.count]));
  checkOptions([subject, "limits"], given, checks as Record<keyof ServerLimits, typeof is.count>);
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}
