// An MCP server of both eras with what the conformance suite asks for. It serves stdio, or with --http a loopback
// port, whose URL it prints. With --modern-only it refuses the legacy protocol.
import { randomUUID } from "node:crypto";
import { serve } from "@hono/node-server";
import {
  completable,
  createMcpHandler,
  hostHeaderValidationResponse,
  inputRequired,
  isLegacyRequest,
  localhostAllowedHostnames,
  McpServer,
  ResourceTemplate,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { checkState, embedded, form, IMAGE, PNG, TOOLS, text } from "./fixture-tools.mjs";

const modernOnly = process.argv.includes("--modern-only");
const description = "For the conformance suite.";
const saying = (...contents) => ({ messages: contents.map((content) => ({ role: "user", content })) });
let stateless;

function addResources(server) {
  const holding = (content) => (uri) => ({ contents: [{ uri: uri.href, ...content }] });
  const plain = holding({ mimeType: "text/plain", text: "This is the content of the static text resource." });
  server.registerResource("text", "test://static-text", { description }, plain);
  server.registerResource("watched", "test://watched-resource", { description }, plain);
  server.registerResource(
    "binary",
    "test://static-binary",
    { description },
    holding({ mimeType: "image/png", blob: PNG }),
  );
  const template = new ResourceTemplate("test://template/{id}/data", { list: undefined });
  server.registerResource("template", template, { description }, (uri, { id }) =>
    holding({ mimeType: "application/json", text: JSON.stringify({ id }) })(uri),
  );
  for (const method of ["resources/subscribe", "resources/unsubscribe"])
    server.server.setRequestHandler(method, () => ({}));
}

function addPrompts(server) {
  const add = (name, shape, handler) =>
    server.registerPrompt(name, { description, argsSchema: shape && z.object(shape) }, handler);
  add("test_simple_prompt", undefined, () => saying(text("This is a simple prompt for testing.")));
  add("test_prompt_with_arguments", { arg1: completable(z.string(), () => ["paris"]), arg2: z.string() }, (args) =>
    saying(text(`Prompt with arguments: arg1='${args.arg1}', arg2='${args.arg2}'`)),
  );
  add("test_prompt_with_embedded_resource", { resourceUri: z.string() }, ({ resourceUri }) =>
    saying(embedded(resourceUri), text("Read it.")),
  );
  add("test_prompt_with_image", undefined, () => saying(IMAGE, text("Look at it.")));
  add("test_input_required_result_prompt", undefined, ({ mcpReq }) =>
    mcpReq.inputResponses?.user_context
      ? saying(text("Thank you."))
      : inputRequired({ inputRequests: { user_context: form({ context: { type: "string" } }) } }),
  );
}

function newServer() {
  const capabilities = { logging: {}, resources: { subscribe: true } };
  const server = new McpServer(
    { name: "fixture", version: "1" },
    { capabilities, requestState: { verify: checkState } },
  );
  for (const tool of TOOLS) server.registerTool(...tool);
  const triggers = {
    test_trigger_tool_change: () => (stateless ? stateless.notify.toolsChanged() : server.sendToolListChanged()),
    test_trigger_prompt_change: () => (stateless ? stateless.notify.promptsChanged() : server.sendPromptListChanged()),
  };
  for (const [name, announce] of Object.entries(triggers)) {
    server.registerTool(name, { description }, () => {
      announce();
      return { content: [text("Announced.")] };
    });
  }
  addResources(server);
  addPrompts(server);
  return server;
}

function serveHttp() {
  stateless = createMcpHandler(newServer, { legacy: "reject" });
  const sessions = new Map();
  const inSession = async (request) => {
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (fresh) => void sessions.set(fresh, transport),
    });
    await newServer().connect(transport);
    return transport.handleRequest(request);
  };
  const fetch = async (request) =>
    hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
    (!modernOnly && (await isLegacyRequest(request)) ? inSession(request) : stateless.fetch(request));
  serve({ fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => console.error(`http://127.0.0.1:${port}/mcp`));
}

if (process.argv.includes("--http")) serveHttp();
else serveStdio(newServer, modernOnly ? { legacy: "reject" } : {});
