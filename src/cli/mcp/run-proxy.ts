import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import type { ProxyContext } from "../../adapters/mcp/calls/proxy-context.js";
import { type Serving, serveStdio } from "../../adapters/mcp/serve/stdio.js";
import type { Target } from "../../adapters/mcp/upstream/connect.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import { shortId } from "../../core/ids.js";
import { bindingFor } from "../../footprint/bindings.js";
import { parsePolicy } from "../../policy/parse-policy.js";
import type { Policy } from "../../policy/policy.js";
import { strayMcpRules } from "../../policy/stray-rules.js";
import { serverAddress } from "../../schema/urls.js";
import { type WiredGate, wireGate } from "../../wiring/create-gate.js";
import { locateStore } from "../../wiring/open-store.js";
import { howToAnswer } from "../../wording/how-to-answer.js";
import { EXIT, printNotice } from "../failure.js";
import { agentServer, serverUrl } from "../remote-server.js";
import type { McpFlags } from "./flags.js";
import { markProxyRunning } from "./running-proxies.js";
import { defaultName } from "./server-name.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** The SDKs' clients give up after 60 s, and a store that hangs is given 10 s more than this. */
const DEFAULT_WAIT_MS = 45_000;
/** A proxy that was killed should leave its call `unknown` before a retry has waited long. */
const LEASE_MS = 10_000;
const LINGER_MS = 2000;
const SHORTEST_TOKEN = 16;

function clientToken(): string {
  const given = process.env.HOLDPOINT_MCP_TOKEN?.trim();
  if (given === undefined) return randomBytes(24).toString("base64url");
  if (given.length >= SHORTEST_TOKEN && /^[!-~]+$/.test(given)) return given;
  throw new HoldpointError("invalid_input", `HOLDPOINT_MCP_TOKEN must be ${SHORTEST_TOKEN} or more ASCII characters.`);
}

/** A host may start the proxy without the variables that choose the inbox's store, so the proxy says which it has. */
function describeStore({ store }: McpFlags): string {
  try {
    const url = serverUrl({ store });
    if (url) return `the server ${serverAddress(url)}`;
    const location = locateStore(store);
    return typeof location === "string" ? `the store ${resolve(location)}` : "a PostgreSQL store";
  } catch {
    return "a store that cannot be opened";
  }
}

async function openGate(identity: string, { store, policy }: McpFlags, parse: typeof parsePolicy): Promise<WiredGate> {
  // A retry joins only a call of the same gate, so two servers under one name never share a result.
  const name = `holdpoint mcp ${shortId(identity)}`;
  return wireGate({ name, server: agentServer({ store }), store, policy, leaseMs: LEASE_MS }, parse);
}

async function serve(proxy: ProxyContext, target: Target, { listen }: McpFlags): Promise<Serving> {
  if (!listen) return serveStdio(proxy, target);
  const token = clientToken();
  const { serveHttp } = await import("../../adapters/mcp/serve/http.js");
  const serving = await serveHttp(proxy, target, { ...listen, token });
  const made = process.env.HOLDPOINT_MCP_TOKEN === undefined;
  printNotice(`listening on ${serving.url}${made ? ` for clients that send "Authorization: Bearer ${token}"` : ""}`);
  return serving;
}

/** Serves until the client or the server goes, or a signal comes, and gives the exit code. */
export async function runProxy(target: Target, flags: McpFlags): Promise<number> {
  const name = flags.name ?? defaultName(target);
  const identity = digest("url" in target ? target.url : target);
  // Each version of the policy is checked once, at the first call after it was loaded.
  let unchecked: Policy | undefined;
  const parse: typeof parsePolicy = async (...given) => {
    unchecked = await parsePolicy(...given);
    return unchecked;
  };
  const checkRules = (tools: string[]): void => {
    for (const warning of unchecked ? strayMcpRules(unchecked, name, tools) : []) printNotice(warning);
    unchecked = undefined;
  };
  let wiring: Promise<WiredGate> | undefined;
  // Hosts hide why a server failed to start. So the proxy stays up, and each call says what is wrong and tries again.
  const open: ProxyContext["open"] = () => {
    wiring ??= openGate(identity, flags, parse).catch((error: unknown) => {
      wiring = undefined;
      throw error;
    });
    return wiring;
  };
  const closeGate = async (): Promise<void> => (await wiring?.catch(() => undefined))?.gate.close();
  const proxy: ProxyContext = {
    name,
    identity,
    local: "command" in target,
    store: describeStore(flags),
    waitMs: flags.wait ?? DEFAULT_WAIT_MS,
    open,
    builtInBinding: (tool) => bindingFor(tool, {}),
    checkRules,
    log: printNotice,
    announce: (tool, request) => printNotice(`${tool} is waiting for approval. Answer with ${howToAnswer(request)}.`),
  };

  markProxyRunning({ name, policy: flags.policy && resolve(flags.policy), folder: process.cwd() });
  const serving = await serve(proxy, target, flags);
  printNotice(`rules name this server's tools mcp__${name}__TOOL. Requests wait on ${proxy.store}.`);
  open().catch((error: unknown) => printNotice(`no tool will run until this is fixed: ${describeError(error)}`));
  const stop = (): void => {
    serving.stop();
    // This bounds the wait for tools that are still running.
    void closeGate();
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  const inOrder = await serving.ended;
  await closeGate();
  for (const signal of SIGNALS) process.off(signal, stop);
  if (!inOrder) printNotice("the MCP server has gone.");
  // A process that the server left behind may hold its pipes open for ever.
  setTimeout(() => process.exit(), LINGER_MS).unref();
  return inOrder ? 0 : EXIT.failed;
}
