import { spawnSync } from "node:child_process";
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import { clip } from "../../text/visible.js";
import { isPolicyDenial } from "../../wording/model-messages.js";
import { GRACE_MS } from "../hook/hook-flags.js";

/** Would only print help, and every policy denies it to an agent: so it is answered at once, and asks nobody. */
const PROBE = "holdpoint uninstall --help";

function reasonIn(host: Host, stdout: string): string | undefined {
  try {
    let reason: string | undefined;
    const answer: unknown = JSON.parse(stdout, (key, value) => {
      if (/reason$|^agent_message$/i.test(key)) reason = String(value);
      return value;
    });
    return JSON.stringify(answer) === JSON.stringify(DIALECTS[host].deny(reason ?? "")) ? reason : undefined;
  } catch {
    return undefined;
  }
}

/** Runs the hook's command as its host would. Throws unless the policy's denial comes back, in the host's dialect. */
export function probeHook(host: Host, command: string, thread: string): void {
  const cwd = process.cwd();
  const call = { tool_name: DIALECTS[host].shellTool, tool_input: { command: PROBE }, permission_mode: "default" };
  const input = JSON.stringify({ hook_event_name: DIALECTS[host].events.before, session_id: thread, cwd, ...call });
  const env = { ...process.env, CLAUDE_PROJECT_DIR: cwd };
  const ran = spawnSync(command, { shell: true, input, env, encoding: "utf8", timeout: 3 * GRACE_MS });
  const reason = ran.status === 0 ? reasonIn(host, ran.stdout) : undefined;
  if (reason && isPolicyDenial(reason)) return;
  if (reason) throw new Error(`The hook denies every call. ${reason.split("\n").at(-1)}`);
  const said = (ran.stderr || ran.stdout || "").split("\n").filter((line) => line.trim());
  const cause = said.find((line) => line.startsWith("Error")) ?? said[0] ?? ran.error?.message ?? "It said nothing.";
  throw new Error(`The hook does not answer: ${clip(cause.trim(), 300)}`);
}
