import { z } from "zod";
import { listAccessChanges } from "../../accounts/changes.js";
import { createKey, listKeys, revokeKey } from "../../accounts/keys.js";
import { name } from "../../schema/inbox-input.js";
import { authorOf } from "../credentials.js";
import { whole } from "../input.js";
import { route } from "../route.js";
import { accessChange, key } from "../schemas/access.js";
import { text } from "../schemas/people.js";

export const KEY_ROUTES = [
  route({
    method: "GET",
    path: "/v1/keys",
    name: "listKeys",
    summary: "The agents' keys, by name.",
    access: "admin",
    reply: z.object({ keys: z.array(key) }),
    handle: async ({ ledger }) => ({ keys: await listKeys(ledger.store) }),
  }),
  route({
    method: "POST",
    path: "/v1/keys",
    name: "createKey",
    summary: "Make a key. This reply is the only place where it can be read.",
    access: "admin",
    body: z.discriminatedUnion("scope", [
      z.strictObject({ name, scope: z.literal("owner"), owner: name }),
      z.strictObject({ name, scope: z.enum(["any-owner", "metrics"]) }),
    ]),
    reply: key.and(z.object({ key: text })),
    handle: ({ ledger, caller, body: { name, ...scope } }) => createKey(ledger.store, name, scope, authorOf(caller)),
  }),
  route({
    method: "DELETE",
    path: "/v1/keys/{id}",
    name: "revokeKey",
    summary: "Revoke the key of this name, at once.",
    access: "admin",
    reply: key,
    handle: ({ ledger, caller, id }) => revokeKey(ledger.store, id, authorOf(caller)),
  }),
  route({
    method: "GET",
    path: "/v1/access-changes",
    name: "listAccessChanges",
    summary: "Who changed which account or key, newest first.",
    access: "admin",
    query: z.strictObject({ last: whole(1, 100_000).default(200) }),
    reply: z.object({ changes: z.array(accessChange) }),
    handle: async ({ ledger, query }) => ({ changes: await listAccessChanges(ledger.store, query.last) }),
  }),
];
