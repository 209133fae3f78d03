// Generated lines run in real bash and real zsh, in a scratch folder, with nothing on PATH but stand-ins that log their words.
import { spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { findProgram } from "../../scripts/system-packages.mjs";
import type { Part, Word } from "../../src/core/footprint.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { PIPE } from "../../src/footprint/paths.js";
import { readFootprint } from "../../src/footprint/read-footprint.js";
import { localDisk } from "../../src/gate/disk.js";
import { runs } from "../support/runs.js";
import { lines, oddWords, PROGRAMS, zshLines } from "./shell-lines.js";

const RUNS = Number(process.env.SHELL_RUNS ?? runs(150));
const SEED = Number(process.env.SHELL_SEED ?? 1);
const bash = spawnSync("bash", ["-c", "echo $BASH"], { encoding: "utf8" }).stdout.trim();
const zsh = findProgram("zsh");
const root = realpathSync(mkdtempSync(join(tmpdir(), "holdpoint-bash-")));
const [bin, log, world] = ["bin", "log", "world"].map((name) => join(root, name)) as [string, string, string];
// Deep enough that no generated run of `cd ..` climbs out.
const cwd = join(world, "1/2/3/4/5/6/7/8/ws");
const home = join(cwd, "../home");
afterAll(() => rmSync(root, { recursive: true, maxRetries: 5 }));

mkdirSync(bin);
for (const name of PROGRAMS) {
  const script = `#!${bash}\nprintf '%s\\0' ${name} "$@" > '${log}'/$$\n${name === "fails" ? "exit 1" : ""}\n`;
  writeFileSync(join(bin, name), script, { mode: 0o755 });
}
writeFileSync(join(bin, "bash"), `#!${bash}\nexec '${bash}' "$@"\n`, { mode: 0o755 });

// Zsh gives a redirect with no command to one of these.
for (const name of ["cat", "more", "pager"]) writeFileSync(join(bin, name), `#!${bash}\n`, { mode: 0o755 });

function resetWorld() {
  for (const folder of [log, world]) rmSync(folder, { recursive: true, force: true });
  for (const folder of [log, home, join(cwd, "d/e")]) mkdirSync(folder, { recursive: true });
  symlinkSync("d/e", join(cwd, "link"));
  for (const file of ["a.in", "b.in", "d/c.in", ".h.in"]) writeFileSync(join(cwd, file), "seed");
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(path) : entry.isFile() ? [path] : [];
  });
}

async function compare([shell, ...flags]: string[], command: string) {
  resetWorld();
  const query = { tool: "Bash", args: { command }, cwd, home, bindings: {}, limits: DEFAULT_LIMITS, disk: localDisk };
  const parts = (await readFootprint(query))?.parts ?? [];
  if (parts.some((part) => part.kind === "unreadable" && !part.access)) return undefined;
  // What a sourced file does is outside a footprint, and `. one` sources a stand-in.
  if (parts.some((part) => part.kind === "command" && [".", "source"].includes(part.words[0]))) return undefined;
  // The last pipe stays open, and so makes this wait, until every background job has ended.
  const stdio = ["ignore", "pipe", "pipe", ...Array(6).fill("ignore"), "pipe"];
  spawnSync(shell, [...flags, "-c", command], { cwd, env: { PATH: bin, HOME: home, LC_ALL: "C" }, stdio });
  const ran = filesUnder(log).map((file) =>
    readFileSync(file, "utf8")
      .replace(/\/(dev|proc\/self)\/fd\/\d+/g, PIPE)
      .split("\0")
      .slice(0, -1),
  );
  const written = filesUnder(world).filter((file) => readFileSync(file, "utf8") !== "seed");
  return { parts, ran, written };
}

function couldBe(words: Word[], actual: string[]): boolean {
  const [word, ...rest] = words;
  if (word === undefined) return actual.length === 0;
  const [first, ...others] = actual;
  const fits = first !== undefined && (typeof word === "string" ? first === word : first.startsWith(word.prefix));
  if (typeof word === "string" || !word.several) return fits && couldBe(rest, others);
  return couldBe(rest, actual) || (fits && couldBe(words, others));
}

function names(parts: Part[], actual: string[], exactly: boolean): boolean {
  return parts.some(
    (part) => part.kind === "command" && (exactly ? couldBe(part.words, actual) : part.words[0] === actual[0]),
  );
}

async function check(shell: string[], arbitrary: fc.Arbitrary<string>) {
  const seen = { commands: 0, writes: 0 };
  const missed = [];
  for (const command of fc.sample(arbitrary, { seed: SEED, numRuns: RUNS })) {
    const { parts = [], ran = [], written = [] } = (await compare(shell, command)) ?? {};
    // A line that makes files can change what its globs match, which takes its programs off the known list.
    const exactly = written.length === 0 || !/[*?]/.test(command);
    const isNamed = (file: string) =>
      parts.some(
        (part) =>
          (part.kind === "write" && part.real === file) || (part.kind === "unreadable" && part.access === "write"),
      );
    const unnamed = [
      ...ran.filter((words) => !names(parts, words, exactly)),
      ...written.filter((file) => !isNamed(file)),
    ];
    if (unnamed.length > 0) missed.push(JSON.stringify({ command, unnamed }));
    seen.commands += ran.length;
    seen.writes += written.length;
  }
  expect(missed).toEqual([]);
  return seen;
}

describe.for([
  ["bash", bash, "--norc"],
  ["zsh", zsh, "-f"],
])("%s", ([, ...shell]) => {
  const test = it.skipIf(!shell[0]);

  test("runs no command, and writes no file, that the footprint does not name", async () => {
    const seen = await check(shell, lines);
    // Calling everything unreadable would pass too, so most lines must have been read and run.
    expect(seen.commands).toBeGreaterThan(RUNS / 2);
    expect(seen.writes).toBeGreaterThan(RUNS / 4);
  });

  test("reads jumbles of quotes, braces and substitutions as the footprint does", async () => {
    expect((await check(shell, oddWords)).commands).toBeGreaterThan(RUNS / 5);
  });

  test("does nothing unnamed with zsh's own syntax", async () => {
    expect((await check(shell, zshLines)).commands).toBeGreaterThan(RUNS / 5);
  });
});
