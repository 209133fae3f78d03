import { once } from "node:events";
import { styleFor } from "../approvers/terminal/style.js";
import { shortId } from "../core/ids.js";
import type { ApprovalRequest, CallCard } from "../core/request.js";
import { formatDuration } from "../text/duration.js";
import { clip, inertJson, visible } from "../text/visible.js";

/** Waits for a slow reader, so that a long listing is not held in memory. The text must have its control characters escaped. */
export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

export async function print(...lines: string[]): Promise<void> {
  if (lines.length > 0) await write(`${lines.join("\n")}\n`);
}

/** The data as JSON if asked for, else the lines made from it. */
export function printData(json: boolean | undefined, data: unknown, lines: () => string[]): Promise<void> {
  return json ? print(inertJson(data, 2)) : print(lines().join("\n"));
}

/** Aligned columns. The last is a summary, and is cut to fit a terminal. */
export function table(heads: string[], rows: string[][]): string[] {
  const style = styleFor(process.stdout);
  const cells = [heads, ...rows].map((row) => row.map(visible));
  const widths = heads.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return cells.map((row, index) => {
    const lead = row
      .slice(0, -1)
      .map((cell, column) => `${cell.padEnd(widths[column] ?? 0)}  `)
      .join("");
    const line = lead + clip(row.at(-1) ?? "", Math.max(Math.min(style.columns - lead.length, 200), 20));
    return index === 0 ? style.dim(line) : line;
  });
}

export function counted(count: number, thing: string): string {
  return `${count} ${thing}${count === 1 ? "" : "s"}`;
}

export function age(time: string): string {
  return formatDuration(Date.now() - Date.parse(time));
}

/** A call in a few words. Not for deciding on: it may be cut. */
export function summarise({
  tool,
  args,
  commandArgument,
}: Pick<CallCard, "tool" | "args" | "commandArgument">): string {
  const command = commandArgument && args[commandArgument];
  return `${tool} ${clip(typeof command === "string" ? command : JSON.stringify(args), 200)}`;
}

export function printDecided(
  json: boolean | undefined,
  verb: string,
  request: ApprovalRequest & { notices?: string[] },
): Promise<void> {
  const summary = `${verb} ${shortId(request.id)}: ${request.calls.map(summarise).join("; ")}`;
  return printData(json, request, () => [summary, ...(request.notices ?? [])].map(visible));
}
