// The package as its users get it: packed, or from git, and installed elsewhere.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";

/** The project's files as a commit would have them, in a repository of their own. */
function checkOut(folder) {
  const source = join(folder, "source");
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
    encoding: "utf8",
  });
  for (const file of files.split("\0").filter((each) => each && existsSync(join(ROOT, each))))
    cpSync(join(ROOT, file), join(source, file));
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    [...identity, "commit", "-qm", "All"],
  ])
    execFileSync("git", args, { cwd: source });
  return source;
}

const SOURCES = {
  "npm pack": async (folder, succeed) => {
    // Packing would run the build, under the feet of the other tests. It has been run already.
    const source = checkOut(folder);
    cpSync(join(ROOT, "dist"), join(source, "dist"), { recursive: true });
    const manifest = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
    writeFileSync(join(source, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
    return join(source, (await succeed("npm", ["pack", "--silent"], source)).trim());
  },
  "a git URL": async (folder) => `git+file://${checkOut(folder)}`,
};

// From git, npm installs the tools and builds the package anew, which takes over a minute.
test.each(Object.keys(SOURCES))(
  "from %s, the library, its types and the CLI work without a compiler",
  { timeout: 600_000 },
  async (name) => {
    const folder = scratchFolder();
    const [project, stubs] = [join(folder, "project"), join(folder, "no-compiler")];
    for (const each of [project, stubs]) mkdirSync(each);
    for (const tool of ["cc", "c++", "gcc", "g++", "clang", "make"]) {
      writeFileSync(join(stubs, tool), "#!/bin/sh\nexit 1\n");
      chmodSync(join(stubs, tool), 0o755);
    }
    const env = {
      PATH: `${stubs}:${process.env.PATH}`,
      HOLDPOINT_HOME: join(folder, "home"),
      NODE_EXTRA_CA_CERTS: process.env.HOLDPOINT_TEST_CERTS_FOR_NPM,
    };
    const succeed = async (program, args, cwd = project) => {
      const ended = await start(program, args, { cwd, env, input: "" }).ended;
      expect(ended.code, ended.stdout + ended.stderr).toBe(0);
      return ended.stdout;
    };
    writeFileSync(join(project, "package.json"), '{ "type": "module" }');
    const extras = ["zod@4", "@types/node@20"];
    await succeed("npm", [
      "install",
      "--prefer-offline",
      "--no-audit",
      "--no-fund",
      await SOURCES[name](folder, succeed),
      ...extras,
    ]);

    // The README's sample, with no option set, meets the installed CLI in the default store.
    const [, sample] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
    writeFileSync(join(project, "agent.mjs"), sample);
    const agent = start(process.execPath, ["agent.mjs"], { cwd: project, env });
    const holdpoint = (...args) => succeed(join(project, "node_modules/.bin/holdpoint"), args);
    await agent.says("Run refund?");
    const [request] = JSON.parse(await holdpoint("list", "--json"));
    await holdpoint("approve", request.id, "--args", '{"order":"A1","amount":50}');
    expect(await agent.ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/A person changed this call.*Refunded \$50 for A1/s),
    });

    cpSync(join(ROOT, "test/package/consumer-types.ts.txt"), join(project, "types.ts"));
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--types", "node"];
    await succeed(join(ROOT, "node_modules/.bin/tsc"), [...flags, "types.ts"]);
  },
);
