const { existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { Script } = require("node:vm");

/** Runs a folder of bundles in place of their script, from the bytecode that earlier processes left. */
module.exports = (script, folder) => {
  const requirePackage = createRequire(script);
  const loaded = new Map();

  function load(id) {
    if (!id.startsWith("./")) return requirePackage(id);
    const filename = join(folder, id);
    if (loaded.has(filename)) return loaded.get(filename).module.exports;
    const cachedData = existsSync(`${filename}.bytecode`) ? readFileSync(`${filename}.bytecode`) : undefined;
    const source = `(function (exports, require, module) {"use strict";${readFileSync(filename, "latin1")}\n})`;
    const [code, module] = [new Script(source, { filename, cachedData }), { exports: {} }];
    loaded.set(filename, { code, module });
    code.runInThisContext()(module.exports, load, module);
    return module.exports;
  }

  /** Bytecode holds only the functions that have run, so the first process of each subcommand to get this far adds to it. */
  function keep(stage) {
    const subcommand = ["exec", "mcp", "serve"].find((name) => name === process.argv[2]);
    for (const [filename, { code }] of loaded) {
      const mark = `${filename}.${subcommand}.${stage}`;
      if (existsSync(mark)) continue;
      writeFileSync(`${filename}.${process.pid}`, code.createCachedData());
      renameSync(`${filename}.${process.pid}`, `${filename}.bytecode`);
      writeFileSync(mark, "");
    }
  }
  process.on("exit", () => keep("exit"));
  // A server is killed, and never exits.
  for (const ms of [100, 800]) setTimeout(keep, ms, ms).unref();

  // Node 21 has this. Without it, pg loads all of fetch to find out where it runs.
  globalThis.navigator ??= { userAgent: "Node.js" };
  process.argv[1] = script;
  load("./main.js");
};
