import { useEffect, useRef, useState } from "react";
import type { ChatAction, ChatRequest, ChatRequests } from "../card/chat.js";
import type { Answer } from "../core/inbox.js";
import { hasResult } from "../core/states.js";
import { type ChatHandle, decidedPause, requestAt, withOutcome } from "./paused-turn.js";

export interface ApprovalsOptions {
  /** Where `approvalsRoute` is mounted. Default: `/api/approvals`. */
  api?: string;
  /** For an app that signs its requests with something other than a cookie. */
  fetch?: (api: string, init: RequestInit) => Promise<Response>;
}

/** A request, and what its user can do with it. A refusal is an error with `code` and a `message` fit to show. */
export interface ChatApproval extends ChatRequest {
  /** One answer for each call whose `you.may` is `decide` or `deny`. `remember` allows that exact call in this chat. */
  decide(answers: (Omit<Answer, "remember"> & { remember?: boolean })[]): Promise<void>;
  /** Calls off whatever in its turn has not started. */
  withdraw(): Promise<void>;
}

export interface Approvals {
  /** The chat's recent requests, oldest first, whether or not this page has their messages. */
  all: ChatApproval[];
  /** The request whose first call is this part of a message. */
  forPart(part: object): ChatApproval | undefined;
  /** Why the list may be out of date. It is tried again by itself. */
  error?: Error;
}

/** The pause between polls. A hidden page holds no connection, since a browser has few for all its tabs. */
const POLL_DELAY_MS = { waiting: 250, failed: 3000, hidden: 15_000 };
const MAX_RESUMES = 5;

declare const document: EventTarget & { hidden: boolean };

async function post(options: ApprovalsOptions, thread: string, action: ChatAction, signal?: AbortSignal) {
  const { api = "/api/approvals", fetch: send = fetch } = options;
  const [headers, body] = [{ "content-type": "application/json" }, JSON.stringify({ thread, ...action })];
  const response = await send(api, { method: "POST", headers, body, signal }).catch(() => undefined);
  const reply = (await response?.json().catch(() => undefined)) as (ChatRequests & { error?: object }) | undefined;
  if (response?.ok && reply?.requests) return reply;
  const cause = response ? `The server answered with status ${response.status}.` : "The server cannot be reached.";
  throw Object.assign(new Error(cause), { code: "unavailable" }, reply?.error);
}

const isUnfinished = ({ calls }: ChatRequest): boolean => calls.some(({ status }) => !hasResult(status));

/** Sends the paused turn again once it is decided, here or anywhere. Two tabs may both do so: its calls run once. */
function useResume(chat: ChatHandle, requests: ChatRequest[]): void {
  const tries = useRef(new Map<string, number>());
  const latest = useRef({ chat, requests });
  latest.current = { chat, requests };
  const isIdle = chat.status === "ready" || chat.status === "error";
  const decided = isIdle ? decidedPause(chat, requests) : undefined;
  const key = decided && decided.id + decided.fingerprint;
  useEffect(() => {
    const tried = (key && tries.current.get(key)) || 0;
    if (!key || tried >= MAX_RESUMES) return undefined;
    const resume = (): void => {
      const { chat, requests } = latest.current;
      const request = decidedPause(chat, requests);
      if (!request) return;
      tries.current.set(key, tried + 1);
      chat.setMessages(withOutcome(chat, request) as never);
      // `useChat` reports a failure in its own `error`.
      chat.sendMessage().catch(() => {});
    };
    const timer = setTimeout(resume, tried && 1000 * 2 ** tried);
    return () => clearTimeout(timer);
  }, [key]);
}

/** The requests of a `useChat` chat, kept up to date. A paused turn goes on by itself once it is decided. */
export function useApprovals(chat: ChatHandle, options: ApprovalsOptions = {}): Approvals {
  const { id: thread, status } = chat;
  const [listed, setListed] = useState<{ thread: string; requests: ChatRequest[]; error?: Error }>();
  const [actions, setActions] = useState(0);
  const settings = useRef(options);
  settings.current = options;

  // It starts afresh after each turn and each answer, since either may have changed the list.
  useEffect(() => {
    let stop = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const end = (): void => {
      stop.abort();
      clearTimeout(timer);
    };
    const poll = async (after?: string): Promise<void> => {
      end();
      stop = new AbortController();
      const { signal } = stop;
      try {
        const action = { action: "list", after: document.hidden ? undefined : after } as const;
        const { version, requests } = await post(settings.current, thread, action, signal);
        if (signal.aborted) return;
        setListed({ thread, requests });
        const delayMs = document.hidden ? POLL_DELAY_MS.hidden : POLL_DELAY_MS.waiting;
        if (requests.some(isUnfinished)) timer = setTimeout(poll, delayMs, version);
      } catch (error) {
        if (signal.aborted) return;
        setListed((old) => ({ thread, requests: old?.thread === thread ? old.requests : [], error: error as Error }));
        timer = setTimeout(poll, POLL_DELAY_MS.failed);
      }
    };
    const pollNow = (): void => void poll();
    pollNow();
    document.addEventListener("visibilitychange", pollNow);
    return () => {
      end();
      document.removeEventListener("visibilitychange", pollNow);
    };
  }, [thread, status, actions]);

  const { requests = [], error } = listed?.thread === thread ? listed : {};
  useResume(chat, requests);

  async function send(action: ChatAction): Promise<void> {
    try {
      const { requests } = await post(settings.current, thread, action);
      setListed({ thread, requests });
    } finally {
      setActions((count) => count + 1);
    }
  }
  const all = requests.map(
    (request): ChatApproval => ({
      ...request,
      decide: (answers) => send({ action: "decide", request: request.id, fingerprint: request.fingerprint, answers }),
      withdraw: () => send({ action: "withdraw", request: request.id }),
    }),
  );
  return { all, forPart: (part) => requestAt(all, part), error };
}
