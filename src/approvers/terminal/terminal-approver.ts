import type { Readable, Writable } from "node:stream";
import type { ReadStream } from "node:tty";
import type { Approver, ApproverContext, ApproverReply } from "../../core/approver.js";
import type { Answer } from "../../core/inbox.js";
import type { ApprovalRequest, CallCard } from "../../core/request.js";
import { osUser } from "../../runtime/process.js";

export interface TerminalOptions {
  /** Default: standard input. A terminal gets single keys; any other stream gives one line for each call. */
  input?: Readable;
  /** Default: standard error. */
  output?: Writable;
}

/** By input, the end of the last dialog in its queue. */
const queues = new WeakMap<Readable, Promise<unknown>>();
const guarded = new WeakSet<Readable | Writable>();

export function terminalActor(): string {
  return `cli:${osUser()}`;
}

/** A stream's error makes the dialog defer. Without a listener, it would also end the process. */
function ignoreErrors(stream: Readable | Writable): void {
  if (!guarded.has(stream)) stream.on("error", () => {});
  guarded.add(stream);
}

async function runDialog(
  { input, output }: Required<TerminalOptions>,
  request: ApprovalRequest,
  context: ApproverContext,
): Promise<ApproverReply> {
  if (context.signal.aborted) return "defer";
  for (const stream of [input, output]) ignoreErrors(stream);
  const screen = (await import("./screen.js")).screenOn(output);
  if (request.calls.every(({ you }) => you?.may === "nothing" || you?.approved)) {
    const { renderRequest } = await import("./render-card.js");
    await screen.print("", ...renderRequest(request, screen.style), "", "It waits for somebody else.");
    return "defer";
  }
  const outcome = (input as ReadStream).isTTY
    ? await (await import("./key-dialog.js")).keyDialog(input as ReadStream, screen, request, context)
    : await (await import("./plain-dialog.js")).plainDialog(input, screen, request, context);
  if (outcome === "defer") return outcome;
  if (outcome === "abort") return { decision: "abort", by: terminalActor() };
  if (request.calls.some((call) => needsOthers(call, outcome))) await screen.print("It still waits for others.");
  return { by: terminalActor(), answers: outcome };
}

function needsOthers({ id, outstanding = [] }: CallCard, answers: Answer[]): boolean {
  const decision = answers.find(({ call }) => call === id)?.decision;
  return decision !== "deny" && outstanding.some(({ more }) => more > (decision ? 1 : 0));
}

/** Asks the person at the terminal, one request at a time. The end of input, or an error, leaves a request open. */
export function terminalApprover(options: TerminalOptions = {}): Approver {
  const terminal: Approver = (request, context) => {
    const { input = process.stdin, output = process.stderr } = options;
    const turn = (queues.get(input) ?? Promise.resolve())
      .then(() => runDialog({ input, output }, request, context))
      .catch((): ApproverReply => "defer");
    queues.set(input, turn);
    return turn;
  };
  return Object.assign(terminal, { person: true, by: terminalActor() });
}

/** Resolves once every dialog on this input has ended and given the terminal back. */
export async function terminalReleased(input: Readable): Promise<void> {
  await queues.get(input);
}
