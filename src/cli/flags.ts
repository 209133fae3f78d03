import { InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../text/duration.js";

export interface StoreFlags {
  store?: string;
}

export interface DataFlags extends StoreFlags {
  json?: boolean;
}

export function storeOption(): Option {
  return new Option("--store <location>", "a SQLite file or a postgres:// URL (default: HOLDPOINT_STORE)");
}

export function jsonOption(): Option {
  return new Option("--json", "print JSON");
}

export function durationFlag(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("Write a duration with its unit, such as 30s, 5m or 2h.");
  return ms;
}

export function countFlag(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Write a whole number above 0.");
  return Number(text);
}

/** For a command's help. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
