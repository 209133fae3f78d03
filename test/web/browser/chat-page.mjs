// A chat's page, which the test bundles. `useChat` here is the least that binds the SDK's own chat client to React.
import { AbstractChat, DefaultChatTransport } from "ai";
import { createElement, useState } from "react";
import { createRoot } from "react-dom/client";
import { ApprovalCard, useApprovals } from "../../../src/react/index.js";

function newChat(redraw) {
  const change = (values) => {
    Object.assign(state, values);
    sessionStorage.setItem("messages", JSON.stringify(state.messages));
  };
  const state = new Proxy(
    {
      status: "ready",
      messages: JSON.parse(sessionStorage.getItem("messages") ?? "[]"),
      pushMessage: (message) => change({ messages: [...state.messages, structuredClone(message)] }),
      replaceMessage: (at, message) => change({ messages: state.messages.with(at, structuredClone(message)) }),
      snapshot: (value) => structuredClone(value),
    },
    { set: (target, name, value) => Reflect.set(target, name, value) && (redraw({}) ?? true) },
  );
  return new (class extends AbstractChat {})({ id: "chat", state, transport: new DefaultChatTransport() });
}

function useChat() {
  const [, redraw] = useState();
  const [chat] = useState(() => newChat(redraw));
  const { id, status, messages, sendMessage } = chat;
  return { id, status, messages, sendMessage, setMessages: (next) => Object.assign(chat, { messages: next }) };
}

function Chat() {
  const chat = useChat();
  const approvals = useApprovals(chat, {
    fetch: (api, init) => fetch(api, { ...init, headers: { ...init.headers, user: "ana" } }),
  });
  globalThis.say = (text) => chat.sendMessage({ text });
  const parts = chat.messages.flatMap((message) => message.parts);
  return parts.map((part, key) =>
    part.type === "text"
      ? createElement("p", { key }, `> ${part.text}`)
      : createElement(ApprovalCard, { key, approval: approvals.forPart(part) }),
  );
}

createRoot(document.querySelector("main")).render(createElement(Chat));
