import { InvalidArgumentError } from "commander";
import { HoldpointError } from "../../core/errors.js";

export interface McpFlags {
  name?: string;
  wait?: number;
  url?: string;
  header?: string[];
  listen?: { host: string; port: number };
  policy?: string;
  store?: string;
}

export function urlFlag(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href;
  throw new InvalidArgumentError("Write an http or https URL, and give any credentials with --header.");
}

export function listenFlag(text: string): NonNullable<McpFlags["listen"]> {
  const [, named, bracketed, port] = /^(?:([\w.-]+):|\[([\da-f:.]+)\]:)?(\d{1,5})$/i.exec(text) ?? [];
  if (!port || Number(port) > 65535)
    throw new InvalidArgumentError("Write a port, or a host and a port: 0.0.0.0:8931.");
  return { host: named ?? bracketed ?? "127.0.0.1", port: Number(port) };
}

/** The spellings of a variable that hosts' settings use: `$A`, `${A}`, `${env:A}` and `${A:-default}`. `$$` is a `$`. */
const VARIABLE = /\$(?:(\$)|([A-Za-z_]\w*)|\{(?:env:)?(\w+)(?::-([^{}$]*))?\}|\{)/g;

function expand(_: string, dollar?: string, bare?: string, braced?: string, fallback?: string): string {
  if (dollar) return dollar;
  const variable = bare ?? braced;
  const value = variable && (process.env[variable]?.trim() || fallback);
  if (value !== undefined) return value;
  // What follows a bare `$` may be the rest of a secret.
  const named = braced ?? /^[A-Z][A-Z_]*$/.exec(bare ?? "")?.[0];
  const fault = named ? `${named}, which is not set` : `a variable that is not ${bare ? "set" : "understood"}`;
  throw new HoldpointError("invalid_input", `--header uses ${fault}. Write \${NAME} for a variable, and $$ for a $.`);
}

/** Errors here never quote a value, which is likely to be a secret. */
export function readHeaders(lines: string[]): Record<string, string> {
  const entries = lines.map((line) => {
    const [, name, written = ""] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/s.exec(line) ?? [];
    const value = written.replace(VARIABLE, expand).trim();
    if (name && /^[\t -~]*$/.test(value)) return [name, value];
    throw new HoldpointError("invalid_input", 'Write each --header as "Name: value", in ASCII and on one line.');
  });
  return Object.fromEntries(entries);
}
