import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, open, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ApproverContext } from "../../core/approver.js";
import { describeError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import type { CallCard } from "../../core/request.js";
import { parseJsonText } from "../../schema/plain-json.js";
import { inertJson, visible } from "../../text/visible.js";
import { type Keyboard, NoAnswer } from "./keyboard.js";
import type { Screen } from "./screen.js";

/** The text as the user's editor leaves it. Rejects if the editor fails. */
async function editInEditor(text: string, signal: AbortSignal): Promise<string> {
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

export interface DialogContext extends ApproverContext {
  keyboard: Keyboard;
  screen: Screen;
}

/** A call as the approver has it so far. */
export interface EditedCall {
  card: CallCard;
  /** The edit as typed, which may hold a secret that the card masks. */
  args?: JsonObject;
  /** Text that was refused, kept so that the next try starts from it. */
  refused?: string;
}

/** Lets the approver change the arguments: in place for a one-line command, else as JSON in their editor. */
export async function editCall(
  { keyboard, screen, signal, tryEdit }: DialogContext,
  draft: EditedCall,
): Promise<EditedCall> {
  const { card, args: current = card.args } = draft;
  const name = card.commandArgument;
  const command = name && card.editable.includes(name) ? current[name] : undefined;
  const inline = name && typeof command === "string" && visible(command) === command ? { name, command } : undefined;
  let text: string | undefined;
  try {
    text = inline
      ? await keyboard.line("$ ", draft.refused ?? inline.command)
      : await keyboard.withoutRawMode(() => editInEditor(draft.refused ?? `${inertJson(current, 2)}\n`, signal));
    if (!text?.trim()) return { ...draft, refused: undefined };
    // The ledger applies the real limits.
    const unlimited = { ...DEFAULT_LIMITS, argumentBytes: Infinity, argumentDepth: 1000 };
    const args = inline ? { ...current, [inline.name]: text } : (parseJsonText(text, unlimited) as JsonObject);
    return { card: await tryEdit({ call: card.id, args }), args };
  } catch (error) {
    if (error instanceof NoAnswer || signal.aborted) throw new NoAnswer();
    await screen.print(screen.style.red(visible(describeError(error))), "The call is as it was before this edit.");
    return { ...draft, refused: text ?? draft.refused };
  }
}
