// `npm run test:hosts`: installs pinned copies of the real coding agents, and runs this folder's tests in a jail.
// The jail has loopback alone, an empty environment and none of this machine's settings, so that no agent can find
// an account or reach a service. Arguments go to vitest. `--record` also rewrites test/hooks/recorded.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { PINNED } from "./pinned.mjs";

const PROJECT = resolve(import.meta.dirname, "../..");
const CACHE = process.env.HOLDPOINT_TEST_HOSTS || join(tmpdir(), "holdpoint-hosts");
const NOBODY = 65534;
const ETC = {
  passwd: "dev:x:1000:1000::/home/dev:/bin/bash\n",
  group: "dev:x:1000:\n",
  hosts: "127.0.0.1 localhost\n",
};

/** Gives the folder. Without the packages' scripts, which would run outside the jail. */
function install({ name, version }) {
  const folder = join(CACHE, `${name.replace("@", "").replace("/", "-")}-${version}`);
  if (existsSync(join(folder, "package-lock.json"))) return folder;
  mkdirSync(folder, { recursive: true });
  const args = ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", `${name}@${version}`];
  execFileSync("npm", args, { stdio: "inherit" });
  return folder;
}

function hostMounts() {
  return Object.entries(PINNED).flatMap(([host, pinned]) => [
    ...["--ro-bind", install(pinned), `/opt/hosts/${host}`],
    ...["--symlink", `/opt/hosts/${host}/node_modules/${pinned.file}`, `/opt/hosts/bin/${pinned.program}`],
  ]);
}

const missing = ["bwrap", "tmux", "zsh", "git"].filter((name) => spawnSync("sh", ["-c", `command -v ${name}`]).status);
if (process.platform !== "linux" || missing.length > 0) {
  console.error(`The real hosts run only in a jail, which needs Linux and: ${missing.join(", ") || "bwrap"}.`);
  process.exit(1);
}

const etc = mkdtempSync(join(tmpdir(), "holdpoint-jail-"));
for (const [name, text] of Object.entries(ETC)) writeFileSync(join(etc, name), text);
chmodSync(etc, 0o755);
const recordings = join(etc, "recorded");
mkdirSync(recordings);
chmodSync(recordings, 0o777);
const node = realpathSync(process.execPath);
const nodeRoot = dirname(dirname(node));
const record = process.argv.includes("--record");
const jail = [
  ...["--unshare-all", "--uid", "1000", "--gid", "1000", "--die-with-parent", "--new-session"],
  ...["--ro-bind", "/usr", "/usr", "--ro-bind", nodeRoot, nodeRoot, "--proc", "/proc", "--dev", "/dev"],
  ...["bin", "sbin", "lib", "lib64"].flatMap((name) => ["--symlink", `usr/${name}`, `/${name}`]),
  ...Object.keys(ETC).flatMap((name) => ["--ro-bind", join(etc, name), `/etc/${name}`]),
  ...["/etc/alternatives", "/etc/ld.so.cache"].flatMap((path) => ["--ro-bind-try", path, path]),
  ...["--tmpfs", "/tmp", "--tmpfs", "/home/dev", "--ro-bind", PROJECT, "/opt/holdpoint", "--chdir", "/opt/holdpoint"],
  ...(record ? ["--bind", recordings, "/opt/recorded"] : []),
  ...hostMounts(),
  ...["--setenv", "PATH", `/opt/hosts/bin:${dirname(node)}:/usr/bin`, "--setenv", "HOME", "/home/dev"],
  ...(process.stdout.isTTY ? [] : ["--setenv", "NO_COLOR", "1"]),
];
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/hosts/vitest.config.mjs"];
const rest = ["--configLoader", "native", ...process.argv.slice(2).filter((word) => word !== "--record")];
const { status } = spawnSync("env", ["-i", "bwrap", ...jail, node, ...vitest, ...rest], {
  stdio: ["ignore", "inherit", "inherit"],
  // Never as root, for whom bubblewrap also covers parts of /proc, so that no sandbox could start inside.
  ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }),
});
if (record) cpSync(recordings, join(PROJECT, "test/hooks/recorded"), { recursive: true });
rmSync(etc, { recursive: true });
process.exit(status ?? 1);
