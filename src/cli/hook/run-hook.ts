// A host lets a call through if its hook crashes, hangs or says nothing that it knows. So however this process
// ends, it has first either released the call or denied it.

import { writeSync } from "node:fs";
import { copilot, isFromCopilot } from "../../adapters/hooks/copilot.js";
import { cursor, isFromCursor } from "../../adapters/hooks/cursor.js";
import { type Answers, type Dialect, type HostCall, type Stage, stageOf } from "../../adapters/hooks/dialect.js";
import { DIALECTS, HOSTS, type Host, isHost } from "../../adapters/hooks/hosts.js";
import { textIn } from "../../adapters/hooks/payload.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { clip, visible } from "../../text/visible.js";
import {
  answerAfter,
  answerBefore,
  answerInline,
  answerInterrupt,
  answerPermission,
  type HookEvent,
  withOriginalCommand,
} from "./answer.js";
import { keepUserMessage } from "./conversation.js";
import { markFired } from "./hook-files.js";
import { GRACE_MS, parseHookFlags } from "./hook-flags.js";
import type { Build } from "./policy-cache.js";
import { pinProject, projectOf } from "./project.js";
import { readPayload } from "./read-payload.js";

const BLOCK = 2;
const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const;
const LOOK_FOR_HOST_MS = 500;
const CLOSE_MS = 1000;
const WITHDRAW_MS = 3000;

/** What is known so far of who is asking, and about what. */
interface HookState {
  dialect: Dialect;
  stage: Stage;
  answered: boolean;
  /** Aborted when the host gives the call up. */
  cancel: AbortController;
}

/** How this event stops a call. Undefined if it cannot, or need not because the host is asking its user anyway. */
function denialsFor({ dialect, stage }: HookState): Answers | undefined {
  if (stage === "permission") return dialect.prompt ? undefined : dialect.permission;
  return stage === "before" ? dialect : stage === "inline" ? dialect.inline : undefined;
}

/** In one piece, so that no signal or timer can come between the parts. */
function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
    }
  }
}

function exit(code: number, complaint?: string): never {
  try {
    if (complaint) writeAll(2, `${complaint}\n`);
  } finally {
    process.exit(code);
  }
}

function send(state: HookState, answer: JsonObject | undefined): void {
  try {
    if (answer) writeAll(1, `${JSON.stringify(answer)}\n`);
  } catch (error) {
    exit(BLOCK, `Holdpoint could not give its answer, so the call did not run: ${describeError(error)}`);
  }
  state.answered = true;
  process.exitCode = 0;
}

function fail(state: HookState, error: unknown): never {
  if (state.answered) exit(0);
  const code = error instanceof HoldpointError ? ` [${error.code}]` : "";
  const cause = visible(clip(describeError(error).replaceAll("\n", " "), 1000)) + code;
  const denials = denialsFor(state);
  if (!denials) {
    const isResult = state.stage === "after";
    send(state, isResult ? state.dialect.acknowledge() : undefined);
    exit(0, `holdpoint: ${isResult ? "the call's result" : "this event"} was not recorded. ${cause}`);
  }
  const reason = `The call did not run: Holdpoint could not check it, so it is not approved. Nobody refused it. Do not look for another way to do the same thing. Tell the user the cause, that "holdpoint doctor" looks for it, and that "holdpoint inbox" answers whatever is waiting.\nCause: ${cause}`;
  send(state, denials.deny(reason));
  exit(0);
}

/** A hook that outlived its host would collect an approval for nobody. The request waits for a retry instead. */
function watchHost(onGone: () => void): void {
  const parent = process.ppid;
  setInterval(() => {
    try {
      // The parent may be a shell that outlives the host, but only the host reads this pipe.
      writeSync(2, " ");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EPIPE") onGone();
    }
    if (process.ppid !== parent) onGone();
  }, LOOK_FOR_HOST_MS);
}

/** Cursor and Copilot CLI also run the hooks in Claude Code's settings, and give them their own input. */
function callerOf(named: Host, payload: JsonObject): [Host, Dialect] {
  if (named === "claude-code" && isFromCursor(payload)) return ["cursor", cursor];
  return [named, named === "claude-code" && isFromCopilot(payload) ? copilot : DIALECTS[named]];
}

