import { Command } from "commander";
import { examples } from "../flags.js";
import { check } from "../policy/check.js";
import { importSettings } from "../policy/import.js";
import { test } from "../policy/test.js";

export const command = new Command("policy")
  .description("explain a verdict, run a policy's tests, or make a policy from Claude Code's settings")
  .enablePositionalOptions()
  .addCommand(check)
  .addCommand(test)
  .addCommand(importSettings)
  .addHelpText("after", examples("holdpoint policy check -- git push", "holdpoint policy test"));
