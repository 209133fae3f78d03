import type { ChildProcess } from "node:child_process";
import { realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const SYSTEM = /^\/(usr|s?bin|nix\/store|gnu\/store|opt\/homebrew)\//;

/** PATH often has folders of the workspace, such as `node_modules/.bin`, where a command could leave its own `bwrap`. */
export function findSystemProgram(name: string): string | undefined {
  for (const folder of (process.env.PATH ?? "").split(delimiter).filter(isAbsolute)) {
    try {
      const real = realpathSync(join(folder, name));
      if (SYSTEM.test(real) && real.endsWith(`/${name}`) && !real.includes("/node_modules/")) return real;
    } catch {
      // Not in this folder.
    }
  }
  return undefined;
}

/** bash, since that is the grammar by which the policy read the line. */
export function findBash(): string {
  return findSystemProgram("bash") ?? (process.platform === "win32" ? "bash" : "/bin/bash");
}

/** Out of file descriptors, `spawn` gives a child with no streams, and then an error that would end this process. */
export function withStreams<Child extends ChildProcess>(child: Child): Child {
  if (child.stdio) return child;
  child.on("error", () => {});
  throw new Error("The command did not start: too many files are open.");
}
