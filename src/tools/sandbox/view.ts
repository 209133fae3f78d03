// What a confined command sees of the machine, beside its workspace. What is not listed here is not there.
import { existsSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { type Bounds, isWithin } from "../../gate/bounds.js";
import { localDisk } from "../../gate/disk.js";
import type { Search } from "./survey.js";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/nix/store", "/gnu/store", "/snap"];
const PROCESSORS = "/sys/devices/system/cpu";
/** In the home folder. */
const TOOLCHAINS =
  `.nvm .volta .bun .deno .pyenv .rbenv .rvm .asdf .rustup .cargo/bin .cargo/registry .sdkman go/pkg/mod
  .m2/repository .local/share/mise .local/share/fnm .local/share/uv/python .local/share/uv/tools .local/share/pipx
  .local/pipx .gitconfig .config/git/config .config/git/ignore`.split(/\s+/);

export interface View {
  /** Real, and none inside another unless it is searched more closely. */
  shown: { path: string; search: Search }[];
  links: { path: string; target: string }[];
}

function programFolders(): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const besideBin = (folder: string): string[] =>
    basename(folder) === "bin"
      ? ["lib", "libexec", "include", "pyvenv.cfg"].map((name) => join(dirname(folder), name))
      : [];
  return folders.flatMap((folder) => [resolve(folder), ...besideBin(folder)]);
}

export function viewFor({ workspace, home }: Pick<Bounds, "workspace" | "home">, readable: readonly string[]): View {
  const wanted: [Search, readonly string[]][] = [
    ["rules", [...SYSTEM, PROCESSORS]],
    ["private", ["/etc", "/etc/resolv.conf"]],
    ["secrets", readable],
    ["top", [...TOOLCHAINS.map((name) => join(home, name)), ...programFolders()]],
  ];
  const view: View = { shown: [], links: [] };
  const isShown = (path: string): boolean => view.shown.some((each) => isWithin(each.path, path));
  for (const [search, paths] of wanted) {
    for (const spelt of paths) {
      // An earlier command could have turned a path in the workspace into a link to anywhere.
      if (passesThrough(workspace, spelt) || !existsSync(spelt)) continue;
      const path = localDisk.realPath(spelt);
      if (search === "top" && (isWithin(path, home) || isWithin(path, workspace) || path === "/tmp")) continue;
      if (!isShown(path) || search === "secrets") view.shown.push({ path, search });
      if (path !== spelt) view.links.push({ path: spelt, target: path });
    }
  }
  const links = view.links.filter(
    ({ path }, index) => !isShown(path) && !view.links.slice(0, index).some((other) => isWithin(other.path, path)),
  );
  return { ...view, links };
}

function passesThrough(workspace: string, path: string): boolean {
  return isWithin(workspace, localDisk.realPath(path)) || (path !== "/" && passesThrough(workspace, dirname(path)));
}
