import { z } from "zod";
import { HoldpointError } from "../../core/errors.js";
import { METRICS_TYPE } from "../metrics.js";
import { route } from "../route.js";

const reply = z.object({ status: z.literal("ok") });

export const HEALTH_ROUTES = [
  route({
    method: "GET",
    path: "/healthz",
    name: "checkHealth",
    summary: "The process is alive.",
    access: "anyone",
    reply,
    handle: () => ({ status: "ok" }),
  }),
  route({
    method: "GET",
    path: "/readyz",
    name: "checkReadiness",
    summary: "The store answers, and the server is not stopping.",
    access: "anyone",
    reply,
    async handle({ ledger, stopping }) {
      if (stopping.aborted) throw new HoldpointError("closed", "The server is stopping.");
      await ledger.latestCursor();
      return { status: "ok" };
    },
  }),
  route({
    method: "GET",
    path: "/metrics",
    name: "readMetrics",
    summary: "Prometheus metrics: all of them for a metrics key, else the backlog that the caller sees.",
    access: "any credential",
    reply: "text/plain",
    handle: async ({ http, ledger, caller, metrics }) =>
      http.body(await metrics.render(ledger, caller), 200, { "content-type": METRICS_TYPE }),
  }),
];
