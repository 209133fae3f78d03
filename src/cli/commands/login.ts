import { Command } from "commander";
import { Connection } from "../../client/connection.js";
import { osUser } from "../../runtime/process.js";
import { visible } from "../../text/visible.js";
import { examples } from "../flags.js";
import { print } from "../print.js";
import { readPassword } from "../read-password.js";
import { type SavedSignIn, saveSignIn } from "../remote-server.js";

export const command: Command = new Command("login")
  .description("sign in to a server, to answer its requests from here")
  .argument("[url]", "the server's address (default: HOLDPOINT_URL), or a sign-in link")
  .option("--name <name>", "your name there (default: your OS user)")
  .addHelpText("after", "\nThe password is asked for, or read from standard input.")
  .addHelpText("after", examples("holdpoint login https://approvals.example.com --name ana"))
  .action(async (given: string | undefined, flags: { name?: string }) => {
    const [url, link] = (given ?? process.env.HOLDPOINT_URL ?? "").split("#token=");
    if (!url) return command.error("give the server's address, or set HOLDPOINT_URL");
    const connection = new Connection(url);
    try {
      const body = link ? { token: link } : { name: flags.name ?? osUser(), password: await readPassword() };
      const { name, token } = await connection.send<SavedSignIn>("POST", "tokens", { body });
      saveSignIn(connection.url, { name, token });
      const { HOLDPOINT_URL, HOLDPOINT_KEY } = process.env;
      const hints = [
        HOLDPOINT_URL?.replace(/\/+$/, "") !== connection.url && `Set HOLDPOINT_URL=${connection.url} to use it.`,
        HOLDPOINT_KEY && "Unset HOLDPOINT_KEY to decide.",
      ];
      await print(visible([`Signed in as ${name}.`, ...hints].filter(Boolean).join(" ")));
    } finally {
      connection.close();
    }
  });
