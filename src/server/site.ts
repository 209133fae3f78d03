// Where the server is reached. A page from anywhere else must not be able to act in a signed-in browser.
import { isIP } from "node:net";
import { HoldpointError } from "../core/errors.js";
import { parseServerUrl } from "../schema/urls.js";
import { clip } from "../text/visible.js";

export interface Site {
  /** As people's browsers have it. Absent where it was not given. */
  origin?: string;
  /** The path under which it is mounted, with no slash at its end. */
  prefix: string;
  secure: boolean;
  hostnames: string[];
}

export function siteAt(text: string | undefined, hosts: readonly string[]): Site {
  const hostnames = hosts.map((host) => host.toLowerCase().replace(/:\d+$/, ""));
  if (text === undefined) return { prefix: "", secure: false, hostnames };
  const { origin, pathname, protocol, hostname } = parseServerUrl(text);
  const prefix = pathname.replace(/\/+$/, "");
  return { origin, prefix, secure: protocol === "https:", hostnames: [hostname, ...hostnames] };
}

/** The path beneath the prefix. A proxy or a framework may have taken that off already. */
export function pathWithin({ prefix }: Site, path: string): string {
  return path === prefix || path.startsWith(`${prefix}/`) ? path.slice(prefix.length) || "/" : path;
}

function hostOf(request: Request): string {
  return (request.headers.get("host") ?? new URL(request.url).host).toLowerCase();
}

/** Prevents DNS rebinding: anybody can point their own name at this machine, and their page would count as ours. */
export function requireKnownHost({ hostnames }: Site, request: Request): void {
  const hostname = hostOf(request).replace(/:\d*$/, "");
  if (hostname === "localhost" || isIP(hostname.replace(/^\[(.*)\]$/, "$1")) || hostnames.includes(hostname)) return;
  const hint = "Give it its public address with --url, or another name with --allow-host.";
  throw new HoldpointError("forbidden", `This server does not answer to "${clip(hostname, 100)}". ${hint}`);
}

/** Prevents CSRF. SameSite lets in other ports and subdomains of the site, and Hono's `csrf` checks only form posts. */
export function requireSameOrigin(site: Site, request: Request): void {
  const origin = request.headers.get("origin");
  const host = hostOf(request);
  const own = site.secure ? [site.origin, `https://${host}`] : [site.origin, `http://${host}`, `https://${host}`];
  const fetchedFrom = request.headers.get("sec-fetch-site") ?? "none";
  if ((origin === null || own.includes(origin)) && ["none", "same-origin"].includes(fetchedFrom)) return;
  throw new HoldpointError("forbidden", "A page from another origin cannot use this API. Behind a proxy, set --url.");
}
