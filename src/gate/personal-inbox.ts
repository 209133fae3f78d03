import { HoldpointError } from "../core/errors.js";
import type { Inbox, PersonalInbox, SignedInPerson } from "../core/inbox.js";
import { isJsonObject } from "../core/json.js";
import { checkOptions, is, listOf } from "../schema/options.js";
import type { GateDependencies } from "./dependencies.js";

const CHECKS = { name: is.name, groups: listOf(is.name), admin: is.boolean };

/** What `gate.inbox.as` gives. As on a server, a `by` that is passed counts for nothing. */
export function personalInbox({ inboxOf }: Pick<GateDependencies, "inboxOf">, person: SignedInPerson): PersonalInbox {
  if (!inboxOf) {
    const advice = "Let them decide in the server's inbox, or give this gate the store in place of server.";
    throw new HoldpointError(
      "forbidden",
      `A gate that uses a server holds a key, which cannot act as a person. ${advice}`,
    );
  }
  checkOptions("The signed-in person", person, CHECKS, { required: ["name"] });
  const { name } = person;
  const inbox: Inbox = inboxOf({ name, groups: [...(person.groups ?? [])], admin: person.admin ?? false });
  // Anything but an object is passed on, for the inbox to refuse.
  const signed = <Given>(given: Given): Given & { by: string } =>
    (isJsonObject(given) ? { ...given, by: name } : given) as Given & { by: string };
  const { list, tryEdit, unknown, grants, events } = inbox;
  return {
    list,
    tryEdit,
    unknown,
    grants,
    events,
    get: (id) => inbox.get(id),
    decide: (id, decision) => inbox.decide(id, signed(decision)),
    approve: (id, approval = {}) => inbox.approve(id, signed(approval)),
    deny: (id, refusal = {}) => inbox.deny(id, signed(refusal)),
    abort: (id, refusal = {}) => inbox.abort(id, signed(refusal)),
    resolve: (call, resolution) => inbox.resolve(call, signed(resolution)),
    revoke: (target) => inbox.revoke(target, { by: name }),
  };
}
