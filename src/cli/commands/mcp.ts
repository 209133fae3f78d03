import { Command } from "commander";
import { durationFlag, examples, storeOption } from "../flags.js";
import { listenFlag, type McpFlags, readHeaders, urlFlag } from "../mcp/flags.js";
import { nameFlag } from "../mcp/server-name.js";

const NOTES = `
Put it in your MCP client's settings in place of the server's own command. With --listen, clients send
HOLDPOINT_MCP_TOKEN as a bearer token; without that variable one is made and printed.
In --header, $VAR, \${VAR}, \${env:VAR} and \${VAR:-default} are read from the environment, and $$ is a $.`;

export const command: Command = new Command("mcp")
  .description("stand in front of an MCP server, and hold its tool calls for approval")
  .usage("[options] -- <command...>")
  .argument("[command...]", "the program that starts the server, and its arguments")
  .option("--name <name>", "the N in the tools' names, mcp__N__tool (default: from the command or URL)", nameFlag)
  .option("--wait <duration>", "tell the client to call again after this long (default: 45s)", durationFlag)
  .option("--url <url>", "reach the server over Streamable HTTP, in place of a command", urlFlag)
  .option("--header <header>", 'send "Name: value" to --url; repeatable', (line, lines: string[] = []) => [
    ...lines,
    line,
  ])
  .option("--listen <[host:]port>", "serve Streamable HTTP, not stdio (default host: 127.0.0.1)", listenFlag)
  .option("--policy <file>", "use this policy, not the nearest holdpoint.yaml")
  .addOption(storeOption())
  .passThroughOptions()
  .addHelpText("after", NOTES)
  .addHelpText(
    "after",
    examples(
      "holdpoint mcp --name fs -- npx -y @modelcontextprotocol/server-filesystem .",
      `holdpoint mcp --name crm --url https://crm.example.com/mcp --header 'Authorization: Bearer \${CRM_TOKEN}'`,
      "holdpoint mcp --name billing --listen 8931 -- node billing-server.js",
    ),
  )
  .action(async ([program = "", ...args]: string[], flags: McpFlags) => {
    const { url, header } = flags;
    if (!url === !program) command.error("give either the server's command after --, or --url");
    if (header && !url) command.error("--header needs --url");
    const target = url ? { url, headers: readHeaders(header ?? []) } : { command: program, args };
    const { runProxy } = await import("../mcp/run-proxy.js");
    process.exitCode = await runProxy(target, flags);
  });
