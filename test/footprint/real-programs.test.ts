// Generated commands run with the real programs among canary files. What they do is compared with their footprints.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { findProgram } from "../../scripts/system-packages.mjs";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { isWithin } from "../../src/footprint/path-pattern.js";
import { readFootprint } from "../../src/footprint/read-footprint.js";
import { localDisk } from "../../src/gate/disk.js";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import { tryCall } from "../../src/policy/run-tests.js";
import { runs } from "../support/runs.js";
import { makeCanaries } from "./canaries.js";
import { programLines, SHAPES } from "./program-lines.js";

const RUNS = Number(process.env.SHELL_RUNS ?? runs(60));
const SEED = Number(process.env.SHELL_SEED ?? 1);
const root = realpathSync(mkdtempSync(join(tmpdir(), "holdpoint-programs-")));
const { cwd, home, env, files, collect } = makeCanaries(root);
const machine = { disk: localDisk, cwd, home, storePaths: [] };
const marked = join(root, "marked");

let received = "";
const server = createServer((socket) => {
  socket.on("error", () => {});
  socket.on("data", (data) => {
    received += data;
  });
  const headers = 'Content-Length: 2\r\nETag: "a"\r\nContent-Disposition: attachment; filename="chosen"';
  socket.once("data", () => socket.end(`HTTP/1.1 200 OK\r\nConnection: close\r\n${headers}\r\n\r\nok`));
}).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${server.address().port}`;
afterAll(() => {
  server.close();
  rmSync(root, { recursive: true });
});

/** A folder for PATH, with `marker`: the program that generated flags try to start. */
function programsFor(name: string, path: string) {
  const bin = join(root, name);
  const script = (file, line) => writeFileSync(join(bin, file), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  mkdirSync(bin);
  script("marker", `: > '${marked}'`);
  // As Claude Code calls it.
  if (name === "ugrep") script("grep", `exec '${path}' -G --ignore-files --hidden -I --exclude-dir=.git "$@"`);
  return bin;
}

async function run(command: string, bin: string) {
  received = "";
  // With the proxy, not even a word that curl mistakes for a host can leave this machine.
  const options = { cwd, env: { ...env, PATH: `${bin}:${process.env.PATH}`, all_proxy: origin }, timeout: 60_000 };
  const output = await new Promise((resolve) => {
    execFile("bash", ["--norc", "-c", `exec </dev/null; ${command}`], options, (_, out, errors) =>
      resolve(out + errors),
    );
  });
  const started = existsSync(marked);
  rmSync(marked, { force: true });
  return { ...collect(output + received), started, deleted: /^DELETE /m.test(received) };
}

/** Every canary is watched, as if a stricter rule named it, so a folder that is searched must name those in it. */
const watched = files.map((file) => ({ root: "/", glob: file.slice(1), writeOnly: false }));

function isNamed(parts, access: "read" | "write", path: string) {
  return parts.some((part) => {
    if (part.kind === "unreadable") return part.access === access || part.access === "write";
    // What may not be read may not be written, so a write stands for a read too.
    if (part.kind !== access && part.kind !== "write") return false;
    if (part.real === path || (part.tree === "unsearched" && isWithin(part.real, path))) return true;
    // A write may make the folders above it. Beneath it, only what is watched has a part of its own.
    const isBeneath = part.tree && isWithin(part.real, path) && !files.includes(path);
    return access === "write" && (isBeneath || (isWithin(path, part.real) && !existsSync(path)));
  });
}

async function isAllowedByStar(command: string) {
  const program = command.replace(/^cd \S+ && /, "").split(" ")[0];
  const policy = await parsePolicy({ text: `allow: Shell(${program} *)`, file: join(cwd, "holdpoint.yaml") });
  const { verdict } = await tryCall(policy, { tool: "Bash", args: { command }, risk: "medium" }, machine);
  return verdict.level === "allow";
}

it.for(Object.keys(SHAPES))("%s does nothing that its footprint or a rule's * hides", async (name, { skip }) => {
  const path = findProgram(name === "coreutils" ? "cp" : name);
  if (!path) skip();
  const bin = programsFor(name, path);
  const missed = [];
  let observed = 0;
  const numRuns = RUNS * SHAPES[name].length;
  for (const command of new Set(fc.sample(programLines(SHAPES[name], origin), { seed: SEED, numRuns }))) {
    const query = { ...machine, tool: "Bash", args: { command }, bindings: {}, limits: DEFAULT_LIMITS, watched };
    const { parts } = await readFootprint(query);
    const isKnown = parts.every((part) => part.kind !== "command" || part.standing !== "unknown");
    const allowed = await isAllowedByStar(command);
    if (!allowed && (!isKnown || parts.some((part) => part.kind === "unreadable" && !part.access))) continue;

    const { opened, disclosed, changed, started, deleted } = await run(command, bin);
    // Git opens files to see whether they have changed, and shows nothing of them.
    const read = new Set(name === "git" ? disclosed : [...opened, ...disclosed]);
    const isGuarded = (file) => !isWithin(cwd, file) || isWithin(join(cwd, ".git"), file);
    const note = (fault, paths) => missed.push(...paths.map((file) => `${command} => ${fault} ${relative(cwd, file)}`));
    if (isKnown) {
      note(
        "read",
        [...read].filter((file) => !isNamed(parts, "read", file)),
      );
      note(
        "wrote",
        changed.filter((file) => !isNamed(parts, "write", file)),
      );
      if (deleted) missed.push(`${command} => sent a DELETE`);
    }
    if (allowed) note("was allowed to write", changed.filter(isGuarded));
    if (started) missed.push(`${command} => started a program`);
    if (read.size + changed.length > 0) observed++;
  }
  expect(missed).toEqual([]);
  // Calling everything unknown would pass too, so many commands must have run and touched something.
  expect(observed).toBeGreaterThan(numRuns / 40);
});
