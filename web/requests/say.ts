import type { Requirement } from "../../src/core/policy.js";
import type { CallCard } from "../../src/core/request.js";
import type { Session } from "../api/routes.js";

/** What a person can do about a call. The server enforces it; this only keeps the page from offering more. */
export function sayOf(person: Session, { requirements }: CallCard, owner: string): "decide" | "deny" | "none" {
  const isNamed = ({ approvers }: Requirement): boolean =>
    !approvers || approvers.some((name) => name === person.name || person.groups.includes(name));
  const routed = requirements.filter((each) => each.approvers);
  if (!(routed.length > 0 ? routed.some(isNamed) : person.admin || person.name === owner)) return "none";
  const counts = (each: Requirement): boolean => isNamed(each) && !(each.notOwner && person.name === owner);
  return requirements.length === 0 || requirements.some(counts) ? "decide" : "deny";
}
