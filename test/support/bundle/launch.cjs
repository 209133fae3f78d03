const { existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { Script } = require("node:vm");

/** Runs a bundle in place of its script, from the bytecode that earlier processes left. */
module.exports = (script, bundle) => {
  // Bytecode holds only the functions that have run, so the subcommands that differ most have their own.
  const bytecode = `${bundle}.${["exec", "mcp", "serve"].find((name) => name === process.argv[2]) ?? "any"}`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const code = new Script(readFileSync(bundle, "latin1"), { filename: bundle, cachedData });

  /** The first process to get this far adds what it has run. */
  const keep = (stage) => {
    if (existsSync(`${bytecode}.${stage}`)) return;
    writeFileSync(`${bytecode}.${process.pid}`, code.createCachedData());
    renameSync(`${bytecode}.${process.pid}`, bytecode);
    writeFileSync(`${bytecode}.${stage}`, "");
  };
  process.on("exit", () => keep("exit"));
  // A server is killed, and never exits.
  for (const ms of [50, 200, 800]) setTimeout(keep, ms, `${ms}ms`).unref();

  process.argv[1] = script;
  code.runInThisContext()(createRequire(script));
};
