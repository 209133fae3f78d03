import type { TriedChange } from "../../core/access.js";
import { notFound } from "../../core/errors.js";
import type { Requirement } from "../../core/policy.js";
import type { Shortfall } from "../../core/request.js";
import type { Policy } from "../../policy/policy.js";
import { accountsWithVersion } from "../../store/accounts.js";
import { roundsUnderRequirements } from "../../store/rounds.js";
import type { Store } from "../../store/store.js";
import { undecidedCalls } from "../machine/state.js";
import { type Member, withValidVotes } from "../machine/votes.js";
import { loadRoster, memberOf } from "../storage/roster.js";
import { decodeEach } from "../storage/rounds.js";
import { outstandingOf, prospectsOf } from "../views/outstanding.js";

/** Bounds the work, since a server does it every few seconds. */
const MAX_REQUESTS = 1000;

/** Judged for the owner who would help most, so that only a rule which fails every run is reported. */
function causeForAnyOwner(requirement: Requirement, roster: Member[]): string | undefined {
  const helps = !requirement.notOwner && roster.find(({ admin, disabled }) => !admin && !disabled);
  return prospectsOf(requirement, roster, helps ? helps.name : "").unmeetable;
}

/** The policy's rules, and those of open requests, that the accounts could not meet. None where there are no accounts. */
export async function findShortfalls(store: Store, policy: Policy, supposed?: Member[]): Promise<Shortfall[]> {
  const roster = supposed ?? (await loadRoster(store)).members;
  if (roster.length === 0) return [];
  const found = new Map<string, Shortfall>();
  for await (const { state: round } of decodeEach(store, await roundsUnderRequirements(store, MAX_REQUESTS))) {
    const { owner } = round.run;
    const lacking = undecidedCalls(round).flatMap((call) =>
      outstandingOf(withValidVotes(call, owner, roster), owner, roster),
    );
    const counted = new Set<string>();
    for (const { rule, unmeetable: cause } of lacking) {
      const key = `${rule}\n${cause}`;
      if (!cause || counted.has(key)) continue;
      counted.add(key);
      found.set(key, { rule, cause, requests: (found.get(key)?.requests ?? 0) + 1 });
    }
  }
  const waitedOn = [...found.values()];
  const others = [...policy.rules.all, ...policy.budgets.map(({ rule }) => rule)].flatMap(({ requirement }) => {
    if (!requirement || waitedOn.some(({ rule }) => rule === requirement.rule)) return [];
    const cause = causeForAnyOwner(requirement, roster);
    return cause ? { rule: requirement.rule, cause, requests: 0 } : [];
  });
  return [...waitedOn, ...others];
}

/** The shortfalls that a change to this account would bring, or make worse. Nothing is changed. */
export async function shortfallsAfter(
  store: Store,
  policy: Policy,
  name: string,
  change: TriedChange,
): Promise<Shortfall[]> {
  const { accounts } = await accountsWithVersion(store);
  if (!accounts.some((account) => account.name === name)) throw notFound("user", name);
  const changed = accounts.flatMap((account) => {
    if (account.name !== name) return account;
    const { admin = account.admin, groups = account.groups, disabled = account.disabled, sso = account.sso } = change;
    return change.removed ? [] : { ...account, admin, groups, disabled, sso: sso ?? undefined };
  });
  const before = await findShortfalls(store, policy, accounts.map(memberOf));
  const after = await findShortfalls(store, policy, changed.map(memberOf));
  return after.filter(({ rule, cause }) => !before.some((known) => known.rule === rule && known.cause === cause));
}
