import { useEffect, useRef, useState } from "preact/hooks";
import { type Edit, editOf, failedTrial, type Trial } from "../../src/card/edit-check.js";
import type { Typed } from "../../src/card/fields.js";
import type { JsonObject } from "../../src/core/json.js";
import type { ApprovalRequest, CallCard } from "../../src/core/request.js";
import { toProblem } from "../api/http.js";
import { api } from "../api/routes.js";

const TYPING_PAUSE_MS = 200;
const RETRY_MS = 2000;

function tryEdit(request: string, call: string, args: JsonObject): Promise<Trial> {
  return api.tryEdit(request, call, args).then(
    (card) => ({ args, card }),
    (error) => failedTrial(args, toProblem(error)),
  );
}

/** Has the server try each edit as it is typed, for as long as the request can be answered. */
export function useEdits(
  { id, fingerprint, calls }: ApprovalRequest,
  typedFor: (call: string) => Typed | undefined,
  answerable: boolean,
): Map<string, Edit> {
  // Both are by fingerprint and call, so that nothing that was learnt of an earlier card is used for this one.
  const [trials, setTrials] = useState<Record<string, Trial>>({});
  const lastDrawn = useRef(new Map<string, CallCard>());

  const edits = new Map<string, Edit>();
  const untried: [call: string, args: JsonObject][] = [];
  for (const call of calls) {
    const key = fingerprint + call.id;
    const edit = editOf(call, typedFor(call.id), trials[key], lastDrawn.current.get(key));
    lastDrawn.current.set(key, edit.card);
    edits.set(call.id, edit);
    if (answerable && edit.args && (edit.state === "checking" || edit.state === "unchecked"))
      untried.push([call.id, edit.args]);
  }

  useEffect(() => {
    if (untried.length === 0) return undefined;
    let current = true;
    const tryAll = async (): Promise<void> => {
      const done = await Promise.all(
        untried.map(async (each) => [fingerprint + each[0], await tryEdit(id, ...each)] as const),
      );
      if (!current) return;
      setTrials((before) => ({ ...before, ...Object.fromEntries(done) }));
      if (done.some(([, trial]) => "failure" in trial)) timer = setTimeout(tryAll, RETRY_MS);
    };
    let timer = setTimeout(tryAll, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [fingerprint, JSON.stringify(untried)]);
  return edits;
}
