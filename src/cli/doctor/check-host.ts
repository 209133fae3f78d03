import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import { describeError } from "../../core/errors.js";
import { newId } from "../../core/ids.js";
import { serverAddress } from "../../core/server-url.js";
import { createGate } from "../../wiring/create-gate.js";
import { type HookFlags, parseHookFlags } from "../hook/hook-flags.js";
import { hookCommand } from "../install/hook-command.js";
import { hooksIn, type InstalledHook } from "../install/installed-hooks.js";
import { laxSyntaxWarning, readSettings, type Settings } from "../install/settings-file.js";
import { allSettings, userSettings } from "../install/settings-places.js";
import { agentServer, serverUrl } from "../server-settings.js";
import { type Finding, findingOf } from "./finding.js";
import { probeHook } from "./probe-hook.js";
import { entryFaults, switchedOff } from "./settings-faults.js";

/** Whether the probe's call is in the store that this terminal's commands use. It is then cleared away. */
async function reachedOurStore(thread: string, { store }: HookFlags, hooks: HookFlags): Promise<boolean> {
  const server = agentServer({ store });
  const gate = await createGate({ store, server, policy: {} });
  try {
    // An agent's key cannot read the audit trail, so a server is known by its address.
    const reached = server
      ? serverAddress(serverUrl(hooks) ?? server.url) === serverAddress(server.url) && hooks.store === undefined
      : (await gate.inbox.events({ thread })).length > 0;
    await gate.deleteThread({ thread });
    return reached;
  } finally {
    await gate.close();
  }
}

async function checkHook(host: Host, { file }: Settings, hook: InstalledHook, flags: HookFlags): Promise<string> {
  const isUsers = file === userSettings(host);
  const mend = `Run: holdpoint install ${host}${isUsers ? "" : " --project"}`;
  const faults = entryFaults(host, hook);
  if (faults.length > 0) throw new Error(`The hook in ${file} ${faults.join(", and ")}. ${mend}`);
  const written = hookCommand(host, hook.event, parseHookFlags(hook.flags));
  const isOurs = hook.command === written || /^holdpoint hook[\w -]*$/.test(hook.command);
  // A project's settings may have come with a clone, and checking them must not run a stranger's program.
  if (!isUsers && !isOurs) throw new Error(`${file} names another copy of Holdpoint, which was not run. ${mend}`);

  const thread = `doctor-${newId()}`;
  try {
    probeHook(host, hook.command, thread);
  } catch (error) {
    throw new Error(`${file}: ${describeError(error)}${isOurs ? "" : ` ${mend}`}`);
  }
  if (await reachedOurStore(thread, flags, parseHookFlags(hook.flags))) return `The hook in ${file} judged a call.`;
  throw new Error(`The hook in ${file} uses another store or server, so its requests would not reach this inbox.`);
}

async function findingsFor(host: Host, flags: HookFlags): Promise<Finding[]> {
  const { before, after, start } = DIALECTS[host].events;
  const say = (status: Finding["status"], text: string): Finding => ({ subject: host, status, text });
  const all = allSettings(host, process.cwd()).map(readSettings);
  const hooks = all.flatMap((settings) => hooksIn(settings.value, host).map((hook) => ({ settings, hook })));
  if (hooks.length === 0) return [say("skipped", `Not installed. To do so: holdpoint install ${host}`)];

  const guards = hooks.filter(({ hook }) => hook.event === before);
  const findings = switchedOff(host, process.cwd(), all).map((text) => say("failed", text));
  for (const { settings, hook } of guards) {
    findings.push(await findingOf(host, () => checkHook(host, settings, hook, flags)));
    findings.push(...laxSyntaxWarning(host, settings).map((text) => say("warning", text)));
  }
  if (guards.length === 0) findings.push(say("failed", `There is no ${before} hook. Run: holdpoint install ${host}`));
  if (guards.length > 1)
    findings.push(say("warning", "It is installed more than once, and may ask twice about a call."));
  for (const event of after.filter((name) => !hooks.some(({ hook }) => hook.event === name)))
    findings.push(say("warning", `There is no ${event} hook, so those results are not recorded.`));
  if (start && !hooks.some(({ hook }) => hook.event === start)) {
    const risk = "so in a session that keeps no transcript the first command's folder decides the policy";
    findings.push(say("warning", `There is no ${start} hook, ${risk}. Run: holdpoint install ${host}`));
  }
  if (host === "codex") findings.push(say("skipped", "Whether Codex trusts the hook: see /hooks in Codex."));
  return findings;
}

export function checkHost(host: Host, flags: HookFlags): Promise<Finding[]> {
  return findingsFor(host, flags).catch((error) => [{ subject: host, status: "failed", text: describeError(error) }]);
}
