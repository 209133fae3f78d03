import { terminalApprover, terminalReleased } from "../../approvers/terminal/terminal-approver.js";
import type { Approver } from "../../core/approver.js";
import type { Ending } from "../../core/ending.js";
import { rootContext } from "../../gate/run-context.js";
import { execute } from "../../gate/submit.js";
import { wireGate } from "../../wiring/create-gate.js";
import { howToAnswer } from "../../wording/how-to-answer.js";
import { describePause } from "../../wording/pauses.js";
import { EXIT, printNotice, reportFailure } from "../failure.js";
import { agentServer } from "../remote-server.js";
import { Child, type Exit } from "./child.js";
import { execTool } from "./exec-tool.js";
import { openOwnTerminal } from "./own-terminal.js";
import { type ExecRound, reportNotRunHere } from "./report.js";

const SIGNALS = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"] as const;
/** Somebody is usually watching, so a run that was killed should turn `unknown` soon. */
const LEASE_MS = 10_000;

export interface ExecFlags {
  wait?: number;
  key?: string;
  sandbox?: boolean;
  network?: boolean;
  policy?: string;
  store?: string;
}

function printWaiting(request: string): void {
  printNotice(`waiting for approval. Answer with ${howToAnswer(request)}.`);
}

const printWhereToAnswer: Approver = Object.assign(
  ({ id }: { id: string }) => {
    printWaiting(id);
    return "defer" as const;
  },
  { person: true },
);

async function submitAndWait(
  line: string,
  flags: ExecFlags,
  child: Child,
  stop: Record<"signal" | "gone", AbortSignal>,
): Promise<ExecRound> {
  const server = agentServer(flags);
  // A key cannot approve, so with a server nobody is asked here.
  const terminal = server ? undefined : openOwnTerminal();
  const giveTerminalBack = async (): Promise<void> => {
    if (!terminal) return;
    await terminalReleased(terminal.input);
    terminal.input.destroy();
  };
  const { gate, dependencies, owner } = await wireGate({
    name: "holdpoint exec",
    server,
    store: flags.store,
    policy: flags.policy,
    leaseMs: LEASE_MS,
    tools: [await execTool(child, { line, sandbox: flags.sandbox }, giveTerminalBack)],
    approvers: server ? undefined : [...(terminal ? [terminalApprover(terminal)] : []), printWhereToAnswer],
  });
  try {
    const calls = [{ tool: "exec", args: { command: line, ...(flags.network && { network: true }) } }];
    const options = { key: flags.key, waitMs: flags.wait, signal: stop.signal };
    const attend = server ? async (id: string) => printWaiting(id) : undefined;
    let resultAgeMs: number | undefined;
    let stored: Ending | undefined;
    let printedPause = false;
    const round = await execute(dependencies, rootContext({ owner }), calls, options, {
      attend,
      rejoin: true,
      gone: stop.gone,
      onView(view) {
        resultAgeMs = view.resultAgeMs;
        if (view.paused && flags.wait !== 0 && !printedPause) printNotice(`waiting. ${describePause(view.paused)}`);
        printedPause = view.paused !== undefined;
      },
      onLastView({ calls: [call] }) {
        stored = call?.resolution ?? call?.ending;
      },
    });
    return { round, stored, resultAgeMs };
  } finally {
    await giveTerminalBack();
    await gate.close();
  }
}

/** Holds a command, runs what is approved, and gives the way in which this process should end. */
export async function holdAndRun(line: string, flags: ExecFlags): Promise<Exit> {
  const child = new Child();
  const [withdrawn, gone] = [new AbortController(), new AbortController()];
  let stoppedBy: NodeJS.Signals | undefined;
  const onSignal = (signal: NodeJS.Signals): void => {
    if (child.started) {
      child.forward(signal);
      return;
    }
    stoppedBy = signal;
    // Ctrl-C means "never mind". Anything else only ends this process, and the request waits for the next.
    (signal === "SIGINT" ? withdrawn : gone).abort();
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    const stop = { signal: withdrawn.signal, gone: gone.signal };
    const ended = await submitAndWait(line, flags, child, stop);
    return child.exit ?? stoppedBy ?? reportNotRunHere(ended);
  } catch (error) {
    reportFailure(error);
    return child.exit ?? EXIT.notRun;
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
