// Sends a call that does nothing through the policy, and through the store.
import { resolve } from "node:path";
import { Connection } from "../../client/connection.js";
import { newId } from "../../core/ids.js";
import type { CallResult } from "../../core/round.js";
import { defineTool } from "../../gate/define-tool.js";
import { readDocument } from "../../policy/document.js";
import { serverAddress } from "../../schema/urls.js";
import { type GateOptions, wireGate } from "../../wiring/create-gate.js";
import { locateStore } from "../../wiring/open-store.js";
import { findPolicyFile, readPolicyFile } from "../../wiring/policy-file.js";
import type { HookFlags } from "../hook/hook-flags.js";
import { agentServer, savedSignIns, serverUrl } from "../remote-server.js";
import { withStore } from "../with-store.js";
import { type Finding, findingOf } from "./finding.js";

const probe = defineTool({ name: "holdpoint_doctor", effect: "read", risk: "low", run: () => "ok" });

/** Unattended, so that it leaves no request for anybody to answer. */
async function sendProbe(options: GateOptions): Promise<CallResult | undefined> {
  const { gate } = await wireGate({ ...options, name: "holdpoint doctor", tools: [probe] });
  const thread = `doctor-${newId()}`;
  try {
    const run = gate.run({ thread, agent: "doctor", unattended: true });
    const { results } = await run.execute([{ tool: probe.name, args: {} }], { waitMs: 0 });
    await gate.deleteThread({ thread });
    return results[0];
  } finally {
    await gate.close();
  }
}

function describeVerdict(result: CallResult | undefined): string {
  return result?.status === "succeeded" ? "a harmless read passes" : "even a harmless read does not pass unasked";
}

export async function checkPolicy({ policy }: HookFlags): Promise<Finding> {
  let isEmpty = false;
  const finding = await findingOf("policy", async () => {
    const file = policy ? resolve(policy) : findPolicyFile(process.cwd());
    const verdict = describeVerdict(await sendProbe({ store: ":memory:", policy: file }));
    isEmpty =
      file !== undefined &&
      Object.values((await readDocument(readPolicyFile(file))).value ?? {})
        .flat()
        .every((value) => value === null);
    if (isEmpty) return `${file} is empty, so it denies nothing. Restore its rules, or write "mode: standard".`;
    return file
      ? `${file} loads, and ${verdict}.`
      : `There is no holdpoint.yaml here. Under the built-in one, ${verdict}.`;
  });
  return isEmpty ? { ...finding, status: "warning" } : finding;
}

function checkServer(url: string): Promise<Finding> {
  return findingOf("server", async () => {
    const signIn = process.env.HOLDPOINT_KEY ? undefined : savedSignIns()[serverAddress(url)];
    if (signIn) {
      const connection = new Connection(url, signIn.token);
      await connection.send("GET", "session").finally(() => connection.close());
      return `${connection.url} takes your sign-in as ${signIn.name}. To send a call as an agent, set HOLDPOINT_KEY.`;
    }
    const verdict = describeVerdict(await sendProbe({ server: agentServer({}), policy: {} }));
    return `${serverAddress(url)} takes HOLDPOINT_KEY, and ${verdict}.`;
  });
}

/** The server, if one is set: it has the store. */
export function checkStore({ store }: HookFlags): Promise<Finding> {
  const url = serverUrl({ store });
  if (url !== undefined) return checkServer(url);
  return findingOf("store", async () => {
    const result = await sendProbe({ store, policy: {} });
    if (result?.status !== "succeeded") throw new Error(result?.message ?? "A harmless call did not finish.");
    const location = locateStore(store);
    const megabytes = ((await withStore({ store }, (opened) => opened.bytes())) / 1e6).toFixed(1);
    return `${typeof location === "string" ? location : "PostgreSQL"} took a call and recorded it. Its size is ${megabytes} MB.`;
  });
}
