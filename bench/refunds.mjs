// The work of the rows about the ledger: a refund that is held, approved, run and settled.
import { z } from "zod";
import { defineTool } from "../dist/index.js";

export const POLICY = { mode: "standard", ask: ["refund"] };

let [orders, runs] = [0, 0];

export const refund = defineTool({
  name: "refund",
  description: "Give a customer their money back.",
  input: z.object({ order: z.string(), amount: z.number() }),
  run: ({ order }) => {
    runs++;
    return { refunded: order };
  },
});

export function nextCall() {
  return { id: `call-${++orders}`, tool: "refund", args: { order: `A${orders}`, amount: 500 } };
}

/** So that a row cannot be fast by not doing the work. */
export function requireRan(round) {
  const [result] = round.results;
  if (result?.status !== "succeeded" || result.output.refunded !== result.args.order || runs > orders) {
    throw new Error(`The call did not run once: ${JSON.stringify(round)}`);
  }
}

/** Agents that wait in `execute`, while a listener approves each request as it is announced. */
export function cycling(gate, inbox = gate.inbox) {
  gate.on("request.waiting", ({ request, fingerprint }) => inbox.approve(request, { by: "ana", fingerprint }));
  const runOf = [];
  return async (worker) => {
    runOf[worker] ??= gate.run({ owner: "ana", thread: `ticket-${worker}` });
    const call = nextCall();
    requireRan(await runOf[worker].execute([call], { key: call.id }));
  };
}

const TOOL = { name: "refund", schema: z.toJSONSchema(refund.input) };

/** The body with which an agent without the library submits a refund. */
export function nextSubmission(worker) {
  const { id, args } = nextCall();
  return { thread: `ticket-${worker}`, key: id, calls: [{ id, tool: TOOL, args }] };
}

/** The same life in four requests, as such an agent and its approver make them. */
export async function cycleOverHttp(agent, person, worker) {
  const { request, calls } = await agent("/v1/rounds", nextSubmission(worker));
  await person(`/v1/requests/${request.id}/approve`, { fingerprint: request.fingerprint });
  const { granted, token, args } = await agent(`/v1/calls/${calls[0].id}/claim`, {});
  if (!granted) throw new Error("The claim was not granted.");
  requireRan(await agent(`/v1/calls/${calls[0].id}/settle`, { token, output: refund.run(args) }));
}
