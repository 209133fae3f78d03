// Spans for judging, waiting and running. They are siblings, so that a person's time is not counted as the tool's.
// The `gen_ai.*` names are not stable yet, so they are written out, and only here.
import type { Attributes, Span } from "@opentelemetry/api";
import { HoldpointError } from "../core/errors.js";
import type { CallView, RoundView, RunContext } from "../core/ledger.js";
import { maskSecrets } from "../core/secrets.js";
import { openTelemetry, SCOPE } from "../runtime/telemetry.js";
import type { Finish } from "./results.js";

/** `SpanStatusCode.ERROR`, which cannot be imported without loading the API. */
const ERROR = 2;

/** Only the kind of an error is recorded, since its text may quote an argument. */
function fail(span: Span, kind: string): void {
  span.setAttribute("error.type", kind).setStatus({ code: ERROR });
}

/** Without an SDK it only calls `work`, with no span. */
function inSpan<Result>(
  name: string,
  attributes: () => Attributes,
  work: (span?: Span) => Promise<Result>,
): Promise<Result> {
  const traced = async (span: Span): Promise<Result> => {
    try {
      return await work(span);
    } catch (error) {
      fail(span, error instanceof HoldpointError ? error.code : "internal_error");
      throw error;
    } finally {
      span.end();
    }
  };
  const loading = openTelemetry("trace");
  if (!loading) return work();
  return loading.then(({ trace }) =>
    trace.getTracer(SCOPE).startActiveSpan(name, { attributes: attributes() }, traced),
  );
}

/** Names the round, and links to the trace in which it was first submitted, if that is another. */
function tieToRound(span: Span, { id, run, traceparent }: RoundView): void {
  span.setAttributes({ "holdpoint.round.id": id, "gen_ai.conversation.id": run.thread });
  const [, traceId, spanId = "", flags = ""] = traceparent?.split("-") ?? [];
  if (!traceId || traceId === span.spanContext().traceId) return;
  // An SDK from before 2024 has no `addLink`.
  span.addLink?.({ context: { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true } });
}

function describeRound(span: Span | undefined, view: RoundView): RoundView {
  if (!span) return view;
  tieToRound(span, view);
  span.setAttributes({
    "holdpoint.call.tools": view.calls.map(({ tool }) => tool.name),
    "holdpoint.call.statuses": view.calls.map(({ status }) => status),
    "holdpoint.request.id": view.request?.id,
    "holdpoint.request.status": view.request?.status,
  });
  return view;
}

/** `submit` is given the span's W3C `traceparent`, for the round to keep. */
export function traceJudging<Handle extends { view: RoundView }>(
  run: RunContext,
  submit: (traceparent?: string) => Promise<Handle>,
): Promise<Handle> {
  const attributes = (): Attributes => ({ "gen_ai.agent.name": run.lineage.findLast(({ agent }) => agent)?.agent });
  return inSpan("holdpoint.judge", attributes, async (span) => {
    const context = span?.isRecording() ? span.spanContext() : undefined;
    const handle = await submit(context && `00-${context.traceId}-${context.spanId}-0${context.traceFlags & 1}`);
    describeRound(span, handle.view);
    return handle;
  });
}

export function traceWaiting(wait: () => Promise<RoundView>): Promise<RoundView> {
  return inSpan(
    "holdpoint.wait",
    () => ({}),
    async (span) => describeRound(span, await wait()),
  );
}

/** The span is active while the tool runs, so the tool's own spans are its children. */
export function traceRunning<Ran extends { finish: Finish }>(
  { round, call, withArguments }: { round: RoundView; call: CallView; withArguments: boolean | undefined },
  run: () => Promise<Ran>,
): Promise<Ran> {
  const { tool } = call;
  const attributes = (): Attributes => ({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": tool.name,
    "gen_ai.tool.call.id": call.callId || undefined,
    "gen_ai.tool.call.arguments": withArguments ? JSON.stringify(maskSecrets(call.args, tool.secrets)) : undefined,
    "holdpoint.call.id": call.id,
    "holdpoint.call.attempt": call.attempts,
    "holdpoint.call.edited": call.edit !== undefined,
  });
  return inSpan(`execute_tool ${tool.name}`, attributes, async (span) => {
    if (span) tieToRound(span, round);
    const ran = await run();
    if (span && ran.finish.cause !== "returned") fail(span, ran.finish.cause);
    return ran;
  });
}
