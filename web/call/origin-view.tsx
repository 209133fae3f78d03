import type { VNode } from "preact";
import type { ChatMessage, Origin } from "../../src/core/request.js";
import { clip, inertJson } from "../../src/text/visible.js";
import { Fact } from "../ui/facts.js";
import { Prose, Text } from "../ui/text.js";

const LONGEST_QUOTE = 400;

function Conversation({ messages }: { messages: ChatMessage[] }): VNode {
  const asked = messages.findLast((message) => message.role === "user")?.content;
  return (
    <Fact label={asked ? "User asked" : "Context"}>
      {asked && (
        <blockquote>
          <Text>{clip(asked.replace(/\s+/g, " ").trim(), LONGEST_QUOTE)}</Text>
        </blockquote>
      )}
      {(messages.length > 1 || !asked || asked.length > LONGEST_QUOTE) && (
        <details>
          <summary>The conversation, as the agent reports it</summary>
          <ol class="conversation">
            {messages.map(({ role, content }) => (
              <li>
                <span class="muted">{role === "user" ? "User" : "Model"}</span>
                <Prose>{content}</Prose>
              </li>
            ))}
          </ol>
        </details>
      )}
    </Fact>
  );
}

/** Who is asking, for whom, where, and to what end. */
export function OriginView({ origin }: { origin: Origin & { messages?: ChatMessage[] } }): VNode {
  const { agents, owner, thread, cwd, permissions, messages = [] } = origin;
  return (
    <dl class="facts origin">
      <Fact label="From">
        {agents.map((agent, index) => (
          <>
            {index > 0 && <span class="muted"> › </span>}
            <strong>
              <Text>{agent}</Text>
            </strong>
          </>
        ))}
        <span class="muted">{agents.length > 0 ? " for " : "An agent of "}</span>
        <Text>{owner}</Text>
        {thread !== cwd && (
          <>
            <span class="muted"> in thread </span>
            <Text>{thread}</Text>
          </>
        )}
      </Fact>
      <Fact label="Folder">
        <code>
          <Text>{cwd}</Text>
        </code>
      </Fact>
      {Object.keys(permissions).length > 0 && (
        <Fact label="May use">
          <code>{inertJson(permissions)}</code>
        </Fact>
      )}
      {messages.length > 0 && <Conversation messages={messages} />}
    </dl>
  );
}
