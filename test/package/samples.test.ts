// Every fenced sample of the manual is run or, if it is only a part of a program, checked as far as it can be.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import { runTests } from "../../src/policy/run-tests.js";
import { makeWorkspace } from "../policy/workspace.js";
import { holdpoint } from "../support/in-process.js";
import { samplesIn } from "../support/manual.js";
import { built, ROOT, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";

/** A folder in which Holdpoint and all that it is tested with can be imported, and a way to run Node there. */
function newProject() {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/holdpoint"));
  for (const name of readdirSync(join(ROOT, "node_modules")))
    symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  const env = { HOLDPOINT_HOME: join(cwd, "home") };
  const node = (...args) => start(process.execPath, args, { cwd, env }).ended;
  return { cwd, node, cli: (...args) => holdpoint(args, { cwd, env }) };
}

test("every sample is in a language that is checked here, or is plain text", () => {
  expect(samplesIn().filter(({ language }) => !/^(js|tsx?|yaml|json|sh|text)$/.test(language))).toEqual([]);
});

// A sample that says what it prints is a whole program.
test.each(samplesIn("js").filter(({ code }) => code.includes("// prints: ")))(
  "$place prints what it says",
  async ({ code }) => {
    const { cwd, node } = newProject();
    writeFileSync(join(cwd, "sample.mjs"), code);
    const stdout = [...code.matchAll(/\/\/ prints: (.*\n)/g)].map(([, line]) => line).join("");
    expect(await node("sample.mjs")).toMatchObject({ code: 0, stdout, stderr: "" });
  },
);

test("getting started goes as it says", async () => {
  const { cwd, node, cli } = newProject();
  const sample = (language) => samplesIn(language).find(({ place }) => place.includes("getting-started")).code;
  writeFileSync(join(cwd, "agent.mjs"), sample("js"));
  await node("agent.mjs");
  const [{ id }] = JSON.parse((await cli("list", "--json")).stdout);
  await cli("approve", id, "--args", '{"order": "A1", "amount": 50}');
  expect((await node("agent.mjs")).stdout).toBe(sample("text"));
  writeFileSync(join(cwd, "holdpoint.yaml"), sample("yaml"));
  expect((await node("agent.mjs", "A2", "5")).stdout).toContain("Refunded $5 for A2.");
  expect((await node("agent.mjs", "A3", "5000")).stdout).toMatch(/did not run.*through finance/s);
});

test("the JavaScript and TypeScript samples fit the package's types", async () => {
  const { cwd } = newProject();
  const files = samplesIn("js", "ts", "tsx").map(({ place, code, language }) => {
    const file = `${place.replace(/\W/g, "-")}.${language === "tsx" ? "tsx" : "mts"}`;
    writeFileSync(join(cwd, file), code);
    return file;
  });
  // JavaScript has no annotations, and asserts nothing about what may be undefined.
  const flags = ["--noEmit", "--skipLibCheck", "--module", "nodenext", "--types", "node", "--strict", "false"];
  flags.push("--jsx", "react-jsx");
  const { stdout, stderr } = await start(join(ROOT, "node_modules/.bin/tsc"), [...flags, ...files], { cwd }).ended;
  const errors = stdout.split("\n").filter((line) => /error TS/.test(line));
  // The parts of programs use names that the reader supplies, so these errors show that the compiler has run.
  const undeclared = /TS(2304|2552|18004):/;
  const untypedJson = /does not exist on type '\{\}'/;
  expect(
    errors.filter((line) => undeclared.test(line)),
    stderr,
  ).not.toEqual([]);
  expect(errors.filter((line) => !undeclared.test(line) && !untypedJson.test(line))).toEqual([]);
});

const isSettings = ({ code }) => /^(url|store|notify|oidc|retention):/m.test(code);
const workspace = makeWorkspace();

test.each(samplesIn("yaml").filter((sample) => !isSettings(sample)))(
  "$place is a policy that passes its tests",
  async ({ code }) => {
    const policy = await parsePolicy({ text: code, file: `${workspace.cwd}/holdpoint.yaml` });
    expect((await runTests(policy, workspace.machine)).filter(({ passed }) => !passed)).toEqual([]);
  },
);

const VARIABLES = {
  DATABASE_URL: "postgres://holdpoint@db.example.com/app",
  BILLING_SECRET: `whsec_${"A".repeat(44)}`,
  NTFY_URL: "https://ntfy.example.com/approvals",
  SLACK_BOT_TOKEN: "xoxb-1",
  SLACK_APP_TOKEN: "xapp-1",
};

test.each(samplesIn("yaml").filter(isSettings))("$place is a settings file that loads", async ({ code }) => {
  onTestFinished(() => vi.unstubAllEnvs());
  for (const [, name] of code.matchAll(/env: (\w+)/g)) vi.stubEnv(name, VARIABLES[name] ?? "secret");
  const file = join(scratchFolder(), "server.yaml");
  writeFileSync(file, code);
  await expect(built("wiring/settings-file.js").readSettingsFile(file)).resolves.toBeTypeOf("object");
});

test.each(samplesIn("json"))("$place is JSON", ({ code }) => {
  expect(() => JSON.parse(code)).not.toThrow();
});

test.each(samplesIn("sh"))("$place is bash", ({ code }) => {
  expect(spawnSync("bash", ["-n"], { input: code, encoding: "utf8" })).toMatchObject({ status: 0, stderr: "" });
});
