import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "langchain";

/** A model that makes the calls that `next(messages)` gives, in content blocks too, and says "Done." when it gives none. */
export function scriptedModel(next) {
  return new (class extends BaseChatModel {
    _llmType() {
      return "scripted";
    }
    bindTools = () => this;
    async _generate(messages) {
      const calls = next(messages).map(({ id, tool, args }) => ({ type: "tool_call", id, name: tool, args }));
      const blocks = calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args }));
      return {
        generations: [
          { text: "", message: new AIMessage({ content: calls.length > 0 ? blocks : "Done.", tool_calls: calls }) },
        ],
      };
    }
  })({});
}
