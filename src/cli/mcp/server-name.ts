import { InvalidArgumentError } from "commander";
import type { Target } from "../../adapters/mcp/upstream/connect.js";
import { MCP_SERVER_NAME } from "../../core/names.js";

const LAUNCHERS = /^(npx|npm|pnpx|pnpm|yarn|bunx?|deno|node|tsx|uvx?|pipx|python[\d.]*|env|cmd|exec|dlx|run|x)$/i;
const SAYS_NOTHING = /^(index|main|__main__|cli|server|mcp|dist|build|src|lib|bin|www|api|\.*)$/i;

export function nameFlag(text: string): string {
  if (MCP_SERVER_NAME.test(text) && text.length <= 64) return text;
  throw new InvalidArgumentError("Write up to 64 letters and digits, with a single - _ or . between them.");
}

/** `@scope/server-github@2` and `/opt/github/dist/index.js` both give `github`. */
function nameIn(word: string): string | undefined {
  return word
    .split(/[\\/]/)
    .map((part) => part.replace(/^@|(?<=.)[@=].*$|\.([cm]?[jt]s|py|exe|cmd|sh)$/g, ""))
    .findLast((part) => !SAYS_NOTHING.test(part))
    ?.replace(/^(mcp[-_])?(server[-_])?|([-_]mcp)?([-_]server)?$/g, "");
}

/** From the user's own words. What a server calls itself is not used, since it could claim another's rules. */
export function defaultName(target: Target): string {
  const words = "url" in target ? new URL(target.url).hostname.split(".") : [target.command, ...target.args];
  const names = words.filter((word) => !/^(-|\/c$|\w+=|\d+$)/.test(word)).map(nameIn);
  return names.find((name) => name && MCP_SERVER_NAME.test(name) && !LAUNCHERS.test(name))?.slice(0, 64) ?? "server";
}
