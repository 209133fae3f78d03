import { z } from "zod";
import { destinationHealth } from "../../delivery/health.js";
import { route } from "../route.js";

const destination = z.object({
  name: z.string(),
  disabled: z.boolean(),
  disconnected: z.string().optional(),
  served: z.boolean(),
  lastServedAt: z.string(),
  waiting: z.number(),
  retrying: z.number(),
  oldestMs: z.number(),
  failures: z.number(),
  lastFailure: z.object({ at: z.string(), cause: z.string() }).optional(),
  abandoned: z.number(),
  lastAbandonedAt: z.string().optional(),
});

export const DESTINATION_ROUTES = [
  route({
    method: "GET",
    path: "/v1/destinations",
    name: "listDestinations",
    summary: "The backlog and failures of each destination of notices. For an admin or a metrics key.",
    access: "admin or monitor",
    reply: z.object({ destinations: z.array(destination) }),
    handle: async ({ ledger }) => ({ destinations: await destinationHealth(ledger.store) }),
  }),
];
