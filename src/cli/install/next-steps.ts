// What to tell somebody who has just installed a hook.
import type { Host } from "../../adapters/hooks/hosts.js";
import type { HookFlags } from "../hook/hook-flags.js";

export const NEXT_STEP: Record<Host, string> = {
  "claude-code": "Start a new Claude Code session.",
  codex: "Start Codex, and trust the hooks in /hooks: until then it skips them.",
  gemini: "Start a new Gemini CLI session. It runs a project's hooks only in a trusted folder.",
  cursor: "Cursor reloads the file by itself. It runs a project's hooks only in a trusted workspace.",
  opencode: "Start a new OpenCode session.",
};

/** Where questions appear under `--answer here`, and which setting of the host's removes a second one. */
export const ASKING_HERE: Record<Host, string> = {
  "claude-code": "Claude Code asks in its own prompt. You can answer there, or in: holdpoint inbox",
  codex:
    'Codex lets no hook open its prompt, so answer in: holdpoint inbox. Keep its sandbox on, with approval_policy = "on-request": it then asks only to leave the sandbox.',
  gemini:
    "Gemini CLI asks in its own prompt. It also asks about what Holdpoint lets through, unless you start it with: gemini --yolo",
  cursor: "Cursor does not enforce a hook's question, so answer in: holdpoint inbox",
  opencode:
    'OpenCode lets no plugin open its prompt, so answer in: holdpoint inbox. If it asks again, set "permission": "allow" in opencode.json.',
};

export function cautions({ store, server }: HookFlags): string[] {
  const needed = (store || server ? [] : ["HOLDPOINT_STORE", "HOLDPOINT_HOME"]).filter((name) => process.env[name]);
  return [
    ...(server ? ["Start the agent with HOLDPOINT_KEY set. Without it, every call is denied."] : []),
    ...needed.map((name) => `${name} is set here. The agent must be started with it too.`),
    ...(/[\\/](_npx|dlx)[\\/]/.test(process.argv[1] ?? "")
      ? [
          "This copy of Holdpoint is in a cache, and every call will be denied once that is cleaned. Install it for good.",
        ]
      : []),
  ];
}
