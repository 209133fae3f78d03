// How each kind of agent reaches this server.

/** As this browser reaches it, which under a proxy or a path prefix is what an agent needs too. */
function serverAddress(): string {
  return `${location.origin}${location.pathname}`.replace(/\/(index\.html)?$/, "");
}

export function variablesFor(key: string): string {
  return `export HOLDPOINT_URL='${serverAddress().replaceAll("'", "%27")}'\nexport HOLDPOINT_KEY='${key}'`;
}

export const AGENT_KINDS = {
  coding: {
    label: "Coding agent",
    note: "In your project. For another agent, name codex, gemini or cursor. Then start the agent from the same shell.",
    text: "holdpoint install claude-code",
  },
  library: {
    label: "Library",
    note: "Adapters fit this gate to the AI SDK, OpenAI Agents, LangChain and the Claude Agent SDK.",
    text: [
      'import { createGate } from "holdpoint";',
      "",
      "const { HOLDPOINT_URL: url, HOLDPOINT_KEY: key } = process.env;",
      "const gate = await createGate({ server: { url, key }, tools });",
    ].join("\n"),
  },
  mcp: {
    label: "MCP",
    note: "Have your MCP client start this in place of the server’s own command, with the two variables in its env.",
    text: "holdpoint mcp --name files -- npx @modelcontextprotocol/server-filesystem .",
  },
  command: {
    label: "Command",
    note: "The command runs once you approve it here.",
    text: "holdpoint exec -- ./deploy.sh prod",
  },
  http: {
    label: "HTTP",
    note: "From any language. The agent then waits, claims the call, runs it and reports the result.",
    text: `curl -H "Authorization: Bearer $HOLDPOINT_KEY" "$HOLDPOINT_URL/v1/rounds" \\\n  -d '{"tool": "refund", "args": {"order": "A1", "amount": 500}}'`,
  },
};
