import { z } from "zod";
import { roundIdIn } from "../../core/ids.js";
import { AGENT_INPUT } from "../../schema/agent-input.js";
import { object } from "../../schema/inbox-input.js";
import { route } from "../route.js";
import { text } from "../schemas/people.js";
import { heldBy, round, roundReply } from "../schemas/rounds.js";

const POST = { method: "POST", access: "agent" } as const;

export const CALL_ROUTES = [
  route({
    ...POST,
    path: "/v1/calls/{id}/claim",
    name: "claim",
    summary: "Ask to run a call. Only if `granted`, run its tool, once, with `args`.",
    body: AGENT_INPUT.claim,
    reply: z.object({ granted: z.boolean(), token: text.optional(), args: object.optional(), round }),
    async handle({ ledger, caller, id, body, request }) {
      const { granted, token, round: view } = await ledger.agent(caller).claim(id, body);
      if (!granted) return { granted, round: roundReply(view, request) };
      // A slim reply has the arguments in the round alone.
      const args = heldBy(request) ? undefined : view.calls.find((call) => call.id === id)?.args;
      return { granted, token, args, round: roundReply(view, request) };
    },
  }),
  route({
    ...POST,
    path: "/v1/calls/{id}/settle",
    name: "settle",
    summary: "Say how the tool ended: it `returned`, `threw`, or was `interrupted` and may have taken effect.",
    body: AGENT_INPUT.settlement,
    reply: round,
    async handle({ ledger, caller, id, body, request }) {
      const agent = ledger.agent(caller);
      const { token, deliver, stillRunning, cause, reason } = body;
      const settlement = {
        call: id,
        token,
        deliver,
        stillRunning,
        ending: { cause, reason, ...agent.boundedResult(body) },
      };
      return roundReply(await agent.settle({ round: roundIdIn(id), ...settlement }), request);
    },
  }),
  route({
    ...POST,
    path: "/v1/calls/{id}/verify",
    name: "verify",
    summary: "Report a verifiable tool's finding on whether an interrupted attempt took effect.",
    body: AGENT_INPUT.verification,
    reply: round,
    async handle({ ledger, caller, id, body, request }) {
      const agent = ledger.agent(caller);
      const finding = { call: id, attempt: body.attempt, finding: body.finding, ...agent.boundedResult(body) };
      return roundReply(await agent.verify({ ...finding, round: roundIdIn(id) }), request);
    },
  }),
  route({
    ...POST,
    path: "/v1/reports",
    name: "report",
    summary: "Say how the thread's newest released call with this `callId` ended.",
    body: AGENT_INPUT.report,
    reply: z.object({ recorded: z.boolean() }),
    async handle({ ledger, caller, body }) {
      const agent = ledger.agent(caller);
      const { thread, callId, cause, reason } = body;
      const ending = { cause, reason, ...agent.boundedResult(body) };
      return {
        recorded: await agent.report({ owner: agent.ownerFor(body.owner), thread, callId, ending }),
      };
    },
  }),
];
