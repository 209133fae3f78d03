// Builds examples/nextjs as its user would, against the packed package, and runs the standalone output on its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };

export function build(folder) {
  const [source, deployed] = [join(folder, "source"), join(folder, "deployed")];
  const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  cpSync("examples/nextjs", source, { recursive: true });
  const [{ filename }] = JSON.parse(npm(".", "pack", "--ignore-scripts", "--json", "--pack-destination", folder));
  rmSync(join(source, "node_modules/holdpoint"), { recursive: true, force: true });
  rmSync(join(source, "package-lock.json"), { force: true });
  npm(source, "install", "--no-audit", "--no-fund", "--loglevel=error", "--no-package-lock", join(folder, filename));
  const store = { HOLDPOINT_STORE: join(folder, "build.db") };
  execFileSync("npm", ["run", "build"], { cwd: source, env: { ...env, ...store }, stdio: "inherit" });
  // Away from the sources and their node_modules, so that only what Next.js has traced can be found.
  rmSync(deployed, { recursive: true, force: true });
  cpSync(join(source, ".next/standalone"), deployed, { recursive: true, verbatimSymlinks: true });
  cpSync(join(source, ".next/static"), join(deployed, ".next/static"), { recursive: true });
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export async function serve(folder) {
  const [data, port] = [join(folder, "data"), await freePort()];
  rmSync(data, { recursive: true, force: true });
  mkdirSync(data);
  const [url, payments] = [`http://127.0.0.1:${port}`, join(data, "payments.log")];
  const settings = { PORT: port, HOSTNAME: "127.0.0.1", HOLDPOINT_STORE: join(data, "store.db"), PAYMENTS: payments };
  let child;
  async function start() {
    const options = {
      cwd: join(folder, "deployed"),
      env: { ...env, ...settings },
      stdio: ["ignore", "ignore", "inherit"],
    };
    child = spawn(process.execPath, ["server.js"], options);
    while (!(await fetch(url).then(Boolean, () => false))) {
      if (child.exitCode !== null) throw new Error("The standalone server did not start.");
      await sleep(100);
    }
  }
  const kill = () => child.kill("SIGKILL") && once(child, "exit");
  await start();
  return {
    url,
    start,
    kill,
    /** The amounts that were really paid on an order. */
    paid: (order) =>
      (existsSync(payments) ? readFileSync(payments, "utf8").split("\n") : [])
        .map((line) => line.split(" "))
        .flatMap(([, each, amount]) => (each === order ? Number(amount) : [])),
  };
}
