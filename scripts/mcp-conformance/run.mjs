// Runs the official MCP conformance suite against our fixture server, directly and through the proxy, and fails
// unless every check ends the same way. It needs Node 22 or later, and installs the suite in a scratch folder.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const SUITE = "@modelcontextprotocol/conformance";
const SUITE_VERSION = "0.2.0-alpha.12";
const REVISIONS = ["2025-11-25", "2026-07-28"];
const CLI = fileURLToPath(new URL("../../dist/cli/main.cjs", import.meta.url));
const FIXTURE = fileURLToPath(new URL("fixture.mjs", import.meta.url));

if (Number.parseInt(process.versions.node, 10) < 22) {
  console.error("The conformance suite needs Node 22 or later.");
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), "holdpoint-conformance-"));
const suite = join(scratch, "node_modules", SUITE);
const token = randomUUID();
const children = [];

/** Starts a server, and gives the URL that it prints. */
function start(...args) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("HOLDPOINT_"));
  const env = { ...Object.fromEntries(inherited), HOLDPOINT_HOME: scratch, HOLDPOINT_MCP_TOKEN: token };
  const child = spawn(process.execPath, args, { cwd: scratch, env, stdio: ["ignore", "inherit", "pipe"] });
  children.push(child);
  return new Promise((resolve, reject) => {
    let said = "";
    child.stderr.on("data", (text) => {
      said += text;
      const url = /(http:\S+)\n/.exec(said)?.[1];
      if (url) resolve(url);
    });
    child.on("exit", () => reject(new Error(said)));
  });
}

/** The suite cannot send a token, so this adds the one header and changes nothing else. */
async function withToken(url) {
  const server = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const onward = request(url, { method: incoming.method, headers, agent: false }, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(outgoing);
    });
    incoming.pipe(onward).on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

/** How each check of the revision's scored scenarios ended, by scenario and check. */
async function score(url, revision) {
  const out = mkdtempSync(join(scratch, "results-"));
  const args = [join(suite, "dist/index.js"), "server", "--url", url, "--requirements", revision, "-o", out];
  await once(spawn(process.execPath, args, { stdio: "ignore" }), "exit");
  const requirements = readFileSync(join(suite, "requirements", `${revision}.yaml`), "utf8");
  const { server: scenarios } = (await import("yaml")).parse(requirements);
  const checks = new Map();
  for (const scenario of scenarios) {
    const folder = readdirSync(out).find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
    if (!folder) throw new Error(`The suite left no result for ${scenario}.`);
    const found = JSON.parse(readFileSync(join(out, folder, "checks.json"), "utf8"));
    for (const [index, check] of found.filter(({ status }) => status !== "INFO").entries())
      checks.set(`${scenario} ${index + 1} ${check.id}`, check);
  }
  return checks;
}

async function compare() {
  const install = ["install", "--prefix", scratch, "--ignore-scripts", "--silent", `${SUITE}@${SUITE_VERSION}`];
  execFileSync("npm", install, { stdio: "inherit" });
  writeFileSync(join(scratch, "holdpoint.yaml"), "allow: [mcp__fixture__*]\n");
  const direct = await start(FIXTURE, "--http");
  const proxy = async (...to) => withToken(await start(CLI, "mcp", "--name", "fixture", "--listen", "0", ...to));
  const routes = {
    direct,
    "proxy to HTTP": await proxy("--url", direct),
    "proxy to stdio": await proxy("--", process.execPath, FIXTURE),
  };
  let same = true;
  for (const revision of REVISIONS) {
    let expected;
    for (const [route, url] of Object.entries(routes)) {
      const checks = await score(url, revision);
      expected ??= checks;
      const passed = [...checks.values()].filter(({ status }) => status === "SUCCESS").length;
      console.log(`${revision}  ${route.padEnd(14)}  ${passed} of ${checks.size} checks passed`);
      for (const key of new Set([...expected.keys(), ...checks.keys()])) {
        const { status = "MISSING", errorMessage = "" } = checks.get(key) ?? {};
        const differs = status !== expected.get(key)?.status;
        if (differs || status !== "SUCCESS") console.log(`    ${status} ${key} ${errorMessage}`);
        same &&= !differs;
      }
    }
  }
  return same;
}

try {
  const same = await compare();
  console.log(same ? "Every check ended the same way on every route." : "The routes differ.");
  process.exitCode = same ? 0 : 1;
} finally {
  const running = children.filter((child) => child.kill());
  await Promise.all(running.map((child) => once(child, "exit")));
  rmSync(scratch, { recursive: true, force: true });
}
