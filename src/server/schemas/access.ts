// What admins are sent, for the API's description. Each is checked against the library's own type.

import { z } from "zod";
import { ACCESS_ACTIONS, type AccessChange, type Account, type Key, type Newcomer } from "../../core/access.js";
import { object } from "../../schema/inbox-input.js";
import { text } from "./people.js";

const time = z.iso.datetime();
const rights = { admin: z.boolean(), groups: z.array(text) };
const identity = z.object({ id: text, issuer: text, label: text, ...rights });

export const account = z
  .object({
    name: text,
    ...rights,
    disabled: z.boolean(),
    slack: text.optional(),
    sso: identity.optional().describe("Who they are at the provider. Its rights count as well as the account's own."),
    hasPassword: z.boolean(),
    createdAt: time,
  })
  .meta({ id: "Account" }) satisfies z.ZodType<Account>;

export const newcomer = identity
  .extend({ verified: z.boolean().describe("The provider stands behind the label."), seenAt: time })
  .meta({ id: "Newcomer" }) satisfies z.ZodType<Newcomer>;

const made = { name: text, createdAt: time };

export const key = z
  .union([
    z.object({ ...made, scope: z.literal("owner"), owner: text }),
    z.object({ ...made, scope: z.enum(["any-owner", "metrics"]) }),
  ])
  .meta({ id: "Key" }) satisfies z.ZodType<Key>;

export const accessChange = z
  .object({
    at: time,
    by: text,
    action: z.enum(ACCESS_ACTIONS),
    name: text,
    from: object.optional(),
    to: object.optional(),
  })
  .meta({ id: "AccessChange" }) satisfies z.ZodType<AccessChange>;

export const signInLink = z.object({ token: text.describe("The link is the inbox's address, then #token= and this.") });
