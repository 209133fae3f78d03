import { useChat } from "@ai-sdk/react";
import { ApprovalCard, useApprovals } from "holdpoint/react";
import "holdpoint/react.css";
import { useEffect } from "react";

const id = new URLSearchParams(location.search).get("chat") ?? "support";
const saved = JSON.parse(localStorage.getItem(id) ?? "[]");

export default function Chat() {
  const chat = useChat({ id, messages: saved });
  const approvals = useApprovals(chat);
  useEffect(() => localStorage.setItem(id, JSON.stringify(chat.messages)), [chat.messages]);
  return (
    <main data-status={chat.status}>
      <h1>Support</h1>
      {chat.messages.flatMap(({ id, role, parts }) =>
        parts.map((part, at) => {
          const key = `${id} ${at}`;
          if (part.type !== "text") return <ApprovalCard key={key} approval={approvals.forPart(part)} />;
          return (
            <p key={key} className={role}>
              <b>{role === "user" ? "You" : "Shop"}:</b> {part.text}
            </p>
          );
        }),
      )}
      <form action={(form) => void chat.sendMessage({ text: String(form.get("text")) })}>
        <input name="text" aria-label="Message" required /> <button type="submit">Send</button>
      </form>
    </main>
  );
}
