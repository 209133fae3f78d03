import { convertToModelMessages, stepCountIs, streamText, type UIMessage } from "ai";
import { withHoldpoint } from "holdpoint/ai-sdk";
import { gate } from "../../../lib/gate";
import { model, signedIn, tools } from "../../../lib/shop";

export async function POST(request: Request) {
  const user = signedIn(request);
  if (!user) return new Response("Sign in first.", { status: 401 });
  const { id, messages }: { id: string; messages: UIMessage[] } = await request.json();
  const settings = { model, tools, messages: await convertToModelMessages(messages), stopWhen: stepCountIs(5) };

  const run = gate.run({ owner: user.name, thread: id });
  const key = messages.findLast(({ role }) => role === "user")?.id;
  const held = await withHoldpoint(run, settings, { user, key, background: ["refund"] });
  return streamText(held).toUIMessageStreamResponse();
}
