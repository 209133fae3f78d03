import type { Host } from "../../adapters/hooks/hosts.js";
import { describeError } from "../../core/errors.js";
import type { HookFlags } from "../hook/hook-flags.js";
import { matchesHook, serversOf, strayVariables } from "../mcp/host-servers.js";
import type { Finding } from "./finding.js";

/** The servers that the host starts through `holdpoint mcp`. `hook` has the flags of its hook, if it has one. */
export function checkProxies(host: Host, hook: HookFlags | undefined): Finding[] {
  const report = (status: Finding["status"], text: string): Finding[] => [{ subject: host, status, text }];
  try {
    return serversOf(host, process.cwd()).flatMap((server) => {
      const { name, file, proxy } = server;
      if (!proxy) return [];
      const which = `The proxy for "${name}" in ${file}`;
      const stray = strayVariables(proxy).join(" and ");
      if (stray) {
        const hint = "Give it the same value in its entry, or give it --store.";
        return report(
          "failed",
          `${which} lacks this terminal's ${stray}, so its requests go to another store. ${hint}`,
        );
      }
      if (!hook || (host !== "cursor" && matchesHook(server, hook))) return [];
      const hint = host === "cursor" ? "" : ` Give it --name ${name}, and the hook's --policy and --store.`;
      return report("warning", `${which} and the hook each ask about a call.${hint}`);
    });
  } catch (error) {
    return report("warning", `Its MCP servers were not checked: ${describeError(error)}`);
  }
}
