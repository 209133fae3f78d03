// A host's version, found without starting it.
import { dirname, join } from "node:path";
import { localDisk } from "../../gate/disk.js";

/** The version of the npm package that holds the program, if that package's name starts with `name`. */
export function packageVersion(program: string, name: string): string | undefined {
  const folder = dirname(localDisk.realPath(program));
  const manifests = ["package.json", "../package.json"].map((file) => localDisk.readText(join(folder, file)) ?? "");
  const own = manifests.find((text) => /"name":\s*"([^"]*)/.exec(text)?.[1]?.startsWith(name));
  return /"version":\s*"([\d.]+)/.exec(own ?? "")?.[1];
}

/** False for a version that is not known. */
export function isOlderThan(version: string | undefined, other: string): boolean {
  return (version?.localeCompare(other, "en", { numeric: true }) ?? 0) < 0;
}
