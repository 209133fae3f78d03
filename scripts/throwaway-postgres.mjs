// A PostgreSQL of its own for tests: on loopback, in a temporary folder, and gone with the process that made it.
import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { findProgram, provide } from "./system-packages.mjs";

const DEBIAN = "/usr/lib/postgresql";

/** The folder of the newest installed server's programs. */
export function findPostgres() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  const folders = versions.map((version) => join(DEBIAN, version, "bin"));
  const initdb = findProgram("initdb", folders);
  return initdb && dirname(initdb);
}

export function providePostgres(suites, otherwise) {
  return provide({ find: findPostgres, packages: ["postgresql"], suites, otherwise });
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A temporary folder, and the `spawn` options of the user who owns it. These servers refuse to run as root. */
export function unprivilegedFolder() {
  const cwd = mkdtempSync(join(tmpdir(), "holdpoint-postgres-"));
  if (process.getuid?.() !== 0) return { cwd };
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  chownSync(cwd, uid, gid);
  return { cwd, uid, gid };
}

// Closing the shell's input sends the server the signal, so it ends even if this process is killed.
const WHILE_PARENT_LIVES =
  'exec 3<&0; "$@" & server=$!; (read signal <&3 || signal=QUIT; kill -$signal $server) & wait $server';

/** Starts a server that `url` will reach, and gives the function that stops it with a signal. */
export async function serveDatabase(url, command, options) {
  const child = spawn("sh", ["-c", WHILE_PARENT_LIVES, "sh", ...command], {
    ...options,
    stdio: ["pipe", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => {
    log = (log + text).slice(-4000);
  });
  child.stdin.on("error", () => {});
  const exited = once(child, "exit");
  for (;;) {
    if (child.exitCode !== null) throw new Error(`${command[0]} did not start:\n${log}`);
    const client = new pg.Client(url).on("error", () => {});
    if (
      await client.connect().then(
        () => client.end().then(() => true),
        () => false,
      )
    )
      break;
    await setTimeout(25);
  }
  return async (signal) => {
    child.stdin.end(`${signal}\n`);
    await exited;
  };
}

/** `settings` are the server's own, such as `{ fsync: "off" }`. */
export async function startPostgres(settings = {}) {
  const bin = findPostgres();
  const owner = unprivilegedFolder();
  const [data, passwordFile] = [join(owner.cwd, "data"), join(owner.cwd, "password")];
  // With a password, since any user of this machine can reach loopback.
  const password = randomBytes(16).toString("hex");
  writeFileSync(passwordFile, password);
  const setup = [
    "-D",
    data,
    "-U",
    "holdpoint",
    "-A",
    "md5",
    "--pwfile",
    passwordFile,
    "-E",
    "UTF8",
    "--no-locale",
    "-N",
  ];
  await promisify(execFile)(join(bin, "initdb"), setup, owner);

  const port = await freePort();
  const url = `postgres://holdpoint:${password}@127.0.0.1:${port}/postgres`;
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", max_connections: 200, ...settings };
  const command = [join(bin, "postgres"), "-D", data, ...Object.entries(all).flatMap((each) => ["-c", each.join("=")])];
  let stop;
  const server = {
    url,
    data,
    async start() {
      stop = await serveDatabase(url, command, owner);
    },
    /** As a crash does: nothing is written out, and the next start recovers from the log. */
    crash: () => stop("QUIT"),
    async remove() {
      await server.crash();
      rmSync(owner.cwd, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}
