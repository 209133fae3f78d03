import { resolve } from "node:path";
import { digest } from "../core/fingerprint.js";
import { takeClaim } from "../gate/claimed-run.js";
import type { Tool } from "../gate/define-tool.js";
import { type Check, checkOptions, is, matching } from "../schema/options.js";
import {
  type CommandArgs,
  type CommandLimits,
  commandSchema,
  faultInCommand,
  LIMIT_CHECKS,
  limitsOf,
} from "./command-input.js";
import { runOverSsh, type SshTarget } from "./ssh-session.js";

export interface SshOptions extends SshTarget, CommandLimits {
  /** `ssh`, which is the default, or a name that starts with `ssh_`. The policy reads the commands of such a tool. */
  name?: string;
}

/** A line of a `.pub` file, or of `ssh-keyscan`. */
const PUBLIC_KEY = /(?:^|\s)((?:ssh|ecdsa)-[\w-]+ AAAA[\w+/]{40,}=*)(?:\s|$)/;

const CHECKS: Record<keyof SshOptions, Check> = {
  ...LIMIT_CHECKS,
  name: matching(/^ssh(_\w+)?$/, '"ssh", or start with "ssh_"'),
  host: matching(/^[\w:][\w.:-]*$/, "a host's name or address"),
  user: matching(/^\w[\w.@-]*$/, "a user's name"),
  port: [(value) => is.count[0](value) && (value as number) < 65_536, "a port's number"],
  hostKey: matching(PUBLIC_KEY, 'the host\'s public key, such as "ssh-ed25519 AAAA…"'),
  identityFile: is.name,
  cwd: is.name,
};

/** A tool that runs bash on another machine, through the system's `ssh`. Nothing is confined there. */
export function sshTool(options: SshOptions): Tool<CommandArgs> {
  checkOptions("sshTool", options, CHECKS, { required: ["host", "user", "hostKey"] });
  const { name = "ssh", host, user, port = 22, cwd = "." } = options;
  const hostKey = PUBLIC_KEY.exec(options.hostKey)?.[1] as string;
  const { timeoutMs, outputBytes } = limitsOf(options);
  const target = { host, user, port, cwd, hostKey };
  const identityFile = options.identityFile && resolve(options.identityFile);
  const tool: Tool<CommandArgs> = {
    name,
    description: `Runs bash over SSH as ${user} on ${host}:${port}, in ${cwd === "." ? "~" : cwd}, unconfined.`,
    // An approval or a grant for one machine must not serve for another.
    version: digest(target).slice(0, 32),
    input: commandSchema(timeoutMs),
    precondition: ({ command }) => faultInCommand(command),
    async run(args, context) {
      takeClaim(tool, args, context);
      const limits = { timeoutMs: args.timeoutMs ?? timeoutMs, outputBytes, signal: context.signal };
      return runOverSsh({ ...target, identityFile }, args.command, limits);
    },
  };
  return tool;
}
