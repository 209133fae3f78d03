// The package as it is deployed: bundled, away from its files, and with NODE_ENV set to production.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test, vi } from "vitest";
import { createGate } from "../../src/index.js";
import { createHandler } from "../../src/wiring/create-handler.js";
import { ROOT, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";

const APP = `
import { createGate, defineTool } from "holdpoint";
import { z } from "zod";
import { createHandler } from "holdpoint/server";

const input = z.object({ amount: z.lazy(() => z.number()) });
const gate = await createGate({ store: "app.db", tools: [defineTool({ name: "refund", input, run: () => "paid" })] });
const { id, request } = await gate.run({ owner: "ana" }).execute([{ tool: "refund", args: { amount: 5 } }], { waitMs: 0 });
await gate.inbox.as({ name: "ana" }).approve(request.id, { args: { amount: 4 } });
const handler = await createHandler({ store: "app.db", url: "http://localhost/inbox" });
const get = (path) => handler.fetch(new Request(new URL(path, "http://localhost/inbox/")));
const page = (await get("/inbox")).headers.get("location");
const script = await get(/src="([^"]+)"/.exec(await (await get(page)).text())[1]);
console.log((await gate.resume(id)).results[0].output, page, script.status, (await get("v1/openapi.json")).status);
await Promise.all([gate.close(), handler.close()]);
`;

test("an esbuild bundle runs a call, and serves the inbox at an address that ends in no slash", async () => {
  const folder = scratchFolder();
  await build({
    stdin: { contents: APP, resolveDir: ROOT },
    outfile: join(folder, "app.mjs"),
    bundle: true,
    platform: "node",
    format: "esm",
    logLevel: "error",
    // What any bundle in this format needs for its CommonJS packages.
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(ROOT, "node_modules/@photostructure"), join(folder, "node_modules/@photostructure"));
  const ended = await start(process.execPath, ["app.mjs"], { cwd: folder }).ended;
  expect(ended).toMatchObject({ code: 0, stdout: "paid /inbox/index.html 200 200\n" });
});

test.each(Object.entries({ createGate, createHandler }))(
  "in production, %s says which defaults it has fallen back on",
  async (_, create) => {
    const folder = scratchFolder();
    vi.spyOn(process, "cwd").mockReturnValue(folder);
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    const env = { HOLDPOINT_HOME: "", HOLDPOINT_STORE: "", XDG_STATE_HOME: folder, HOME: folder };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const warningsOf = async (options) => {
      await (await create(options)).close();
      return warn.mock.calls.splice(0).map(([message]) => message);
    };
    expect(await warningsOf({})).toEqual([]);
    vi.stubEnv("NODE_ENV", "production");
    expect(await warningsOf({})).toEqual(
      [/built-in policy/, /default store/].map((each) => expect.stringMatching(each)),
    );
    writeFileSync(join(folder, "holdpoint.yaml"), "deny: [refund]");
    expect(await warningsOf({ store: ":memory:" })).toEqual([]);
  },
);
