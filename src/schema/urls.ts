import { HoldpointError } from "../core/errors.js";
import type { ReviewerEndpoint } from "../core/review.js";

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

/** Nobody on the network can read or change what is sent there. */
export function isPrivateChannel({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname));
}

/** What is wrong with an endpoint, and in which field. Never quotes a value, which may be a key in the wrong place. */
export function endpointFault({ url, apiKeyEnv }: ReviewerEndpoint): ["url" | "apiKeyEnv", string] | undefined {
  if (apiKeyEnv !== undefined && !/^[A-Z_][A-Z\d_]{0,63}$/.test(apiKeyEnv))
    return ["apiKeyEnv", "apiKeyEnv must be the name of an environment variable, in capitals, and never the key"];
  if (url === undefined) return undefined;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return ["url", "url must begin with https:// or http://"];
  const { username, password, search, hash } = new URL(url);
  if (username || password || search || hash)
    return ["url", "url must hold no user, password or query. Name the key's variable in apiKeyEnv"];
  if (apiKeyEnv !== undefined && !isPrivateChannel(new URL(url)))
    return ["url", "a key is sent only over https, or to this machine"];
  return undefined;
}
