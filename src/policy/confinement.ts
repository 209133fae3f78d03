// What the policy makes of a call to Holdpoint's own sandboxed shell.

import type { Part, PathPart } from "../core/footprint.js";
import type { Mode } from "../core/policy.js";
import { ruleName } from "../core/policy.js";
import { confinementOf } from "../core/tool.js";
import { fold, isWithin } from "../footprint/path-pattern.js";
import { isSecret } from "../footprint/sensitive-paths.js";
import type { JudgedCall, PartialVerdict } from "./judged-call.js";
import { meetsKind, type OwnCommands, possibleKinds } from "./kinds.js";
import { type ModeVerdict, whySensitive } from "./modes.js";
import { rootNear, type Workspace } from "./workspace.js";

const LEAVING = {
  network: {
    rule: ruleName("built-in", "the network"),
    reason: "It asks for the network, this machine's own ports included.",
  },
  host: {
    rule: ruleName("built-in", "leaving the sandbox"),
    reason: "It asks to run unconfined, with all of this user's rights.",
  },
  missing: {
    rule: ruleName("built-in", "no sandbox"),
    reason: "No sandbox is available here, so it would run unconfined.",
  },
};

export function isConfined({ tool, args }: JudgedCall): boolean {
  return confinementOf(tool, args) === "confined";
}

/** `modes` are those of every layer, outermost first. The first must trust the sandbox, as a later one cannot loosen. */
export function isContained(call: JudgedCall, modes: Mode[]): boolean {
  return isConfined(call) && modes[0] === "sandbox" && modes.every((mode) => mode === "sandbox" || mode === "open");
}

/** A call that leaves the sandbox asks even if an allow rule matches, since the rule's author counted on the sandbox. */
export function judgeUnconfined({ tool, args }: JudgedCall, modes: Mode[]): PartialVerdict[] {
  const confinement = confinementOf(tool, args);
  if (confinement === undefined || confinement === "confined") return [];
  const finding = { level: "ask" as const, ...LEAVING[confinement] };
  if (confinement === "missing") return [{ finding }];
  if (modes.every((mode) => mode === "open")) return [];
  return [{ finding, ungrantable: "What a call asks for beyond the sandbox holds for that call alone." }];
}

/** The `sandbox` mode's answer for one part of a confined call. */
export function confinedPart(part: Part, call: JudgedCall, workspace: Workspace, own: OwnCommands): ModeVerdict {
  const { footprint } = call;
  const destroys =
    part.kind === "command" &&
    (possibleKinds(footprint?.parts ?? [], part).includes("destroy") || meetsKind("destroy", own, part, call) !== "no");
  if (destroys) return { level: "ask", reason: part.caution ?? "it may lose work or data" };
  if (part.kind !== "read" && part.kind !== "write") return { level: "allow" };
  const reason = whySensitive({ ...part, tree: undefined }, rootNear(workspace, part.real));
  if (!reason || isFoundBySearch(part, footprint?.parts ?? [])) return { level: "allow" };
  return { level: "ask", reason: isSecret(fold(part.real)) ? `${reason}, which the sandbox hides even so` : reason };
}

/** A search of a folder comes across it, and will find it closed. */
export function isFoundBySearch({ kind, real, parent }: PathPart, parts: Part[]): boolean {
  const searches = (other: Part): boolean =>
    other.kind === "read" &&
    !!other.tree &&
    other.parent === parent &&
    other.real !== real &&
    isWithin(other.real, real);
  return kind === "read" && parts.some(searches);
}
