import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { HoldpointError } from "../core/errors.js";

async function askWithoutEcho(question: string): Promise<string> {
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  process.stderr.write(question);
  try {
    return await new Promise((resolve, reject) => {
      terminal.once("line", resolve);
      terminal.once("close", () => reject(new HoldpointError("invalid_input", "No password was given.")));
    });
  } finally {
    terminal.close();
    process.stderr.write("\n");
  }
}

/** From the terminal without echo, or else the first line of standard input. Never from a flag, which others can list. */
export async function readPassword({ confirm = false } = {}): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).split(/\r?\n/)[0] ?? "";
  const password = await askWithoutEcho("Password: ");
  if (!confirm || password === (await askWithoutEcho("Again: "))) return password;
  throw new HoldpointError("invalid_input", "The two passwords differ.");
}
