import { HoldpointError } from "./errors.js";

/** A server's address, with the path that it is mounted under. A wrong one is not quoted: it may hold a password. */
export function parseServerUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isPlain = url && !(url.username || url.password || url.search || url.hash) && !url.pathname.includes(";");
  if (isPlain && /^https?:$/.test(url.protocol)) return url;
  throw new HoldpointError("invalid_input", "The server's URL must be like https://example.com/approvals.");
}

/** The same however it was written. */
export function serverAddress(text: string): string {
  return parseServerUrl(text).href.replace(/\/+$/, "");
}
