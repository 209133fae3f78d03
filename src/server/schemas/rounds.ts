// A round as its agent is sent it.

import { z } from "zod";
import type { RoundView } from "../../core/ledger.js";
import { CALL_STATUSES } from "../../core/states.js";
import { extend } from "../../runtime/extend.js";
import { object } from "../../schema/inbox-input.js";
import { HAS_HEADER, withoutHeld } from "../../schema/slim-replies.js";
import { resultsOf } from "../../wording/results.js";
import { approvalRequest, ending, json, pause, text } from "./people.js";

const status = z.enum(CALL_STATUSES);

const outcome = z.object({
  status,
  output: json.optional(),
  truncated: z.boolean().optional(),
  message: text.describe("What to tell the model."),
});

const call = z.object({
  id: text,
  callId: text,
  aliases: z.array(text).optional().describe("The provider's ids for it in repeats of its turn."),
  tool: z.looseObject({ name: text }),
  args: object.describe("Run these, as the granted claim gives them: an approver may have edited them."),
  parsed: z.boolean(),
  raw: json.optional(),
  status,
  fingerprint: text,
  edit: z.object({ by: text, automatic: z.boolean(), originalArgs: object }).optional(),
  attempts: z.int(),
  verifyDue: z.boolean().optional(),
  ending: ending.optional(),
  resolution: ending.optional(),
});

export const round = z
  .object({
    id: text,
    version: z.int(),
    status: z.enum(["pending", "done", "aborted"]),
    key: text.optional(),
    turn: object.optional(),
    run: z.looseObject({ owner: text, thread: text, cwd: text }),
    stopped: z.boolean().describe("A tool that is still running should stop."),
    paused: pause.optional().describe("Keeps its calls from starting. Go on waiting."),
    leased: z.boolean().describe("Its waiter must keep renewing."),
    delivered: z.boolean(),
    request: approvalRequest.optional(),
    calls: z.array(call),
    claimable: z.array(text).describe("The ids of the calls that may be claimed now."),
    claimed: text.optional().describe("Only in the reply that grants a claim: the id of the call that may start."),
    resultAgeMs: z.number().optional().describe("With `rejoin`: the results that were taken over are this old."),
    results: z
      .array(
        outcome.extend({
          id: text,
          callId: text,
          tool: text,
          args: json,
          edited: z.boolean(),
          resolution: outcome.optional(),
        }),
      )
      .describe("Empty while pending; else one for each call, in order."),
    state: json.optional(),
    traceparent: text.optional(),
  })
  .meta({ id: "Round" });

/** The tags of the values that the client holds, if it has asked for slim replies. */
export function heldBy({ headers }: Request): Set<string> | undefined {
  const tags = headers.get(HAS_HEADER);
  return tags === null ? undefined : new Set(tags.split(","));
}

function slimReply(view: RoundView, held: Set<string>): Record<string, unknown> {
  const slim = withoutHeld(view, held);
  // The arguments that run always come from the store, with the claim.
  const claimed = view.calls.findIndex(({ id }) => id === view.claimed);
  if (claimed >= 0) Object.assign((slim.calls as object[])[claimed] as object, { args: view.calls[claimed]?.args });
  return slim;
}

/** With the results worded for the model, unless the client has asked for a slim reply and words them itself. */
export function roundReply(view: RoundView, request: Request): object {
  const state = view.state === undefined ? undefined : JSON.parse(view.state);
  const held = heldBy(request);
  if (held) return Object.assign(slimReply(view, held), { state });
  return extend(view, { results: resultsOf(view), state });
}
