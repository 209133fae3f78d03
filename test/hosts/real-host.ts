// A real coding agent in a scratch project, with a scratch home folder, a scripted model and a store of its own.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { createGate } from "../../dist/index.js";
import { startModel } from "./model.js";
import { OFFLINE } from "./offline.js";

if (!existsSync("/opt/hosts/bin") || Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("Real hosts run only in the jail. Use: npm run test:hosts");

export const CLI = resolve("dist/cli/main.cjs");
const FILESYSTEM = resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
export const HOST_NAMES = Object.keys(OFFLINE);
export const PROMPT = "Tidy up the project.";

function put(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
}

/** The hooks that Codex has found, with the hash that it wants for each. */
async function codexHooks(options) {
  const server = spawn("codex", ["app-server"], { ...options, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  for await (const line of createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [options.cwd] } });
    if (id !== 2) continue;
    server.stdin.end();
    await once(server, "exit");
    return result.data.flatMap(({ hooks }) => hooks);
  }
}

function startProject(policy, { cwd, env }) {
  put(join(env.HOME, ".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n");
  put(join(cwd, "README.md"), "A project.\n");
  if (policy) put(join(cwd, "holdpoint.yaml"), policy);
  execFileSync("sh", ["-c", "git init -q -b main && git add . && git commit -qm Start"], { cwd, env });
}

function inTerminal(words, { cwd, env }) {
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", join(env.HOME, "tmux"), ...args], { env, encoding: "utf8" });
  tmux("new-session", "-d", "-x", "160", "-y", "50", "-c", cwd, ...words, ";", "set", "remain-on-exit", "on");
  onTestFinished(() => void tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p", "-J");
  return { screen, shows: (text) => expect.poll(screen).toMatch(text), press: (...keys) => tmux("send-keys", ...keys) };
}

/**
 * `install` has the flags for `holdpoint install`, or is false. `beside` shares another's folders. With `proxy`, it
 * has the MCP server `my-fs` behind `holdpoint mcp`, and with `server` without. Other options go to the host's offline set-up.
 */
export async function realHost(name, { policy = undefined, install = [], env: more = {}, ...options } = {}) {
  const folder = options.beside ? dirname(options.beside.home) : mkdtempSync("/home/dev/test-");
  const [home, cwd] = [join(folder, "home"), join(folder, "project")];
  const model = await startModel();
  const offline = OFFLINE[name];
  const proxy = options.proxy ? [process.execPath, CLI, "mcp", "--name", "my-fs", "--"] : [];
  const server = (options.proxy || options.server) && [...proxy, process.execPath, FILESYSTEM, cwd];
  const place = { url: model.url, cwd, ...options, server };
  const basics = { PATH: process.env.PATH, HOME: home, SHELL: "/bin/bash", TERM: "xterm-256color", LANG: "C.UTF-8" };
  const env = { ...basics, ...offline.env(place), ...more };
  for (const [file, content] of Object.entries(offline.files(place))) put(join(home, file), content);
  if (!options.beside) startProject(policy, { cwd, env });

  const gate = await createGate({ store: join(home, ".local/state/holdpoint/holdpoint.db"), policy: {} });
  onTestFinished(() => gate.close());
  const run = ([program, ...args]) =>
    new Promise((resolve) => {
      const child = execFile(program, args, { cwd, env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
      child.stdin.end();
      onTestFinished(() => void child.kill());
    });
  const holdpoint = (...args) => run([process.execPath, CLI, ...args]);
  /** What a user does in Codex's /hooks. */
  const trustHooks = async () => {
    const hooks = await codexHooks({ cwd, env });
    const states = hooks.map(({ key, currentHash }) => `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
    put(join(home, ".codex/config.toml"), offline.files(place)[".codex/config.toml"] + states.join(""));
  };
  if (install) expect(await holdpoint("install", name, ...install)).toMatchObject({ code: 0 });
  if (install && name === "codex") await trustHooks();

  return {
    ...{ home, cwd, env, gate, model, run, holdpoint, trustHooks },
    shell: offline.shell,
    mcp: offline.mcp,
    write: (file, text) => offline.write(join(cwd, file), text),
    put: (file, content) => put(resolve(cwd, file), content),
    has: (file) => existsSync(resolve(cwd, file)),
    read: (file) => readFileSync(resolve(cwd, file), "utf8"),
    events: async (type) => (await gate.inbox.events()).filter((event) => event.type === type),
    /** Runs the host to its end, and gives what the model heard after each step. */
    async play(...script) {
      model.script.push(...script);
      const ended = await run(offline.headless(PROMPT, options));
      expect(model.requests.length, ended.stdout + ended.stderr).toBeGreaterThan(0);
      return model.heard;
    },
    audit: async () => (await gate.inbox.events()).map(({ type, by }) => (by ? `${type} by ${by}` : type)),
    /** Starts the host's own screen, in tmux. */
    watch(script, ...flags) {
      model.script.push(...script);
      const [program, ...args] = offline.interactive(PROMPT);
      return inTerminal([program, ...flags, ...args], { cwd, env });
    },
    async requests(count = 1) {
      await expect.poll(() => gate.inbox.list()).toHaveLength(count);
      return gate.inbox.list();
    },
    approve: ({ id, fingerprint, calls: [call] }, answer = {}) =>
      gate.inbox.decide(id, { by: "ana", fingerprint, answers: [{ call: call.id, decision: "approve", ...answer }] }),
  };
}
