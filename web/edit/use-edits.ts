import { useEffect, useRef, useState } from "preact/hooks";
import { type JsonObject, sameJson } from "../../src/core/json.js";
import type { ApprovalRequest, CallCard } from "../../src/core/request.js";
import { toProblem } from "../api/http.js";
import { api } from "../api/routes.js";
import { applyTyped, type Issue, type Typed } from "./fields.js";

const TYPING_PAUSE_MS = 200;
const RETRY_MS = 2000;

export interface Edit {
  state: "unchanged" | "checking" | "refused" | "accepted";
  /** The call as it is drawn. Once the edit is accepted, this is the server's account of `args`. */
  card: CallCard;
  args?: JsonObject;
  issues: Issue[];
}

interface Check {
  /** The card and the arguments that were checked. */
  subject: string;
  card?: CallCard;
  issues: Issue[];
  unreachable?: boolean;
}

async function check(request: string, call: string, args: JsonObject, subject: string): Promise<Check> {
  try {
    return { subject, card: await api.tryEdit(request, call, args), issues: [] };
  } catch (error) {
    const { code, message, details } = toProblem(error);
    const issues = Array.isArray(details.issues) ? (details.issues as Issue[]) : [{ path: [], message }];
    return { subject, issues, unreachable: code === "unreachable" || code === "store_unavailable" };
  }
}

/** Has the server try each edit as it is typed. Only an accepted one, drawn as the server read it, can be approved. */
export function useEdits(request: ApprovalRequest, typedFor: (call: string) => Typed | undefined): Map<string, Edit> {
  const [checks, setChecks] = useState<Record<string, Check>>({});
  const [retries, setRetries] = useState(0);
  const lastDrawn = useRef(new Map<string, CallCard>());
  const wanted: [call: string, args: JsonObject, subject: string][] = [];

  const editOf = (call: CallCard): Edit => {
    const typed = typedFor(call.id);
    const { args, issues } = typed ? applyTyped(call, typed) : { args: call.args, issues: [] };
    const card = lastDrawn.current.get(request.fingerprint + call.id) ?? call;
    if (issues.length > 0) return { state: "refused", card, issues };
    if (args === call.args || sameJson(args, call.args)) return { state: "unchanged", card: call, issues };
    const subject = JSON.stringify([request.fingerprint, args]);
    const known = checks[call.id];
    if (known?.subject !== subject || known.unreachable) wanted.push([call.id, args, subject]);
    if (known?.subject !== subject) return { state: "checking", card, issues: known?.issues ?? [] };
    if (known.card) return { state: "accepted", card: known.card, args, issues };
    return { state: "refused", card, issues: known.issues };
  };
  const edits = new Map(request.calls.map((call) => [call.id, editOf(call)]));
  for (const [id, { card }] of edits) lastDrawn.current.set(request.fingerprint + id, card);

  useEffect(() => {
    if (wanted.length === 0) return undefined;
    let current = true;
    let timer = setTimeout(async () => {
      const done = await Promise.all(wanted.map(async (each) => [each[0], await check(request.id, ...each)] as const));
      if (!current) return;
      setChecks((before) => ({ ...before, ...Object.fromEntries(done) }));
      if (done.some(([, result]) => result.unreachable)) timer = setTimeout(() => setRetries(retries + 1), RETRY_MS);
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [wanted.map(([call, , subject]) => call + subject).join(), retries]);
  return edits;
}
