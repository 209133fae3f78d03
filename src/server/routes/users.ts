import { z } from "zod";
import { addAccount, changeAccount, listAccounts, makeLink, removeAccount } from "../../accounts/accounts.js";
import type { Author } from "../../accounts/changes.js";
import { admitNewcomer, dismissNewcomer, listNewcomers } from "../../accounts/newcomers.js";
import { mayNameGroup } from "../../accounts/rights.js";
import { rightsOf } from "../../core/access.js";
import { HoldpointError } from "../../core/errors.js";
import { name } from "../../schema/inbox-input.js";
import { authorOf } from "../credentials.js";
import { type RouteContext, route } from "../route.js";
import { account, newcomer, signInLink } from "../schemas/access.js";
import { shortfalls, text } from "../schemas/people.js";

const rights = z
  .strictObject({ admin: z.boolean(), groups: z.array(name).max(1000), slack: name.nullable() })
  .partial();
const change = rights.extend({ disabled: z.boolean().optional(), sso: z.null().optional() });

/** Gives the author of a change. Throws where a host app manages people. */
function requireOwnAccounts(context: RouteContext<"admin", unknown, unknown>): Author {
  if (context.authenticate)
    throw new HoldpointError("forbidden", "People are managed in the app that this inbox is part of.");
  return authorOf(context.caller);
}

export const USER_ROUTES = [
  route({
    method: "GET",
    path: "/v1/users",
    name: "listUsers",
    summary: "The accounts, and the newcomers from single sign-on who wait for one.",
    access: "admin",
    reply: z.object({
      users: z.array(account),
      newcomers: z.array(newcomer),
      groups: z.array(text).describe("Those that people are in, or that rules name."),
    }),
    async handle(context) {
      requireOwnAccounts(context);
      const { store, policy } = context.ledger;
      const users = await listAccounts(store);
      const named = (await policy()).rules.all.flatMap(({ requirement }) => requirement?.approvers ?? []);
      const groups = new Set([
        ...users.flatMap((user) => rightsOf(user).groups),
        ...named.filter((each) => mayNameGroup(each, users)),
      ]);
      return { users, newcomers: await listNewcomers(store), groups: [...groups].sort() };
    },
  }),
  route({
    method: "POST",
    path: "/v1/users",
    name: "addUser",
    summary: "Add an account.",
    access: "admin",
    body: rights.extend({ name }),
    reply: account,
    handle: (context) => addAccount(context.ledger.store, context.body.name, context.body, requireOwnAccounts(context)),
  }),
  route({
    method: "POST",
    path: "/v1/users/{id}",
    name: "changeUser",
    summary: "Change the fields that are given, of the account of this name. Null takes one away.",
    access: "admin",
    body: change,
    reply: account,
    handle: (context) => changeAccount(context.ledger.store, context.id, context.body, requireOwnAccounts(context)),
  }),
  route({
    method: "POST",
    path: "/v1/users/{id}/try-change",
    name: "tryUserChange",
    summary: "The require rules that this change, or removing the account, would leave with too few approvers.",
    access: "admin",
    body: change.extend({ removed: z.boolean().optional() }),
    reply: shortfalls,
    async handle(context) {
      requireOwnAccounts(context);
      return {
        shortfalls: await context.ledger.shortfallsAfter(context.id, context.body),
      };
    },
  }),
  route({
    method: "DELETE",
    path: "/v1/users/{id}",
    name: "removeUser",
    summary: "Remove an account, which ends its sign-ins.",
    access: "admin",
    reply: account,
    handle: (context) => removeAccount(context.ledger.store, context.id, requireOwnAccounts(context)),
  }),
  route({
    method: "POST",
    path: "/v1/users/{id}/link",
    name: "makeUserLink",
    summary: "Make a link that signs this person in once, within a day.",
    access: "admin",
    reply: signInLink,
    handle: async (context) => ({
      token: await makeLink(context.ledger.store, context.id, requireOwnAccounts(context)),
    }),
  }),
  route({
    method: "POST",
    path: "/v1/newcomers/{id}/admit",
    name: "admitNewcomer",
    summary: "Give a newcomer the account that is theirs already, or a new one.",
    access: "admin",
    body: z.union(
      [z.strictObject({ account: name }), z.strictObject({ name })],
      "give their account, or the name of a new one",
    ),
    reply: account,
    handle: (context) => admitNewcomer(context.ledger.store, context.id, context.body, requireOwnAccounts(context)),
  }),
  route({
    method: "DELETE",
    path: "/v1/newcomers/{id}",
    name: "dismissNewcomer",
    summary: "Take a newcomer off the list, until they sign in again.",
    access: "admin",
    handle: (context) => dismissNewcomer(context.ledger.store, context.id, requireOwnAccounts(context)),
  }),
];
