import { type Stage, stageOf } from "../../adapters/hooks/dialect.js";
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import { describeError } from "../../core/errors.js";
import { newId } from "../../core/ids.js";
import { serverAddress } from "../../schema/urls.js";
import { formatDuration } from "../../text/duration.js";
import { wireGate } from "../../wiring/create-gate.js";
import { DOCTOR_THREAD, lastFired } from "../hook/hook-files.js";
import { type HookFlags, parseHookFlags } from "../hook/hook-flags.js";
import { hasOldClaudeCode } from "../install/find-hosts.js";
import { eventsFor, hookCommand } from "../install/hook-command.js";
import { hooksIn, type InstalledHook } from "../install/installed-hooks.js";
import { laxSyntaxWarning, readSettings, type Settings } from "../install/settings-file.js";
import { allSettings, userSettings } from "../install/settings-places.js";
import { agentServer, serverUrl } from "../remote-server.js";
import { checkProxies } from "./check-proxies.js";
import { type Finding, findingOf } from "./finding.js";
import { checkCodexTrust, type FoundHook, geminiTrustFaults } from "./host-trust.js";
import { probeHook } from "./probe-hook.js";
import { entryFaults, switchedOff } from "./settings-faults.js";

/** Whether the probe's call is in the store that this terminal's commands use. It is then cleared away. */
async function reachedOurStore(thread: string, { store }: HookFlags, hooks: HookFlags): Promise<boolean> {
  const server = agentServer({ store });
  const { gate } = await wireGate({ store, server, policy: {} });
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
  const hint = `Run: holdpoint install ${host}${isUsers ? "" : " --project"}`;
  const faults = entryFaults(host, hook);
  if (faults.length > 0) throw new Error(`The hook in ${file} ${faults.join(", and ")}. ${hint}`);
  const written = hookCommand(host, hook.event, parseHookFlags(hook.flags));
  const isOurs = hook.command === written || /^holdpoint hook[\w -]*$/.test(hook.command);
  // A project's settings may have come with a clone, and checking them must not run a program that came with it.
  if (!isUsers && !isOurs) throw new Error(`${file} names another copy of Holdpoint, which was not run. ${hint}`);

  const thread = DOCTOR_THREAD + newId();
  try {
    probeHook(host, hook.command, thread);
  } catch (error) {
    throw new Error(`${file}: ${describeError(error)}${isOurs ? "" : ` ${hint}`}`);
  }
  if (await reachedOurStore(thread, flags, parseHookFlags(hook.flags))) return `The hook in ${file} judged a call.`;
  throw new Error(`The hook in ${file} uses another store or server, so its requests would not reach this inbox.`);
}

/** What is lost without the entry for an event. */
const WITHOUT: Record<Exclude<Stage, "before">, string> = {
  after: "those results are not recorded",
  start: "in a session that keeps no transcript the first command's folder decides the policy",
  message: "cards and the reviewer lack the user's words",
  permission: "the host's own prompt and the inbox do not work together",
  inline: "a skill's inline commands are not judged",
  interrupt: "a cancelled call's request stays open",
};

function missingEvents(host: Host, hooks: FoundHook[], flags: HookFlags): string[] {
  const missing = eventsFor(host, flags).filter((event) => !hooks.some(({ hook }) => hook.event === event));
  return missing.flatMap((event) => {
    const stage = stageOf(DIALECTS[host], event);
    const hint = stage === "inline" && hasOldClaudeCode() ? "Update Claude Code, and run" : "Run";
    return stage && stage !== "before"
      ? `There is no ${event} hook, so ${WITHOUT[stage]}. ${hint}: holdpoint install ${host}`
      : [];
  });
}

function whenFired(host: Host): string {
  const at = lastFired(host);
  return at ? `It last fired ${formatDuration(Math.max(Date.now() - at, 1000))} ago.` : "It has not fired yet.";
}

async function findingsFor(host: Host, flags: HookFlags): Promise<Finding[]> {
  const { before } = DIALECTS[host].events;
  const project = process.cwd();
  const report = (status: Finding["status"], text: string): Finding => ({ subject: host, status, text });
  const all = allSettings(host, project).map(readSettings);
  const hooks = all.flatMap((settings) => hooksIn(settings.value, host).map((hook) => ({ settings, hook })));
  if (hooks.length === 0)
    return [report("skipped", `Not installed. To do so: holdpoint install ${host}`), ...checkProxies(host, undefined)];

  const guards = hooks.filter(({ hook }) => hook.event === before);
  const faults = [
    ...switchedOff(host, project, all).map((text) => report("failed", text)),
    ...(host === "codex" ? checkCodexTrust(hooks, project) : []),
    ...(host === "gemini" ? geminiTrustFaults(guards, project) : []).map((text) => report("failed", text)),
  ];
  const findings = [...faults];
  for (const { settings, hook } of guards) {
    const finding = await findingOf(host, () => checkHook(host, settings, hook, flags));
    // That the line works by itself is no "ok" while the host skips it.
    if (faults.length === 0 || finding.status !== "ok") findings.push(finding);
    findings.push(...laxSyntaxWarning(host, settings).map((text) => report("warning", text)));
  }
  if (guards.length === 0)
    findings.push(report("failed", `There is no ${before} hook. Run: holdpoint install ${host}`));
  if (guards.length > 1)
    findings.push(report("warning", "It is installed more than once, and may ask twice about a call."));
  if (findings[0]) findings[0].text += `${findings[0].text.endsWith(".") ? "" : "."} ${whenFired(host)}`;
  const installed = parseHookFlags(guards[0]?.hook.flags ?? []);
  const missing = missingEvents(host, hooks, installed).map((text) => report("warning", text));
  return [...findings, ...missing, ...checkProxies(host, installed)];
}

export function checkHost(host: Host, flags: HookFlags): Promise<Finding[]> {
  return findingsFor(host, flags).catch((error) => [{ subject: host, status: "failed", text: describeError(error) }]);
}
