#!/usr/bin/env node
import { reportFailure } from "./failure.js";
import { runProgram } from "./program.js";

// A reader such as `head` may go before we have finished.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  process.exit(error.code === "EPIPE" ? process.exitCode : reportFailure(error));
});

try {
  await runProgram(process.argv.slice(2));
} catch (error) {
  process.exitCode = reportFailure(error);
}
