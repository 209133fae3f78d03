// The tools that the conformance suite asks of a server.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CLIENT_CAPABILITIES_META_KEY, fromJsonSchema, inputRequired } from "@modelcontextprotocol/server";

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
export const IMAGE = { type: "image", data: PNG, mimeType: "image/png" };
const WAV = "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAAB9AAACABAAZGF0YQIAAAAAAA==";

export const text = (words) => ({ type: "text", text: words });
export const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded." } });
export const form = (properties, message = "Please answer") => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties } },
});
const giving =
  (...content) =>
  () => ({ content });
const object = (properties) => ({ type: "object", properties });
const sample = (prompt) =>
  inputRequired.createMessage({ messages: [{ role: "user", content: text(prompt) }], maxTokens: 50 });
const NAME = form({ name: { type: "string" } });
const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));

/** Asks until every question has an answer. The SDK turns this into requests for a legacy client. */
const asking =
  (questions, requestState) =>
  (args, { mcpReq }) => {
    const inputRequests = typeof questions === "function" ? questions(args, mcpReq) : questions;
    const answers = mcpReq.inputResponses ?? {};
    if (!Object.keys(inputRequests).every((key) => answers[key])) return inputRequired({ inputRequests, requestState });
    return { content: [text(`${requestState ? "state-ok " : ""}${JSON.stringify(answers)}`)] };
  };

const STATES = { plain: randomUUID(), first: randomUUID(), second: randomUUID() };
export const checkState = (state) => {
  if (!Object.values(STATES).includes(state)) throw new Error("not a state of ours");
};

function inTwoRounds(_, { mcpReq }) {
  const state = mcpReq.requestState();
  if (state === STATES.second) return { content: [text("Both answered.")] };
  return state === STATES.first
    ? inputRequired({ inputRequests: { step2: form({ color: { type: "string" } }) }, requestState: STATES.second })
    : inputRequired({ inputRequests: { step1: NAME }, requestState: STATES.first });
}

async function logging(_, { mcpReq }) {
  for (const line of ["Tool execution started", "Tool processing data", "Tool execution completed"]) {
    await mcpReq.log("info", line);
    await sleep(50);
  }
  return { content: [text("Logged.")] };
}

async function progressing(_, { mcpReq }) {
  const progressToken = mcpReq._meta?.progressToken;
  for (const progress of progressToken === undefined ? [] : [0, 50, 100]) {
    await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, total: 100 } });
    await sleep(50);
  }
  return { content: [text("Done.")] };
}

const HANDLERS = {
  test_simple_text: giving(text("This is a simple text response for testing.")),
  test_image_content: giving(IMAGE),
  test_audio_content: giving({ type: "audio", data: WAV, mimeType: "audio/wav" }),
  test_embedded_resource: giving(embedded("test://embedded-resource")),
  test_multiple_content_types: giving(text("Several kinds:"), IMAGE, embedded("test://mixed-content-resource")),
  test_error_handling: () => ({ isError: true, content: [text("This tool always fails.")] }),
  test_tool_with_logging: logging,
  test_logging_tool: logging,
  test_tool_with_progress: progressing,
  test_sampling: asking(({ prompt }) => ({ answer: sample(prompt) })),
  test_elicitation: asking(({ message }) => ({
    answer: form({ username: { type: "string" }, email: { type: "string" } }, message),
  })),
  test_elicitation_sep1034_defaults: asking({
    answer: form({
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    }),
  }),
  test_elicitation_sep1330_enums: asking({
    answer: form({
      untitledSingle: { type: "string", enum: ["option1", "option2", "option3"] },
      titledSingle: { type: "string", oneOf: titled("value1", "value2", "value3") },
      legacyEnum: { type: "string", enum: ["opt1", "opt2", "opt3"], enumNames: ["One", "Two", "Three"] },
      untitledMulti: { type: "array", items: { type: "string", enum: ["option1", "option2", "option3"] } },
      titledMulti: { type: "array", items: { anyOf: titled("value1", "value2", "value3") } },
    }),
  }),
  test_missing_capability: asking({ answer: sample("Hello") }),
  test_streaming_elicitation: asking({ answer: NAME }),
  test_input_required_result_elicitation: asking({ user_name: NAME }),
  test_input_required_result_sampling: asking({ capital_question: sample("What is the capital of France?") }),
  test_input_required_result_list_roots: asking({ client_roots: inputRequired.listRoots() }),
  test_input_required_result_request_state: asking({ confirm: form({ ok: { type: "boolean" } }) }, STATES.plain),
  test_input_required_result_tampered_state: asking({ confirm: form({ ok: { type: "boolean" } }) }, STATES.plain),
  test_input_required_result_multiple_inputs: asking(
    { user_name: NAME, greeting: sample("Greet me"), client_roots: inputRequired.listRoots() },
    STATES.plain,
  ),
  test_input_required_result_multi_round: inTwoRounds,
  test_input_required_result_capabilities: asking((_, { envelope }) => {
    const { sampling, elicitation } = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? {};
    return { ...(sampling && { greeting: sample("Greet me") }), ...(elicitation && { user_name: NAME }) };
  }),
  test_custom_headers: (args) => ({ content: [text(JSON.stringify(args))] }),
  json_schema_2020_12_tool: giving(text("Valid.")),
};

const SCHEMAS = {
  test_sampling: object({ prompt: { type: "string" } }),
  test_elicitation: object({ message: { type: "string" } }),
  test_custom_headers: object({ region: { type: "string", "x-mcp-header": "Region" } }),
  json_schema_2020_12_tool: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    ...object({ address: { $ref: "#/$defs/address" }, phone: { type: "string" }, email: { type: "string" } }),
    $defs: { address: { $anchor: "addressDef", ...object({ city: { type: "string" } }) } },
    allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
    // As text, since an object with a `then` is taken for a promise.
    ...JSON.parse('{"if":{"required":["address"]},"then":{"required":["phone"]},"else":{"required":["email"]}}'),
    additionalProperties: false,
  },
};

export const TOOLS = Object.entries(HANDLERS).map(([name, handler]) => [
  name,
  { description: "For the conformance suite.", inputSchema: fromJsonSchema(SCHEMAS[name] ?? object({})) },
  handler,
]);
