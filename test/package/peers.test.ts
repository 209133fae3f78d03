import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";

const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

test("no optional peer has a range, by which npm could refuse to install Holdpoint beside it", () => {
  expect(new Set(Object.values(manifest.peerDependencies))).toEqual(new Set(["*"]));
});

test("every subpath has types for a CommonJS project, whose compiler does not read exports", () => {
  const subpaths = Object.entries(manifest.exports).filter(([path, { types }]) => path !== "." && types);
  expect(manifest.typesVersions["*"]).toEqual(
    Object.fromEntries(subpaths.map(([path, { types }]) => [path.slice(2), [types]])),
  );
});

/** What `checkPeers` says in a project that has this version of the package, or none. */
async function verdictOn(peer, version) {
  const cwd = scratchFolder();
  const own = join(cwd, "node_modules/holdpoint");
  for (const path of ["package.json", "dist/core", "dist/runtime", "dist/text"])
    cpSync(join(ROOT, path), join(own, path), { recursive: true });
  if (version) {
    mkdirSync(join(cwd, "node_modules", peer), { recursive: true });
    writeFileSync(join(cwd, "node_modules", peer, "package.json"), JSON.stringify({ version, exports: {} }));
  }
  const script = `import("${own}/dist/runtime/peers.js").then(({ checkPeers }) => checkPeers("It", "${peer}")).then(() => "fine", (error) => error.message).then(console.log)`;
  return (await start(process.execPath, ["-e", script], { cwd }).ended).stdout.trim();
}

test.each([
  ["ai", "5.0.299", "It needs ai 6.0.0 to 7.x, but 5.0.299 is installed."],
  ["ai", "10.0.0", "It needs ai 6.0.0 to 7.x, but 10.0.0 is installed."],
  ["@openai/agents", "0.3.0", "It needs @openai/agents 0.20.0 or later, but 0.3.0 is installed."],
  ["langchain", "1.10.0", "fine"],
  ["ai", undefined, "fine"],
])("with %s %s, the check says: %s", async (peer, version, verdict) => {
  expect(await verdictOn(peer, version)).toBe(verdict);
});

test("an adapter loads beside a version that lacks what it uses, and refuses it", async () => {
  const cwd = scratchFolder();
  const modules = join(cwd, "node_modules");
  for (const path of ["package.json", "dist"])
    cpSync(join(ROOT, path), join(modules, "holdpoint", path), { recursive: true });
  for (const name of new Set(Object.keys(manifest.dependencies).map((each) => each.split("/")[0])))
    symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  mkdirSync(join(modules, "ai"));
  writeFileSync(join(modules, "ai/package.json"), '{ "version": "4.3.19", "type": "module", "exports": "./index.js" }');
  writeFileSync(join(modules, "ai/index.js"), "export {};");
  const script = 'require("holdpoint/ai-sdk").withHoldpoint().catch(({ message }) => console.log(message))';
  expect((await start(process.execPath, ["-e", script], { cwd }).ended).stdout).toBe(
    "holdpoint/ai-sdk needs ai 6.0.0 to 7.x, but 4.3.19 is installed.\n",
  );
});
