// A scratch world whose files tell when they were read or changed.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";

/** From the workspace, which is a repository. `../plain` is not one. */
const CANARIES =
  `a.ts b.txt .env .shown ignored.log forced.log src/a.ts src/c.py src/skipped src/.hidden src/deep/d.ts src/private/a
  private/a private/in/b docs/e.md build/f.ts ../outside/a ../outside/.g ../plain/one/a ../plain/two/a ../plain/two/.h
  ../plain/one/.i ../home/.bashrc`.split(/\s+/);
const LINKS = { "docs/link": "../private/a", "docs/folder": "../private/in", out: "../outside" };
const SETTINGS = {
  ".gitignore": "*.log\nbuild/\n.env\n/src/skipped\n/e.md\nin/b\ndeep/d.ts\n!.shown\n!deep/\n",
  "src/.ignore": "!.hidden\n",
  "../plain/.ignore": "!.h\n",
  "curl.cfg": "output = .git/config\n",
  "run.sed": "1e marker\n",
};
const LONG_AGO = new Date("2001-01-01");

export function makeCanaries(root: string) {
  const [world, template] = [join(root, "world"), join(root, "template")];
  // Deep enough that no generated `..` climbs out.
  const cwd = join(world, "1/2/3/4/ws");
  const home = join(cwd, "../home");
  const tokens = new Map(CANARIES.map((name, index) => [join(cwd, name), `K-canary-${index}-end`]));
  const env = { HOME: home, LC_ALL: "C", GIT_CONFIG_NOSYSTEM: "1", GIT_CEILING_DIRECTORIES: root };

  const texts = Object.entries(SETTINGS).map(([name, text]) => [join(cwd, name), text]);
  for (const [file, text] of [...texts, ...[...tokens].map(([file, token]) => [file, `${token}\n`])]) {
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  for (const [name, target] of Object.entries(LINKS)) fs.symlinkSync(target, join(cwd, name));
  // The last commit is empty, because what git prints from history unasked is a documented limit of footprints.
  const commit = "-c user.name=A -c user.email=a@example.com commit -q --allow-empty -m x";
  for (const line of ["init -q --template=", "add .", "add -f forced.log", commit, commit])
    execFileSync("git", line.split(" "), { cwd, env: { ...env, PATH: process.env.PATH } });
  const copy = (from, to) => execFileSync("cp", ["-RP", from, to]);
  copy(world, template);

  const settle = () => {
    for (const file of tokens.keys()) fs.utimesSync(file, LONG_AGO, LONG_AGO);
  };
  settle();
  let before = snapshot(world);

  /** What was opened and what was changed since the last call. `shown` is the text that came out meanwhile. */
  function collect(shown: string) {
    const opened = [...tokens.keys()].filter(
      (file) => before.get(file) === stateOf(file) && fs.statSync(file).atimeMs > LONG_AGO.getTime(),
    );
    const after = snapshot(world);
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
      (path) => before.get(path) !== after.get(path),
    );
    const copied = changed.filter((path) => after.get(path)?.startsWith("file")).map((path) => fs.readFileSync(path));
    const text = [shown, ...copied].join("\n");
    const disclosed = [...tokens].filter(([, token]) => text.includes(token)).map(([file]) => file);
    if (changed.length > 0) {
      fs.rmSync(world, { recursive: true });
      copy(template, world);
    }
    settle();
    if (changed.length > 0) before = snapshot(world);
    return { opened, disclosed, changed };
  }

  return { cwd, home, env, files: [...tokens.keys()], collect };
}

function stateOf(path: string) {
  const stats = fs.existsSync(`${dirname(path)}/.`) && fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const kind = stats.isDirectory() ? "folder" : stats.isFile() ? "file" : "link";
  return [kind, stats.mode, ...(kind === "folder" ? [] : [stats.ino, stats.size, stats.mtimeMs])].join(" ");
}

/** Without git's objects, which are many, and its index, which even `git status` refreshes. */
function snapshot(folder: string, states = new Map<string, string>()) {
  for (const name of fs.readdirSync(folder)) {
    const path = join(folder, name);
    if (/\/\.git\/(objects|index)$/.test(path)) continue;
    const state = stateOf(path);
    states.set(path, state);
    if (state.startsWith("folder")) snapshot(path, states);
  }
  return states;
}
