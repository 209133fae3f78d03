/** What a call would do, as far as its arguments tell. A tool with no binding has none. */
export interface Footprint {
  parts: Part[];
}

export type Part = CommandPart | PathPart | FetchPart | UnreadablePart;

interface PartOrigin {
  /** The top-level argument that the part was read from. A part from a secret argument is masked. */
  argument: string;
}

export interface CommandPart extends PartOrigin {
  kind: "command";
  text: string;
}

export interface PathPart extends PartOrigin {
  kind: "read" | "write";
  /** Absolute, as spelt. */
  path: string;
  /** Absolute, after symlinks. */
  real: string;
}

export interface FetchPart extends PartOrigin {
  kind: "fetch";
  host: string;
}

export interface UnreadablePart extends PartOrigin {
  kind: "unreadable";
  text: string;
}

/** Which of a tool's arguments hold a command, a path or a URL. */
export interface Binding {
  shell?: string;
  read?: string[];
  write?: string[];
  fetch?: string[];
}

/** By tool name. These add to the built-in ones. */
export type Bindings = Record<string, Binding>;

/** Equal for two parts that do the same thing. An approval covers the parts that were shown, by this key. */
export function partKey(part: Part): string {
  switch (part.kind) {
    case "command":
    case "unreadable":
      return `${part.kind}:${part.text}`;
    case "read":
    case "write":
      return `${part.kind}:${part.real}`;
    case "fetch":
      return `fetch:${part.host}`;
  }
}

/** A symlink takes the part somewhere other than where its path says. */
export function isRedirected(part: Part): boolean {
  return (part.kind === "read" || part.kind === "write") && part.path !== part.real;
}

/** The part in plain words, for an approver. */
export function describePart(part: Part): string {
  switch (part.kind) {
    case "command":
      return `runs ${part.text}`;
    case "read":
    case "write":
      return `${part.kind}s ${part.real}${isRedirected(part) ? ` (through ${part.path})` : ""}`;
    case "fetch":
      return `reaches ${part.host}`;
    case "unreadable":
      return `cannot be read: ${part.text}`;
  }
}
