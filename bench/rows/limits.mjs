// Input far past each limit, given to the library and to a server, each with a small heap.

import { fork } from "node:child_process";
import { once } from "node:events";
import { report, shown } from "../measure.mjs";

export default async function limits() {
  const child = fork(new URL("../oversized.mjs", import.meta.url), { execArgv: [] });
  child.on("message", ({ what, answer, ms }) => report(what, { measured: shown(ms, " ms"), baseline: answer }));
  [process.exitCode] = await once(child, "exit");
}
