// A chat product without a browser: the SDK's own chat client, over its own wire format, against a route handler.
import { onTestFinished, vi } from "vitest";
import { z } from "zod";
import { scriptedModel } from "../../examples/scripted/ai-sdk-model.mjs";
import { newId } from "../../src/core/ids.js";
import { decidedPause, withOutcome } from "../../src/react/paused-turn.js";
import { newWorld } from "../support/world.js";

export const POLICY = {
  allow: [{ tool: "refund", when: "args.amount <= 10" }],
  require: [{ tool: "refund", when: "args.amount > 1000", approvers: ["finance"] }],
  deny: [{ tool: "refund", when: "args.amount > 9000", reason: "Suspected fraud." }],
};
export const FINANCE = { name: "fay", groups: ["finance"] };

/** Holdpoint and the SDK of this package name, loaded afresh so that the adapter uses that version. */
export async function loadSdk(name) {
  const ai = await import(name);
  vi.resetModules();
  vi.doMock("ai", () => ai);
  const loaded = {
    ai,
    ...(await import("../../src/index.js")),
    ...(await import("../../src/adapters/ai-sdk/index.js")),
  };
  // Not before the tests end, since modules that load on demand must share the others' classes.
  const unload = () => {
    vi.doUnmock("ai");
    vi.resetModules();
  };
  return { ...loaded, unload };
}

/** It refunds each amount that the user last named, unless it can see such a call. Its ids are new each time. */
function nextCalls(prompt) {
  const at = prompt.findLastIndex(({ role, content }) => role === "user" && /\d/.test(content[0].text));
  const parts = prompt.slice(at).flatMap(({ content }) => content);
  if (at < 0 || parts.some(({ type }) => type === "tool-call")) return [];
  const amounts = parts[0].text.match(/\d+/g).map(Number);
  return amounts.map((amount) => ({ id: newId(), tool: "refund", args: { order: "A1", amount } }));
}

export async function newShop(sdk, options = {}) {
  const { ai, createGate, withHoldpoint, approvalsRoute, runApproved } = sdk;
  const { backend } = await newWorld();
  const gate = await createGate(await backend.connect({ policy: POLICY }));
  onTestFinished(() => gate.close());
  const [paid, prompts, wire] = [[], [], []];
  const refund = ai.tool({
    description: "Words for the model.",
    inputSchema: z.object({ order: z.string(), amount: z.number().positive().describe("Words for the model.") }),
    execute: ({ amount }) => paid.push(amount) && { refunded: amount },
  });
  const model = Object.assign(
    scriptedModel((prompt) => prompts.push(prompt) && nextCalls(prompt)),
    {
      specificationVersion: "isStepCount" in ai ? "v4" : "v3",
    },
  );
  const runOf = (owner) => gate.run({ owner, thread: "chat" });

  async function post(name, messages) {
    const settings = {
      model,
      tools: { refund },
      messages: await ai.convertToModelMessages(messages),
      stopWhen: ai.stepCountIs(5),
    };
    const key = messages.findLast(({ role }) => role === "user").id;
    const held = await withHoldpoint(runOf(name), settings, { user: { name }, key, ...options });
    const response = ai.streamText(held).toUIMessageStreamResponse({ onError: ({ message }) => message });
    wire.push(await response.clone().text());
    return response;
  }

  const route = approvalsRoute(gate, {
    user: ({ headers }) => headers.has("user") && { name: headers.get("user") },
    editable: { refund: ["amount"] },
    onApproved: (run) => runApproved(run, { tools: { refund } }),
  });
  async function approvals(action, headers = { user: "ana" }) {
    const body = JSON.stringify({ thread: "chat", ...action });
    const init = { method: "POST", body, headers: { "content-type": "application/json", ...headers } };
    const response = await route(new Request("http://localhost/api/approvals", init));
    wire.push(await response.clone().text());
    return { status: response.status, ...(await response.json()) };
  }

  /** A browser's tab, which may start from another's messages. */
  function tab(name = "ana", messages = []) {
    const state = {
      status: "ready",
      messages: structuredClone(messages),
      pushMessage: (message) => state.messages.push(structuredClone(message)),
      replaceMessage: (index, message) => state.messages.splice(index, 1, structuredClone(message)),
      snapshot: (value) => structuredClone(value),
    };
    const transport = new ai.DefaultChatTransport({ fetch: (_, { body }) => post(name, JSON.parse(body).messages) });
    const chat = new (class extends ai.AbstractChat {})({ state, transport });
    const parts = () => state.messages.flatMap((message) => message.parts).filter(ai.isToolUIPart);
    async function send(text) {
      await chat.sendMessage(text && { text });
      if (chat.error) throw chat.error;
      await ai.validateUIMessages({ messages: state.messages });
    }
    async function click(approved, reason) {
      await chat.addToolApprovalResponse({ id: parts().at(-1).approval.id, approved, reason });
      await send();
    }
    /** As `useApprovals` does, given what it last listed. */
    async function resume(requests) {
      state.messages = withOutcome(chat, decidedPause(chat, requests));
      await send();
    }
    return { chat, parts, send, click, resume, copy: (as = name) => tab(as, state.messages) };
  }

  const finance = () => gate.inbox.as(FINANCE);
  return {
    gate,
    paid,
    wire,
    post,
    route,
    approvals,
    tab,
    runOf,
    finance,
    tools: { refund },
    financeApproves: async (more) => finance().approve((await finance().list())[0].id, more),
    /** The results in the model's last prompt. */
    told: () =>
      prompts
        .at(-1)
        .filter(({ role }) => role === "tool")
        .flatMap(({ content }) => content.map(({ output }) => output.value)),
  };
}
