import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const messages = [{ role: "user", content: "Refund order A1, all $500 of it." }];

export const approval = (prompt) =>
  JSON.stringify({ decision: "approve", calls: JSON.parse(prompt).calls.map(({ id }) => id) });

/** What each API answers with, around this text. */
export const ENVELOPES = {
  openai: (content, finish_reason = "stop") => ({
    choices: [{ index: 0, finish_reason, message: { role: "assistant", content, refusal: null } }],
    usage: { prompt_tokens: 700, completion_tokens: 20 },
  }),
  anthropic: (text, stop_reason = "end_turn") => ({
    content: [
      { type: "thinking", thinking: "Hm." },
      { type: "text", text },
    ],
    stop_reason,
    usage: { input_tokens: 700, output_tokens: 20 },
  }),
};

/** A model's endpoint on loopback. `answer(payload, response)` gives the body, or responds by itself. */
export async function standIn(answer = (prompt, _) => ENVELOPES.openai(approval(prompt))) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    seen.push({ path: request.url, headers: request.headers, body });
    const reply = answer(body.messages.at(-1).content, response);
    if (!response.headersSent) response.end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}
