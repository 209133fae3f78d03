// What a server is given. These types are public, so this file imports nothing of Hono's.
import type { Site } from "./site.js";
import type { OidcOptions } from "./sso/options.js";

/** Whom a host app has recognised. An agent acts for one owner, and never decides. */
export type Identity =
  { kind: "person"; name: string; groups?: string[]; admin?: boolean } | { kind: "agent"; name: string; owner: string };

/**
 * Called for each request to the API that carries no Holdpoint key, and again while a wait or a stream lasts.
 * It must not read the body. Return nothing if nobody is signed in. If it throws, the reply is a 500.
 */
export type Authenticate = (request: Request) => Identity | null | undefined | Promise<Identity | null | undefined>;

/** As pino's loggers have them. */
export type Log = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;

export interface ServerOptions {
  site: Site;
  log: Log;
  /** Present where a host app signs people in. Passwords and links are then off. */
  authenticate?: Authenticate;
  oidc?: OidcOptions;
}
