// The server's half of `holdpoint/react`: one POST route that lists a chat's requests and takes its user's answers.
import type { ChatRequest, ChatRequests } from "../../card/chat.js";
import { HoldpointError, hasCode, notFound } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import type { PersonalInbox, SignedInPerson } from "../../core/inbox.js";
import { type JsonObject, ownValue, sameJson } from "../../core/json.js";
import type { RoundView } from "../../core/ledger.js";
import type { Gate } from "../../gate/gate.js";
import { isAsking } from "../../gate/round-handle.js";
import type { Run } from "../../gate/run.js";
import { checkOptions, is, refuseOption } from "../../schema/options.js";
import { type CallSite, siteOf } from "../shared/call-site.js";
import { isBackground, turnsOf } from "../shared/conversation.js";
import { withdraw } from "../shared/turn.js";
import { chatRequest, type Editable } from "./chat-request.js";
import { RouteError, readAction, routeErrorFor } from "./route-input.js";

export interface ApprovalsRouteOptions {
  /** Whom your app has signed in on this request. Without anybody, the answer is 401. */
  user: (request: Request) => SignedInPerson | null | undefined | Promise<SignedInPerson | null | undefined>;
  /** By tool, the top-level arguments that a user may edit. Default: none. */
  editable?: Record<string, readonly string[]>;
  /** Called while a `background` call of the chat is approved and has not run. Call `runApproved` in it. */
  onApproved?: (run: Run) => unknown;
}

/** A long poll must be shorter than the time for which hosts and proxies commonly let a reply stay silent. */
const WAIT_MS = 8000;

interface Chat {
  site: CallSite;
  inbox: PersonalInbox;
  editable: Editable;
}

const askedRounds = async ({ site }: Chat): Promise<RoundView[]> =>
  (await site.dependencies.track(() => turnsOf(site))).filter(({ request }) => request);
const versionOf = (rounds: RoundView[]): string => digest(rounds.map(({ id, version }) => [id, version]));

async function requestOf({ inbox, editable }: Chat, round: RoundView): Promise<ChatRequest[]> {
  const { request } = round;
  if (!request) return [];
  const unlessUnseen = (error: unknown): undefined => {
    if (!hasCode(error, "not_found")) throw error;
  };
  const userRequest = isAsking(round) ? await inbox.get(request.id).catch(unlessUnseen) : undefined;
  return [chatRequest(round, request, userRequest, editable)];
}

/** Waits outside the gate's tracked work, so that closing the gate does not wait for a page. */
async function nextChange({ site }: Chat, rounds: RoundView[], gone: AbortSignal): Promise<void> {
  const changed = new AbortController();
  const signal = AbortSignal.any([gone, changed.signal]);
  const waits = rounds
    .filter(({ status }) => status === "pending")
    .map(({ id, version }) => site.dependencies.ledger.wait({ round: id, version, waitMs: WAIT_MS }, signal));
  // An error is dropped here, since the listing that follows would fail in the same way and report it.
  if (waits.length > 0) await Promise.race(waits).catch(() => {});
  changed.abort();
}

function checkEdits({ calls }: ChatRequest, answers: { call: string; args?: Record<string, unknown> }[]): void {
  for (const { id, args: before, editable } of calls) {
    for (const { args } of answers.filter(({ call, args }) => call === id && args)) {
      const isChanged = (name: string): boolean =>
        !sameJson(ownValue(args as JsonObject, name), ownValue(before, name));
      const issues = Object.keys({ ...before, ...args })
        .filter((name) => isChanged(name) && !editable.includes(name))
        .map((name) => ({ path: [name], message: "cannot be changed" }));
      if (issues.length > 0)
        throw new HoldpointError("invalid_edit", "Not editable.", { details: { call: id, issues } });
    }
  }
}

async function act(chat: Chat, given: Awaited<ReturnType<typeof readAction>>, gone: AbortSignal): Promise<void> {
  if (given.action === "list" && given.after === undefined) return;
  const rounds = await askedRounds(chat);
  if (given.action === "list") return given.after === versionOf(rounds) ? nextChange(chat, rounds, gone) : undefined;

  const round = rounds.find(({ request }) => request?.id === given.request);
  const [shown] = round ? await requestOf(chat, round) : [];
  if (!round || !shown) throw notFound("request", given.request);
  if (given.action === "withdraw") return void (await withdraw(chat.site, round.id));
  // An edit is compared with this version of the request, so the decision must be about the same one.
  if (shown.fingerprint !== given.fingerprint) throw new HoldpointError("stale_fingerprint", "It has changed.");
  if (shown.state === "closed") throw new HoldpointError("already_decided", "It is closed.");
  checkEdits(shown, given.answers);
  await chat.inbox.decide(shown.id, { fingerprint: shown.fingerprint, answers: given.answers });
}

/**
 * The POST handler that `useApprovals` talks to. A chat is the thread that the page names, and its owner is the user.
 * The gate must hold the store.
 */
export function approvalsRoute(gate: Gate, options: ApprovalsRouteOptions): (request: Request) => Promise<Response> {
  checkOptions(
    "approvalsRoute",
    options,
    { user: is.function, editable: is.object, onApproved: is.function },
    { required: ["user"] },
  );
  const { user: signedIn, editable = {}, onApproved } = options;
  for (const [tool, names] of Object.entries(editable)) {
    if (!Array.isArray(names)) refuseOption(["approvalsRoute", "editable", tool], "must be a list of arguments' names");
  }

  async function answer(request: Request): Promise<ChatRequests> {
    const user = await signedIn(request);
    if (!user) throw new RouteError(401, "unauthenticated", "Sign in again.");
    const given = await readAction(request);
    const run = gate.run({ owner: user.name, thread: given.thread });
    const chat = { site: siteOf(run, {}), inbox: gate.inbox.as(user), editable };
    await act(chat, given, request.signal);
    let rounds = await askedRounds(chat);
    const isDue = (round: RoundView): boolean => isBackground(round) && !isAsking(round) && round.claimable.length > 0;
    if (onApproved && rounds.some(isDue)) {
      await onApproved(run);
      rounds = await askedRounds(chat);
    }
    const requests = await Promise.all(rounds.map((round) => requestOf(chat, round)));
    return { version: versionOf(rounds), requests: requests.flat() };
  }

  return (request) =>
    answer(request).then(
      (requests) => Response.json(requests),
      (error: unknown) => {
        const { status, code, message, details } = routeErrorFor(error);
        return Response.json({ error: { code, message, details } }, { status });
      },
    );
}
