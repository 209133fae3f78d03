import { z } from "zod";
import { HoldpointError } from "../../core/errors.js";
import type { DestinationHealth } from "../../core/notice.js";
import { destinationHealth } from "../../ledger/delivery/health.js";
import { route } from "../route.js";

const destination = z.object({
  name: z.string(),
  disabled: z.boolean(),
  served: z.boolean(),
  lastServedAt: z.string(),
  waiting: z.number(),
  retrying: z.number(),
  oldestMs: z.number(),
  failures: z.number(),
  lastFailure: z.object({ at: z.string(), cause: z.string() }).optional(),
  abandoned: z.number(),
  lastAbandonedAt: z.string().optional(),
}) satisfies z.ZodType<DestinationHealth>;

export const DESTINATION_ROUTES = [
  route({
    method: "GET",
    path: "/v1/destinations",
    name: "listDestinations",
    summary: "How the delivery of notices stands. For an admin or a metrics key.",
    access: "any credential",
    reply: z.object({ destinations: z.array(destination) }),
    async handle({ ledger, caller }) {
      if (caller.kind === "agent" || (caller.kind === "person" && !caller.admin)) {
        throw new HoldpointError("forbidden", "Only an admin or a metrics key sees how delivery stands.");
      }
      return { destinations: await destinationHealth(ledger.store) };
    },
  }),
];
