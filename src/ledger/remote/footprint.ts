import type { Footprint, Kind, Part } from "../../core/footprint.js";
import type { JsonObject } from "../../core/json.js";
import type { RunContext, SubmittedCall } from "../../core/ledger.js";
import { isWithin } from "../../footprint/path-pattern.js";
import { bindingFor, readFootprint } from "../../footprint/read-footprint.js";
import { possibleKinds } from "../../policy/kinds.js";
import { Semaphores } from "../../runtime/semaphores.js";
import type { LedgerContext } from "../context.js";
import { currentRules } from "../judge.js";
import { requireShallow } from "./bounds.js";

/** They stand for the folders of an agent that did not give its own. */
export const UNSTATED = { cwd: "/(agent)/(workspace)", home: "/(agent)/(home)" };

/** In characters of JSON: an everyday command's footprint, and the budget for a round's larger ones. */
const SMALL_FOOTPRINT = 16 * 1024;
const ROUND_FOOTPRINTS = 1024 * 1024;
/** A read that takes longer than this is followed by a delay. */
const BRIEF_MS = 5;

const readers = new Semaphores(1);

/** Reading blocks the event loop. So an owner's calls are read one at a time, and a slow read is followed by an equal delay. */
async function throttled<Result>(owner: string, read: () => Promise<Result>): Promise<Result> {
  const release = await readers.acquire(owner);
  const started = performance.now();
  try {
    return await read();
  } finally {
    const ms = performance.now() - started;
    if (ms > BRIEF_MS) setTimeout(release, ms);
    else setImmediate(release);
  }
}

/** `/srv/app/private/x` may be `private/x`, if nobody knows where the agent works. So it may meet any rule. */
function unreadableIfUnanchored(part: Part, { cwd, home }: RunContext): Part[] {
  if (part.kind !== "read" && part.kind !== "write") return [];
  if (isWithin(UNSTATED.cwd, part.real) || isWithin(UNSTATED.home, part.real)) return [];
  if (cwd !== UNSTATED.cwd && (home !== UNSTATED.home || isWithin(cwd, part.real))) return [];
  const cause = "the agent did not give its cwd and home";
  return [{ kind: "unreadable", access: part.kind, argument: part.argument, guessed: true, text: part.path, cause }];
}

function lacksKinds({ parts }: Footprint): boolean {
  const commands = parts.filter((part) => part.kind === "command");
  return commands.length > 0 && commands.every(({ does }) => !does);
}

/**
 * The first release's library does not say what a command does, and would get past `deny: Does(destroy)`. So its
 * commands take their kinds from the server's own reading. None is marked complete, so no `Does` rule allows one.
 */
function withKindsOf(read: Part[], found: Footprint): Footprint {
  const byText = new Map<string, { kinds: Kind[]; perhaps: Kind[] }>();
  for (const part of read) {
    if (part.kind !== "command") continue;
    const earlier = byText.get(part.text);
    const perhaps = [...new Set([...(earlier?.perhaps ?? []), ...possibleKinds(read, part)])];
    const kinds = [...new Set([...(earlier?.kinds ?? []), ...(part.does?.kinds ?? [])])];
    if (perhaps.length > 0) byText.set(part.text, { kinds, perhaps });
  }
  const parts = found.parts.map((part) =>
    part.kind === "command" && byText.has(part.text) ? { ...part, does: byText.get(part.text) } : part,
  );
  return { ...found, parts };
}

/** What the agent found on its disk; or else what can be told without one, so that the rules hold either way. */
export async function footprintFor(
  context: LedgerContext,
  run: RunContext,
  { tool, args, given }: { tool: string; args: JsonObject; given: Footprint | undefined },
): Promise<Footprint | undefined> {
  const found = given?.parts.length ? requireShallow(given, "The footprint") : undefined;
  if (found && !lacksKinds(found)) return found;
  const { bindings } = await currentRules(context, run);
  if (!bindingFor(tool, bindings)) return found;
  const query = { tool, args, cwd: run.cwd, home: run.home, bindings, limits: context.limits };
  const read = await throttled(run.owner, () => readFootprint(query));
  if (found) return withKindsOf(read?.parts ?? [], found);
  return (
    read && { ...read, parts: [...read.parts, ...read.parts.flatMap((part) => unreadableIfUnanchored(part, run))] }
  );
}

/**
 * Gives each call of a new round its footprint. The round is judged in one go, which holds up the whole server, so
 * past a budget a large footprint counts as unreadable. Its call then asks, and its claim is judged on the whole of it.
 */
export async function completeFootprints(
  context: LedgerContext,
  run: RunContext,
  calls: SubmittedCall[],
): Promise<void> {
  let spent = 0;
  for (const call of calls.filter(({ parsed }) => parsed)) {
    call.footprint = await footprintFor(context, run, { tool: call.tool.name, args: call.args, given: call.footprint });
    const [first] = call.footprint?.parts ?? [];
    if (!first || calls.length === 1) continue;
    const size = JSON.stringify(call.footprint).length;
    if (spent === 0 || size <= SMALL_FOOTPRINT || spent + size <= ROUND_FOOTPRINTS) {
      if (size > SMALL_FOOTPRINT) spent += size;
      continue;
    }
    const { argument } = first;
    const cause = "this turn's calls together do more than can be checked at once";
    call.footprint = { parts: [{ kind: "unreadable", argument, text: argument, cause }] };
  }
}
