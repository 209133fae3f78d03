// A request that a person sends to themselves, to try the inbox and its notifications before any agent is connected.
// The server plays its agent, and the tool does nothing.
import { HoldpointError } from "../../core/errors.js";
import { newId } from "../../core/ids.js";
import type { CallView, RoundView } from "../../core/ledger.js";
import { TEST_TOOL } from "../../core/queue.js";
import type { ApprovalRequest } from "../../core/request.js";
import { AGENT_INPUT } from "../../schema/agent-input.js";
import { SEES_ALL } from "../../store/audiences.js";
import { agentLedger } from "../agent/agent-ledger.js";
import type { LedgerContext } from "../context.js";
import { submitFor } from "../remote/submit.js";
import { pageOfRequests } from "./queries.js";

const THREAD = "test request";
const HOUR_MS = 3_600_000;
/** It asks whatever the mode. If the server stops meanwhile, the request runs out by itself. */
const POLICY = {
  mode: "open",
  require: [{ tool: TEST_TOOL, expiresIn: "1h", reason: "This is a test. Nothing is done, whatever you answer." }],
};
const TOOL = {
  name: TEST_TOOL,
  description: "Try editing it, and then approve or deny it. History will show how it ended.",
  effect: "read",
  risk: "low",
  schema: { type: "object", required: ["message"], properties: { message: { type: "string" } } },
};

async function finish(context: LedgerContext, submitted: RoundView, stopping: AbortSignal): Promise<void> {
  const ledger = agentLedger(context);
  let round = submitted;
  while (round.request && round.status === "pending" && round.claimable.length === 0 && !stopping.aborted) {
    round = await ledger.wait({ round: round.id, version: round.version, waitMs: HOUR_MS }, stopping);
  }
  const { id: call, fingerprint, tool, args } = round.calls[0] as CallView;
  const token = newId();
  if (round.claimable.length > 0) {
    await ledger.claim({ round: round.id, call, token, leaseMs: 30_000, waiter: token, fingerprint, tool });
    await ledger.settle({ round: round.id, call, token, ending: { cause: "returned", output: args }, deliver: true });
  } else if (round.status !== "pending") await ledger.leave({ round: round.id, waiter: token, deliver: true });
}

/** A person has one at a time. `finished` settles once it has ended, or the server stops. */
export async function sendTestRequest(
  context: LedgerContext,
  owner: string,
  stopping: AbortSignal,
): Promise<{ request: ApprovalRequest; finished?: Promise<void> }> {
  const { requests } = await pageOfRequests(context, SEES_ALL, { owner, thread: THREAD, limit: 10 });
  const open = requests.find(({ calls }) => calls.every(({ tool }) => tool === TEST_TOOL));
  if (open) return { request: open };
  const submission = AGENT_INPUT.submission.parse({
    gate: TEST_TOOL,
    thread: THREAD,
    lineage: [{ id: newId(), agent: "Holdpoint", policy: { text: JSON.stringify(POLICY) } }],
    tool: TOOL,
    args: { message: "Hello" },
  });
  const agent = { kind: "agent", name: TEST_TOOL, owner } as const;
  const round = await submitFor({ ...context, agent }, agent, submission);
  if (!round.request) {
    throw new HoldpointError("forbidden", `The policy blocks the test call (${round.calls[0]?.ending?.rule}).`);
  }
  return { request: round.request, finished: finish(context, round, stopping) };
}
