import type { Binding } from "../../../core/footprint.js";
import type { GateDependencies } from "../../../gate/dependencies.js";

/** What all the calls through one proxy share. */
export interface ProxyContext {
  /** The N of `mcp__N__tool`. */
  name: string;
  /** Tells this server from another that is given the same name. */
  identity: string;
  /** The server runs on this machine, as our child. */
  local: boolean;
  waitMs: number;
  /** Where its requests wait, in words. */
  store: string;
  /** Opens the gate, or rejects with why it cannot be opened just now. */
  open(): Promise<{ dependencies: GateDependencies; owner?: string }>;
  /** Which of a tool's arguments Holdpoint takes for paths without being told. */
  builtInBinding(tool: string): Binding | undefined;
  /** Logs each rule for this server that names none of these tools. */
  checkRules(tools: string[]): void;
  /** Writes a line to standard error. */
  log(text: string): void;
  /** Logs that a request waits, and where to answer it. */
  announce(tool: string, request: string): void;
}
