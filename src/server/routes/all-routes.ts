import { object } from "../../schema/inbox-input.js";
import { openApiDocument } from "../openapi.js";
import { type Route, route } from "../route.js";
import { loadBuilt } from "../web-files.js";
import { AUDIT_ROUTES } from "./audit.js";
import { CALL_ROUTES } from "./calls.js";
import { CONTROL_ROUTES } from "./controls.js";
import { DESTINATION_ROUTES } from "./destinations.js";
import { EVENT_ROUTES } from "./events.js";
import { HEALTH_ROUTES } from "./health.js";
import { INSIGHT_ROUTES } from "./insights.js";
import { KEY_ROUTES } from "./keys.js";
import { QUEUE_ROUTES } from "./queue.js";
import { RECORD_ROUTES } from "./records.js";
import { REQUEST_ROUTES } from "./requests.js";
import { ROUND_ROUTES } from "./rounds.js";
import { SESSION_ROUTES } from "./session.js";
import { SSO_ROUTES } from "./sso.js";
import { USER_ROUTES } from "./users.js";

export const ROUTES: Route[] = [
  ...ROUND_ROUTES,
  ...CALL_ROUTES,
  ...SESSION_ROUTES,
  ...SSO_ROUTES,
  ...USER_ROUTES,
  ...KEY_ROUTES,
  ...REQUEST_ROUTES,
  ...QUEUE_ROUTES,
  ...RECORD_ROUTES,
  ...CONTROL_ROUTES,
  ...INSIGHT_ROUTES,
  ...EVENT_ROUTES,
  ...AUDIT_ROUTES,
  ...DESTINATION_ROUTES,
  ...HEALTH_ROUTES,
  route({
    method: "GET",
    path: "/v1/openapi.json",
    name: "describeApi",
    summary: "This description.",
    access: "anyone",
    reply: object,
    handle: async ({ site }) => ({ ...(await described()), servers: [{ url: site.prefix || "/" }] }),
  }),
];

let document: object | undefined;

async function described(): Promise<object> {
  document ??= openApiDocument(ROUTES, (await loadBuilt()).version);
  return document;
}
