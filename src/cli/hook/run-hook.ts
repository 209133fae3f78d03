// A host lets a call through if its hook crashes, hangs or says nothing that it knows. So however this process
// ends, it has first either released the call or denied it.

import { writeSync } from "node:fs";
import { DIALECTS, HOSTS, isHost } from "../../adapters/hooks/hosts.js";
import { describeError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Build } from "./policy-cache.js";
import { readPayload } from "./read-payload.js";
import { answerFault, type HookState, respond } from "./respond.js";

const BLOCK = 2;
const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const;
const LOOK_FOR_HOST_MS = 500;
const WITHDRAW_MS = 3000;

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

function send(answer: JsonObject | undefined): void {
  try {
    if (answer) writeAll(1, `${JSON.stringify(answer)}\n`);
  } catch (error) {
    exit(BLOCK, `Holdpoint could not give its answer, so the call did not run: ${describeError(error)}`);
  }
  process.exitCode = 0;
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

/** Answers the event on standard input, and ends the process. */
export function runHook([host, ...args]: string[], build: Build, beforeExit: (kinds: string[]) => void): void {
  if (!isHost(host)) exit(BLOCK, `holdpoint: name the hook's host: ${HOSTS.join(", ")}. The call did not run.`);
  const cancel = new AbortController();
  const failAfter = (ms: number, error?: Error): void => void setTimeout(() => failed(error), ms);
  const state: HookState = { dialect: DIALECTS[host], stage: "before", answered: false, cancel, send, failAfter };
  const failed = (error: unknown): never => exit(0, answerFault(state, error));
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
  readPayload()
    .then((payload) => respond(host, args, payload, build, state))
    .then(beforeExit)
    .then(() => exit(0), failed);
}
