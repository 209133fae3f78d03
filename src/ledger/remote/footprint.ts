import type { Footprint, Part } from "../../core/footprint.js";
import type { JsonObject } from "../../core/json.js";
import type { RunContext } from "../../core/ledger.js";
import { isWithin } from "../../footprint/path-pattern.js";
import { readFootprint } from "../../footprint/read-footprint.js";
import type { LedgerContext } from "../context.js";
import { rulesFor } from "../round/rules.js";
import { requireShallow } from "./bounds.js";

/** They stand for the folders of an agent that did not give its own. */
export const UNSTATED = { cwd: "/(agent)/(workspace)", home: "/(agent)/(home)" };

/** `/srv/app/private/x` may be `private/x`, if nobody knows where the agent works. So it may meet any rule. */
function doubtsAbout(part: Part, { cwd, home }: RunContext): Part[] {
  if (part.kind !== "read" && part.kind !== "write") return [];
  if (isWithin(UNSTATED.cwd, part.real) || isWithin(UNSTATED.home, part.real)) return [];
  if (cwd !== UNSTATED.cwd && (home !== UNSTATED.home || isWithin(cwd, part.real))) return [];
  const cause = "the agent did not give its cwd and home";
  return [{ kind: "unreadable", access: part.kind, argument: part.argument, guessed: true, text: part.path, cause }];
}

/** What the agent found on its disk; or else what can be told without one, so that the rules hold either way. */
export async function footprintFor(
  context: LedgerContext,
  run: RunContext,
  { tool, args, given }: { tool: string; args: JsonObject; given: Footprint | undefined },
): Promise<Footprint | undefined> {
  if (given?.parts.length) return requireShallow(given, "The footprint");
  const { bindings } = await rulesFor(await context.policy(), run.lineage);
  const read = await readFootprint({ tool, args, cwd: run.cwd, home: run.home, bindings, limits: context.limits });
  return read && { ...read, parts: [...read.parts, ...read.parts.flatMap((part) => doubtsAbout(part, run))] };
}
