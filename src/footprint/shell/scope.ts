import type { Word } from "../../core/footprint.js";

/** A variable that holds some whole number. */
export const NUMBER = Symbol("number");
/** A variable that holds a commit's hash, or nothing. */
export const HASH = Symbol("hash");
export type Value = string | typeof NUMBER | typeof HASH;

/** What is known of the shell's state at one point in a line. Never changed in place. */
export interface Scope {
  /** Every folder that it may be in; undefined when that cannot be told. */
  folders: string[] | undefined;
  /** A variable that is not here may hold anything. */
  variables: ReadonlyMap<string, Value>;
  /** Assignments, such as to `PATH`, that every later command runs under. */
  inheritedAssignments: Word[];
  /** Its settings were changed, so variables and globs may not behave as usual. */
  settingsChanged: boolean;
  /** It has exited. */
  ended: boolean;
}

const MAX_FOLDERS = 8;
const MAX_VARIABLES = 64;
const LONGEST_VALUE = 8192;

export function freshScope(folders: string[] | undefined, home: Value | undefined): Scope {
  const variables = new Map<string, Value>(home === undefined ? [] : [["HOME", home]]);
  return { folders, variables, inheritedAssignments: [], settingsChanged: false, ended: false };
}

export function withVariable(scope: Scope, name: string, value: Value | undefined): Scope {
  const variables = new Map(scope.variables);
  const tracked =
    value !== undefined && !scope.settingsChanged && (typeof value === "symbol" || value.length <= LONGEST_VALUE);
  variables.delete(name);
  if (tracked && variables.size < MAX_VARIABLES) variables.set(name, value);
  return { ...scope, variables };
}

/** After code that may have set any variable. It is trusted to leave `HOME` alone. */
export function withoutVariables(scope: Scope): Scope {
  return { ...scope, variables: new Map([...scope.variables].filter(([name]) => name === "HOME")) };
}

/** After code that may have changed the shell's options, or `IFS`. No variable is tracked from here on. */
export function withUnknownSettings(scope: Scope): Scope {
  return { ...scope, variables: new Map(), settingsChanged: true };
}

export function isNumber(value: Value | undefined): boolean {
  return value === NUMBER || (typeof value === "string" && /^-?\d+$/.test(value));
}

export function boundFolders(folders: string[] | undefined): string[] | undefined {
  const distinct = folders && [...new Set(folders)];
  return distinct && distinct.length <= MAX_FOLDERS ? distinct : undefined;
}

/** What is known when either state may be the case. */
export function joinScopes(a: Scope, b: Scope): Scope {
  if (a === b || b.ended) return a;
  if (a.ended) return b;
  const variables = new Map<string, Value>();
  for (const [name, value] of a.variables) {
    const other = b.variables.get(name);
    if (value === other) variables.set(name, value);
    else if (isNumber(value) && isNumber(other)) variables.set(name, NUMBER);
  }
  return {
    folders: boundFolders(a.folders && b.folders && [...a.folders, ...b.folders]),
    variables,
    inheritedAssignments:
      a.inheritedAssignments.length >= b.inheritedAssignments.length ? a.inheritedAssignments : b.inheritedAssignments,
    settingsChanged: a.settingsChanged || b.settingsChanged,
    ended: false,
  };
}

/** Whether a loop's turn, which led from `scope` to `wider`, lost no knowledge. Another turn would then change nothing. */
export function isFixedPoint(scope: Scope, wider: Scope): boolean {
  return (
    scope.folders?.length === wider.folders?.length &&
    scope.settingsChanged === wider.settingsChanged &&
    scope.inheritedAssignments.length === wider.inheritedAssignments.length &&
    [...scope.variables].every(([name, value]) => wider.variables.get(name) === value)
  );
}
