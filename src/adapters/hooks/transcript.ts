import { closeSync, openSync, readSync, statSync } from "node:fs";

/** Zero for anything but a file: opening a pipe would hang. */
export function sizeOf(transcript: string | undefined): number {
  try {
    const stats = statSync(transcript ?? "");
    return stats.isFile() ? stats.size : 0;
  } catch {
    return 0;
  }
}

/** The last `mostBytes` of a host's transcript that come after the offset `from`. Empty if it cannot be read. */
export function tailOf(transcript: string | undefined, mostBytes: number, from = 0): string {
  const size = sizeOf(transcript);
  if (!transcript || size <= from) return "";
  try {
    const bytes = Buffer.allocUnsafe(Math.min(size - from, mostBytes));
    const descriptor = openSync(transcript, "r");
    const length = readSync(descriptor, bytes, 0, bytes.length, size - bytes.length);
    closeSync(descriptor);
    return bytes.toString("utf8", 0, length);
  } catch {
    return "";
  }
}
