import { Command } from "commander";
import { examples } from "../flags.js";
import { check } from "../policy/check.js";
import { importSettings } from "../policy/import.js";
import { replay } from "../policy/replay.js";
import { suggest } from "../policy/suggest.js";
import { test } from "../policy/test.js";

export const command = new Command("policy")
  .description("explain a verdict, test or import a policy, or learn rules from history")
  .enablePositionalOptions()
  .addCommand(check)
  .addCommand(test)
  .addCommand(importSettings)
  .addCommand(suggest)
  .addCommand(replay)
  .addHelpText("after", examples("holdpoint policy check -- git push", "holdpoint policy test"));
