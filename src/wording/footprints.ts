import { type CommandNote, isRedirected, type Part, type Script } from "../core/footprint.js";
import { MASK } from "../core/secrets.js";

/** The part in plain words, for an approver. */
export function describePart(part: Part): string {
  switch (part.kind) {
    case "command":
      return `${part.guessed ? "may run" : "runs"} ${part.text}`;
    case "read":
    case "write": {
      const verb = part.guessed ? "may use" : part.entered ? "works in" : `${part.kind}s`;
      const beneath = part.tree ? " and what is in it" : "";
      return `${verb} ${part.real}${beneath}${isRedirected(part) ? ` (through ${part.path})` : ""}`;
    }
    case "fetch":
      return `${part.guessed ? "may reach" : "reaches"} ${part.host}`;
    case "unreadable":
      if (part.access === "fetch") return `reaches an unknown host: ${part.text}`;
      return part.access ? `${part.access}s an unknown path: ${part.text}` : `cannot be read: ${part.text}`;
  }
}

/** What a card has in place of `describePart`, for a part that comes from a secret argument. */
export function describeSecretPart(kind: Part["kind"]): string {
  return `${kind} ${MASK}`;
}

/** The notes on those parts that `shown` lets through. Undefined if there are none. */
export function commandNotes(parts: Part[], shown: (part: Part) => boolean = () => true): CommandNote[] | undefined {
  const notes = parts.flatMap((each, part): CommandNote[] => {
    if (each.kind !== "command" || !shown(each)) return [];
    const [does, scripts] = [each.does?.summary, each.scripts?.length ? each.scripts : undefined];
    return does || scripts ? [{ part, ...(does && { does }), ...(scripts && { scripts }) }] : [];
  });
  return notes.length > 0 ? notes : undefined;
}

/** What a card says of all of a call's commands, with nothing said twice. */
export function mergeNotes(notes: CommandNote[] = []): { does: string[]; scripts: Script[] } {
  const scripts = notes
    .flatMap((note) => note.scripts ?? [])
    .map((each) => [`${each.file}:${each.name}`, each] as const);
  return { does: [...new Set(notes.flatMap((note) => note.does ?? []))], scripts: [...new Map(scripts).values()] };
}
