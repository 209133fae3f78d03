// What the shell tool's tests need: bubblewrap, and an SSH server that they start themselves.
import { spawnSync } from "node:child_process";
import { asRoot, findProgram, provide } from "./system-packages.mjs";

export function provideBubblewrap() {
  const trial = "--unshare-all --unshare-user --disable-userns --ro-bind / / --proc /proc true".split(" ");
  const bindsDescriptors = () => String(spawnSync("bwrap", ["--help"]).stdout).includes("--bind-fd");
  const find = () => spawnSync("bwrap", trial).status === 0 && bindsDescriptors();
  const prepare = () => !findProgram("bwrap");
  const otherwise = " with --bind-fd (0.10, or Debian 12's), and allow it user namespaces";
  return provide({ find, prepare, packages: ["bubblewrap"], suites: "the sandbox's suites", otherwise });
}

export function findSshServer() {
  return findProgram("sshd", ["/usr/sbin"]);
}

/** Debian starts a server that it installs, unless this file is there. */
function keepServiceOff() {
  const file = "/etc/ssh/sshd_not_to_be_run";
  const made = asRoot("mkdir", "-p", "/etc/ssh") && asRoot("touch", file);
  if (made) console.error(`Made ${file}, which keeps the system's SSH service from starting.`);
  return made;
}

export function provideSshServer() {
  const packages = ["openssh-server"];
  return provide({ find: findSshServer, prepare: keepServiceOff, packages, suites: "the SSH suite" });
}
