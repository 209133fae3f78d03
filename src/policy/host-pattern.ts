import type { FetchPart } from "../core/footprint.js";
import { hostOf } from "../footprint/urls.js";
import { Mistake } from "./mistake.js";

export interface HostPattern {
  /** Empty for any host. */
  host: string;
  /** It means the host's subdomains, and not the host. */
  subdomains: boolean;
  port?: number | undefined;
}

export function parseHostPattern(text: string): HostPattern {
  if (text === "*") return { host: "", subdomains: true };
  const [, star, host = "", port] = /^(\*\.)?([^\s/\\*@:?#[\],]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i.exec(text) ?? [];
  if (host !== "" && !host.startsWith(".") && URL.canParse(`http://${host}`))
    return {
      host: hostOf(new URL(`http://${host}`)),
      subdomains: Boolean(star),
      port: port ? Number(port) : undefined,
    };
  const bare = text.replace(/^(domain:|\w+:\/\/)/, "").split("/")[0];
  const hint = bare && bare !== text ? `Did you mean Fetch(${bare})?` : "Write example.com, *.example.com or *";
  throw new Mistake(`Fetch(${text}) does not name a host. ${hint}`);
}

export function meetsHost({ host, subdomains, port }: HostPattern, part: FetchPart): boolean {
  if (port !== undefined && part.port !== undefined && port !== part.port) return false;
  return subdomains ? host === "" || part.host.endsWith(`.${host}`) : part.host === host;
}

export function allowsHost(pattern: HostPattern, part: FetchPart): boolean {
  return isWeb(part) && meetsHost(pattern, part);
}

export function isWeb({ scheme }: FetchPart): boolean {
  return scheme === "http" || scheme === "https";
}
