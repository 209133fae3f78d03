import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";
import type { Dialect } from "./dialect.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";

export const DIALECTS = { "claude-code": claudeCode, codex, gemini, cursor, opencode } satisfies Record<
  string,
  Dialect
>;

export type Host = keyof typeof DIALECTS;

export const HOSTS = Object.keys(DIALECTS) as Host[];

export function isHost(name: string | undefined): name is Host {
  return HOSTS.includes(name as Host);
}
