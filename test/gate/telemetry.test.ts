import { context, metrics, propagation, SpanStatusCode, trace } from "@opentelemetry/api";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { expect, onTestFinished, test } from "vitest";
import { createGate, defineTool } from "../../src/index.js";
import { openTelemetry } from "../../src/runtime/telemetry.js";
import { newSite, refund as overHttp, scratchStore } from "../server/site.js";

function startSdk() {
  const [exporter, reader] = [new InMemorySpanExporter(), new MetricReader()];
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  onTestFinished(() => {
    for (const api of [trace, context, propagation, metrics]) api.disable();
  });
  return { spans: () => exporter.getFinishedSpans(), reader };
}

const inSpan = (name, work) => trace.getTracer("app").startActiveSpan(name, (span) => work().finally(() => span.end()));
const pay = defineTool({
  name: "pay",
  secrets: ["token"],
  run: ({ iban }) => inSpan("bank", async () => (iban === "DE00" ? Promise.reject(new Error(`No ${iban}`)) : iban)),
});
const call = (iban) => [{ id: "c1", tool: "pay", args: { iban, token: "hunter2" } }];

async function open(options) {
  const gate = await createGate({ policy: { ask: ["pay"] }, tools: [pay], ...options });
  onTestFinished(() => gate.close());
  return gate;
}

test("judging, waiting and running are siblings that hold no argument, and verdicts and decisions are measured", async () => {
  expect(openTelemetry("trace")).toBeUndefined();
  const gate = await open({ store: ":memory:" });
  const { spans, reader } = startSdk();
  const turn = inSpan("turn", () => gate.run().execute(call("DE00")));
  await expect.poll(() => spans().length).toBe(1);
  await gate.inbox.approve((await gate.inbox.list())[0].id, { by: "ana" });
  await turn;

  const nameOf = (id) => spans().find((span) => span.spanContext().spanId === id)?.name;
  // In the order in which they ended.
  expect(spans().map((span) => [span.name, nameOf(span.parentSpanContext?.spanId), span.links.length])).toEqual([
    ["holdpoint.judge", "turn", 0],
    ["holdpoint.wait", "turn", 0],
    ["bank", "execute_tool pay", 0],
    ["execute_tool pay", "turn", 0],
    ["turn", undefined, 0],
  ]);
  expect(spans()[3]).toMatchObject({
    status: { code: SpanStatusCode.ERROR },
    attributes: { "gen_ai.tool.name": "pay", "gen_ai.tool.call.id": "c1", "error.type": "threw" },
  });
  expect(JSON.stringify(spans().map(({ attributes, events, status }) => [attributes, events, status]))).not.toMatch(
    /DE00|hunter2/,
  );

  const [{ metrics: measured }] = (await reader.collect()).resourceMetrics.scopeMetrics;
  expect(Object.fromEntries(measured.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints]))).toMatchObject(
    {
      "holdpoint.verdicts": [{ attributes: { level: "ask", rule: "ask: pay" }, value: 1 }],
      "holdpoint.decision.duration": [{ attributes: { outcome: "approved" }, value: { count: 1 } }],
    },
  );
});

test.each(["a store", "a server"])(
  "on %s, a call that another gate resumes links to its first trace",
  async (where) => {
    const store = scratchStore();
    const site = where === "a server" && (await newSite({ store }));
    const place = site ? { server: { url: site.url, key: site.agent.token } } : { store };
    const { spans } = startSdk();
    const { id, request } = await (await open(place)).run().execute(call("DE89"), { waitMs: 0 });
    await (await open({ store })).inbox.approve(request.id, { by: "ana" });
    await (await open({ ...place, traceArguments: true })).resume(id);

    const [judged, ran] = ["holdpoint.judge", "execute_tool pay"].map((name) =>
      spans().find((span) => span.name === name),
    );
    const { traceId, spanId } = judged.spanContext();
    expect(ran.spanContext().traceId).not.toBe(traceId);
    expect(ran.links).toMatchObject([{ context: { traceId, spanId } }]);
    expect(ran.attributes["gen_ai.tool.call.arguments"]).toMatch(/^(?!.*hunter2).*DE89/);
  },
);

test("a server shows verdicts by rule and the time to decide to a metrics key alone", async () => {
  const site = await newSite({ policy: { ask: ["refund"] } });
  await site.ana.post(`/v1/requests/${(await site.agent.post("/v1/rounds", overHttp)).request.id}/deny`);
  const shown = await (await site.keyed("monitor", { scope: "metrics" })).get("/metrics");
  expect(shown).toContain('holdpoint_verdicts_total{level="ask",rule="ask: refund"} 1\n');
  expect(shown).toContain('holdpoint_decision_seconds_count{outcome="denied"} 1\n');
  expect(await site.agent.get("/metrics")).not.toContain("holdpoint_verdicts_total");
});
