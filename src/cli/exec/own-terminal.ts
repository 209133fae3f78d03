import { execFileSync } from "node:child_process";
import { openSync, readFileSync } from "node:fs";
import { isatty, ReadStream, WriteStream } from "node:tty";

function processGroups(): (string | undefined)[] {
  if (process.platform === "linux") {
    const stat = readFileSync("/proc/self/stat", "utf8");
    const [, , own, , , foreground] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [own, foreground];
  }
  return execFileSync("ps", ["-o", "pgid=,tpgid=", "-p", String(process.pid)], { encoding: "utf8" })
    .trim()
    .split(/\s+/);
}

/** Whether a terminal's keys reach this process. A background job that read them would be stopped. */
export function isInForeground(): boolean {
  try {
    const [own, foreground] = processGroups();
    return own === foreground;
  } catch {
    return false;
  }
}

/** The terminal, opened apart from the standard streams: those belong to the held command, and never approve it. */
export function openOwnTerminal(): { input: ReadStream; output: WriteStream } | undefined {
  if (!(isatty(0) || isatty(2)) || !isInForeground()) return undefined;
  try {
    return { input: new ReadStream(openSync("/dev/tty", "r")), output: new WriteStream(openSync("/dev/tty", "w")) };
  } catch {
    return undefined;
  }
}
