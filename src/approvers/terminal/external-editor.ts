import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, open, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The text as the user's editor leaves it. Rejects if the editor fails. */
export async function editInEditor(text: string, signal: AbortSignal): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const folder = await mkdtemp(join(tmpdir(), "holdpoint-"));
  const file = join(folder, "arguments.json");
  // Our own standard streams may be pipes that belong to a held command.
  const terminal = await open("/dev/tty", "r+").catch(() => undefined);
  try {
    await writeFile(file, text, { mode: 0o600 });
    const stdio = terminal ? [terminal.fd, terminal.fd, terminal.fd] : "inherit";
    // The variable may hold flags, so a shell reads it. The file's name goes beside it, as data.
    const [code] = await once(spawn("sh", ["-c", `exec ${editor} "$1"`, "sh", file], { stdio, signal }), "exit");
    if (code !== 0) throw new Error(`The editor (${editor}) exited with code ${code}, so nothing was changed.`);
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
  } finally {
    await terminal?.close();
    await rm(folder, { recursive: true, force: true });
  }
}
