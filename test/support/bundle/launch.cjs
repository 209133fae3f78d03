const { existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { Script } = require("node:vm");

/** Runs a bundle in place of its script, from the bytecode that earlier processes left. */
module.exports = (script, bundle) => {
  const bytecode = `${bundle}.bytecode`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const code = new Script(readFileSync(bundle, "utf8"), { filename: bundle, cachedData });

  // Bytecode holds only the functions that have run, so the first use of each subcommand adds to it.
  const added = `${bundle}.has-${/^[a-z]*/.exec(process.argv[2] ?? "")[0]}`;
  const keep = () => {
    if (existsSync(added)) return;
    writeFileSync(`${bytecode}.${process.pid}`, code.createCachedData());
    renameSync(`${bytecode}.${process.pid}`, bytecode);
    writeFileSync(added, "");
  };
  process.on("exit", keep);
  // A server is killed, and never exits.
  setTimeout(keep, 100).unref();

  process.argv[1] = script;
  code.runInThisContext()(createRequire(script));
};
