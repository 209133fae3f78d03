// A host lets a call through if its hook crashes, hangs or says nothing that it knows. So however this process
// ends, it has first either released the call or denied it.

import { writeSync } from "node:fs";
import { cursor, isFromCursor } from "../../adapters/hooks/cursor.js";
import type { Dialect } from "../../adapters/hooks/dialect.js";
import { DIALECTS, HOSTS, type Host, isHost } from "../../adapters/hooks/hosts.js";
import { textIn } from "../../adapters/hooks/payload.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { clip, visible } from "../../core/visible.js";
import { answerAfter, answerBefore } from "./answer.js";
import { GRACE_MS, parseHookFlags } from "./hook-flags.js";
import { pinProject, projectOf } from "./project.js";
import { readPayload } from "./read-payload.js";
import type { Build } from "./start-hook.js";

const BLOCK = 2;
const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const;
const LOOK_FOR_HOST_MS = 500;
const CLOSE_MS = 1000;

/** What is known so far of who is asking, and about what. */
interface Exchange {
  dialect: Dialect;
  /** The call is over, and a denial would only hide its result. */
  after: boolean;
  answered: boolean;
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

function send(exchange: Exchange, answer: JsonObject | undefined): void {
  try {
    if (answer) writeAll(1, `${JSON.stringify(answer)}\n`);
  } catch (error) {
    exit(BLOCK, `Holdpoint could not give its answer, so the call did not run: ${describeError(error)}`);
  }
  exchange.answered = true;
  process.exitCode = 0;
}

function fail(exchange: Exchange, error: unknown): never {
  if (exchange.answered) exit(0);
  const code = error instanceof HoldpointError ? ` [${error.code}]` : "";
  const cause = visible(clip(describeError(error).replaceAll("\n", " "), 1000)) + code;
  if (exchange.after) {
    send(exchange, exchange.dialect.acknowledge());
    exit(0, `holdpoint: the call's result was not recorded. ${cause}`);
  }
  const reason = `The call did not run: Holdpoint could not check it, so it is not approved. Nobody refused it. Do not look for another way to do the same thing. Tell the user the cause, that "holdpoint doctor" looks for it, and that "holdpoint inbox" answers whatever is waiting.\nCause: ${cause}`;
  send(exchange, exchange.dialect.deny(reason));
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

function beginSession(host: Host, payload: JsonObject, exchange: Exchange): string {
  try {
    const [conversation, cwd] = [textIn(payload, "session_id"), textIn(payload, "cwd")];
    // The user chooses where a session starts or resumes. Compacting its history is no such choice.
    if (conversation && cwd && payload.source !== "compact") pinProject(host, conversation, cwd);
  } catch (error) {
    exit(0, `holdpoint: the session's project was not recorded. ${visible(describeError(error))}`);
  }
  send(exchange, undefined);
  return "start";
}

/** Gives the kind of call that it was: calls of one kind run much the same code. */
async function respond(named: Host, args: string[], build: Build, exchange: Exchange): Promise<string> {
  const payload = await readPayload();
  const host = named === "claude-code" && isFromCursor(payload) ? "cursor" : named;
  const dialect = DIALECTS[host];
  const event = payload.hook_event_name ?? dialect.events.before;
  exchange.dialect = dialect;
  if (event === dialect.events.start) return beginSession(host, payload, exchange);
  exchange.after = dialect.events.after.some((name) => name === event);
  if (!exchange.after && event !== dialect.events.before) {
    const message = `The hook for ${host} does not know the event ${clip(JSON.stringify(event), 60)}.`;
    throw new HoldpointError("invalid_input", message);
  }

  const flags = parseHookFlags(args);
  const waitMs = exchange.after ? 0 : (flags.wait ?? dialect.defaultWaitMs);
  const late = new Error("The store or the server did not answer in time.");
  setTimeout(() => fail(exchange, late), waitMs + GRACE_MS);
  const given = dialect.callIn(payload);
  const call = exchange.after ? given : { ...given, project: projectOf(host, given) };
  if (host !== named && (await import("../install/installed-hooks.js")).isInstalled(host, call.project)) {
    // Cursor's own entry judges this call too, and its denial wins. One call must not be asked about twice.
    send(exchange, exchange.after ? cursor.acknowledge() : cursor.allow(call, { approved: false }));
    return "left to Cursor";
  }

  const reply = (answer: JsonObject | undefined): void => {
    send(exchange, answer);
    setTimeout(() => exit(0), CLOSE_MS);
  };
  const visit = { host, call, flags, build, reply };
  await (exchange.after ? answerAfter(visit, dialect.outcomeIn(payload)) : answerBefore(visit, waitMs));
  return exchange.after ? "after" : clip(`${call.tool} in ${call.project}`, 300);
}

/** Answers the event on standard input, and ends the process. */
export function runHook([host, ...args]: string[], build: Build, beforeExit: (kind: string) => void): void {
  if (!isHost(host)) exit(BLOCK, `holdpoint: name the hook's host: ${HOSTS.join(", ")}. The call did not run.`);
  const exchange: Exchange = { dialect: DIALECTS[host], after: false, answered: false };
  const failed = (error: unknown): never => fail(exchange, error);
  process.on("uncaughtException", failed).on("unhandledRejection", failed);
  for (const signal of SIGNALS) process.on(signal, () => failed(`The hook was stopped by ${signal}.`));
  watchHost(() => failed("The program that started the hook has gone."));
  respond(host, args, build, exchange)
    .then(beforeExit)
    .then(() => exit(0), failed);
}
