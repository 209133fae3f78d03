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

function read(transcript: string, start: number, length: number): string {
  try {
    const bytes = Buffer.allocUnsafe(length);
    const descriptor = openSync(transcript, "r");
    const count = readSync(descriptor, bytes, 0, length, start);
    closeSync(descriptor);
    return bytes.toString("utf8", 0, count);
  } catch {
    return "";
  }
}

/** The first `maxBytes` of a host's transcript. Empty if it cannot be read. */
export function headOf(transcript: string | undefined, maxBytes: number): string {
  const length = Math.min(sizeOf(transcript), maxBytes);
  return transcript && length > 0 ? read(transcript, 0, length) : "";
}

/** The last `maxBytes` of a host's transcript that come after the offset `from`. Empty if it cannot be read. */
export function tailOf(transcript: string | undefined, maxBytes: number, from = 0): string {
  const size = sizeOf(transcript);
  const length = Math.min(size - from, maxBytes);
  return transcript && length > 0 ? read(transcript, size - length, length) : "";
}