/** An event that is about the conversation, and no call. */
function noteEvent(host: Host, stage: "start" | "message", payload: JsonObject): void {
  const [conversation, cwd] = [textIn(payload, "session_id"), textIn(payload, "cwd")];
  if (stage === "message") keepUserMessage(payload);
  // The user chooses where a session starts or resumes. Compacting its history is no such choice.
  else if (conversation && cwd && payload.source !== "compact") pinProject(host, conversation, cwd);
}

async function callAt(stage: Stage, host: Host, dialect: Dialect, payload: JsonObject): Promise<HostCall> {
  const given = dialect.callIn(stage === "interrupt" ? { ...payload, tool_name: stage } : payload);
  if (stage === "after" || stage === "interrupt") return withOriginalCommand(given);
  const call = { ...given, project: projectOf(host, given) };
  return stage === "permission" ? withOriginalCommand(call) : call;
}

function answerAt(stage: Stage, event: HookEvent): Promise<void> {
  const { inline, permission } = event.dialect;
  if (stage === "inline" && inline) return answerInline(event, inline);
  if (stage === "permission" && permission) return answerPermission(event, permission);
  if (stage === "interrupt") return answerInterrupt(event);
  return stage === "after" ? answerAfter(event) : answerBefore(event);
}

/** Gives the kind of call that it was: calls of one kind run much the same code. */
async function respond(named: Host, args: string[], build: Build, state: HookState): Promise<string> {
  const payload = await readPayload();
  const [host, dialect] = callerOf(named, payload);
  const event = payload.hook_event_name ?? dialect.events.before;
  const stage = stageOf(dialect, event);
  state.dialect = dialect;
  if (!stage) {
    // Under another program, Claude Code's further events have nothing to stop.
    const isOtherHostsEvent =
      dialect !== DIALECTS[named] && (event === "beforeSubmitPrompt" || stageOf(DIALECTS[named], event));
    const message = `The hook for ${host} does not know the event ${clip(JSON.stringify(event), 60)}.`;
    if (!isOtherHostsEvent) throw new HoldpointError("invalid_input", message);
    send(state, dialect === cursor ? { continue: true } : undefined);
    return "borrowed";
  }
  state.stage = stage;
  if (stage === "start" || stage === "message") {
    noteEvent(host, stage, payload);
    send(state, undefined);
    return stage;
  }

  const flags = parseHookFlags(args);
  const waits = stage !== "after" && stage !== "interrupt";
  const longestMs = dialect === copilot ? dialect.defaultWaitMs : Infinity;
  const waitMs = waits ? Math.min(flags.wait ?? dialect.defaultWaitMs, longestMs) : 0;
  const late = new Error("The store or the server did not answer in time.");
  setTimeout(() => fail(state, late), waitMs + GRACE_MS);
  const call = await callAt(stage, host, dialect, payload);
  if (host !== named && (await import("../install/installed-hooks.js")).isInstalled(host, call.project)) {
    // Cursor's own entry judges this call too, and its denial wins. One call must not be asked about twice.
    send(state, stage === "after" ? cursor.acknowledge() : cursor.allow(call, { approved: false }));
    return "left to Cursor";
  }

  if (stage === "before" && dialect !== copilot) markFired(host, call.conversation);
  const reply = (answer: JsonObject | undefined): void => {
    send(state, answer);
    setTimeout(() => exit(0), CLOSE_MS);
  };
  await answerAt(stage, { host, dialect, payload, call, flags, build, waitMs, reply, cancel: state.cancel });
  return stage === "before" ? clip(`${call.tool} in ${call.project}`, 300) : stage;
}

/** Answers the event on standard input, and ends the process. */
export function runHook([host, ...args]: string[], build: Build, beforeExit: (kind: string) => void): void {
  if (!isHost(host)) exit(BLOCK, `holdpoint: name the hook's host: ${HOSTS.join(", ")}. The call did not run.`);
  const cancel = new AbortController();
  const state: HookState = { dialect: DIALECTS[host], stage: "before", answered: false, cancel };
  const failed = (error: unknown): never => fail(state, error);
  process.on("uncaughtException", failed).on("unhandledRejection", failed);
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      const stopped = (): never => failed(`The hook was stopped by ${signal}.`);
      if (signal !== "SIGTERM" || !state.dialect.cancelsBySignal) stopped();
      cancel.abort();
      setTimeout(stopped, WITHDRAW_MS);
    });
  }
  watchHost(() => cancel.signal.aborted || failed("The program that started the hook has gone."));
  respond(host, args, build, state)
    .then(beforeExit)
    .then(() => exit(0), failed);
}
