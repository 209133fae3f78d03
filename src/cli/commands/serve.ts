import { Command, InvalidArgumentError, Option } from "commander";
import type { Account } from "../../core/access.js";
import { osUser } from "../../runtime/process.js";
import { visible } from "../../text/visible.js";
import { listNames } from "../../wording/holds.js";
import { examples, type StoreFlags, storeOption } from "../flags.js";
import { print } from "../print.js";
import { DEFAULT_PORT, signInLink } from "../sign-in-link.js";

interface Flags extends StoreFlags {
  config?: string;
  port: number;
  host: string;
  policy?: string;
  url?: string;
  allowHost?: string[];
  logLevel?: string;
  admin?: string;
  firstLink: "print" | "hide";
}

function portFlag(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Write a port, 0 to 65535.");
  return Number(text);
}

function hostFlag(text: string): string {
  // An unset shell variable gives an empty host, which Node takes for every interface.
  if (text.trim() === "") throw new InvalidArgumentError("Write an address, such as 127.0.0.1 or 0.0.0.0.");
  return text;
}

function adminFlag(text: string): string {
  if (!/^[\w.@+-]{1,64}$/.test(text)) throw new InvalidArgumentError("Write a name, such as ana or ana@example.com.");
  return text;
}

/** A second signal changes nothing: npm passes on the Ctrl-C that the terminal has sent already. */
function stopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
}

function ssoLines(address: string, issuer: string, accounts: Account[]): string[] {
  const redirect = `The provider's redirect URI is ${address.replace(/\/+$/, "")}/v1/sso/callback`;
  const unbound = accounts.filter(({ sso }) => !sso || new URL(sso.issuer).href !== new URL(issuer).href);
  if (unbound.length === 0) return [redirect];
  const names = listNames(
    unbound.map(({ name }) => name),
    "and",
  );
  return [redirect, `Until ${names} can sign in through it, each new person waits for: holdpoint users admit`];
}

async function serve({ port, host, config, allowHost = [], ...flags }: Flags): Promise<void> {
  // The help lists every command, and must not load a server to do so.
  const [{ jsonLog, wireHandler }, { listen }, { addFirstAdmin, listAccounts }, { serveSettings }] = await Promise.all([
    import("../../wiring/wire-handler.js"),
    import("../../server/listen.js"),
    import("../../accounts/accounts.js"),
    import("../serve-settings.js"),
  ]);
  const log = jsonLog(flags.logLevel ?? (process.stderr.isTTY ? "warn" : "info"));
  const settings = await serveSettings({ config, policy: flags.policy });
  const url = flags.url ?? settings.url;
  const options = {
    ...settings,
    store: flags.store ?? settings.store,
    url,
    hosts: [host, ...allowHost, ...(settings.hosts ?? [])],
    log,
  };
  let reachedAt = (_address: string): void => {};
  const { handler, store } = await wireHandler(
    options,
    new Promise((resolve) => {
      reachedAt = resolve;
    }),
  );
  const listening = await listen(handler, host, port).catch(async (error: unknown) => {
    await handler.close();
    throw error;
  });
  reachedAt(listening.url);
  try {
    const stopped = stopSignal();
    const [address, admin] = [url ?? listening.url, flags.admin ?? osUser()];
    const { oidc } = settings;
    // A local account would make every newcomer wait to be told apart from it.
    const token = oidc?.adminGroups?.length ? undefined : await addFirstAdmin(store, admin);
    const signIn =
      token && flags.firstLink === "print"
        ? `Sign in as ${admin}, with a link that works once: ${signInLink(address, token)}`
        : `For a sign-in link: holdpoint users link ${token ? admin : "NAME"} --url ${address}`;
    const sso = oidc ? ssoLines(address, oidc.issuer, await listAccounts(store)) : [];
    await print(`Holdpoint is listening on ${listening.url}`, ...[signIn, ...sso].map(visible));
    if (!url?.startsWith("https:") && !/^(127\.|::1$|localhost$)/.test(host)) {
      log.warn({ host }, "passwords and keys cross the network in the clear. Put it behind TLS, and set --url");
    }
    await stopped;
    log.info({}, "stopping");
  } finally {
    await listening.stop();
  }
}

const VARIABLES = `
HOLDPOINT_SERVE_SETTINGS and HOLDPOINT_SERVE_RULES hold the text of the settings and of the policy, in
place of a file. A flag outranks its variable, and both outrank the settings.`;

export const command = new Command("serve")
  .description("start the HTTP API and the web inbox")
  .addOption(
    new Option(
      "--config <file>",
      "read settings, such as where to send notices, from this YAML file; flags outrank it",
    ).env("HOLDPOINT_SERVE_CONFIG"),
  )
  .addOption(
    new Option("--port <n>", "listen on this port; 0 takes any that is free")
      .argParser(portFlag)
      .default(DEFAULT_PORT)
      .env("HOLDPOINT_SERVE_PORT"),
  )
  .addOption(
    new Option("--host <address>", "listen on this address")
      .argParser(hostFlag)
      .default("127.0.0.1")
      .env("HOLDPOINT_SERVE_HOST"),
  )
  .addOption(storeOption())
  .addOption(
    new Option("--policy <file>", "use this policy, not the nearest holdpoint.yaml").env("HOLDPOINT_SERVE_POLICY"),
  )
  .addOption(
    new Option("--url <url>", "the address at which people reach it, behind a proxy").env("HOLDPOINT_SERVE_URL"),
  )
  .option("--allow-host <name...>", "other names to answer to")
  .addOption(
    new Option("--log-level <level>", "default: info, or warn on a terminal")
      .choices(["debug", "info", "warn", "error"])
      .env("HOLDPOINT_SERVE_LOG_LEVEL"),
  )
  .addOption(
    new Option("--admin <name>", "name the first admin this, not after the OS user")
      .argParser(adminFlag)
      .env("HOLDPOINT_SERVE_ADMIN"),
  )
  .addOption(
    new Option("--first-link <what>", "hide keeps the first admin's sign-in link out of the log")
      .choices(["print", "hide"])
      .default("print")
      .env("HOLDPOINT_SERVE_FIRST_LINK"),
  )
  .addHelpText("after", VARIABLES)
  .addHelpText(
    "after",
    examples(
      "holdpoint serve",
      "holdpoint serve --config server.yaml",
      "holdpoint serve --url https://approvals.example.com",
    ),
  )
  .action(serve);
