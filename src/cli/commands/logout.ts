import { Command } from "commander";
import { Connection } from "../../client/connection.js";
import { hasCode } from "../../core/errors.js";
import { serverAddress } from "../../schema/urls.js";
import { examples } from "../flags.js";
import { print } from "../print.js";
import { savedSignIns, saveSignIn } from "../remote-server.js";

export const command: Command = new Command("logout")
  .description("end your sign-in to a server")
  .argument("[url]", "the server's address (default: HOLDPOINT_URL)")
  .addHelpText("after", examples("holdpoint logout"))
  .action(async (given: string | undefined) => {
    const url = given ?? process.env.HOLDPOINT_URL;
    if (!url) return command.error("give the server's address, or set HOLDPOINT_URL");
    const saved = savedSignIns()[serverAddress(url)];
    if (!saved) return print("You are not signed in there.");
    const connection = new Connection(url, saved.token);
    // Forgotten first, so that it is off this machine even if the server cannot be reached.
    saveSignIn(connection.url, undefined);
    try {
      await connection.send("DELETE", "session");
    } catch (error) {
      if (!hasCode(error, "unauthenticated")) throw error;
    } finally {
      connection.close();
    }
    await print("Signed out.");
  });
