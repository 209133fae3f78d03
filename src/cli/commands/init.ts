import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Command, Option } from "commander";
import { HoldpointError } from "../../core/errors.js";
import { visible } from "../../text/visible.js";
import { findPolicyFile } from "../../wiring/policy-file.js";
import { examples, jsonOption } from "../flags.js";
import { PRESETS } from "../presets.js";
import { printData } from "../print.js";

const STARTER = `# Holdpoint's policy. Order means nothing: deny > require > ask > allow > the mode.

# manual: ask about everything     standard: reads in this folder pass     edit: writes in it pass too
# plan: reads only                 open: everything passes
mode: standard

# These run unasked.
allow:
  # - Shell(npm test *)
  # - lookup_*

# These ask, even if a rule above allows them.
ask:
  # - Shell(git push *)

# These need a person every time: "always allow" does not cover them.
require:
  - { risk: critical }

# These never run.
deny:
  # - { rule: Read(.env), reason: Secrets stay out of the transcript. }
`;

export const command = new Command("init")
  .description("write a starter holdpoint.yaml in this folder")
  .addOption(
    new Option("--preset <name>", "coding: everyday work passes; guard: only losses and credentials ask").choices(
      Object.keys(PRESETS),
    ),
  )
  .addOption(jsonOption())
  .addHelpText("after", examples("holdpoint init", "holdpoint init --preset coding"))
  .action(async (flags: { json?: boolean; preset?: keyof typeof PRESETS }) => {
    const existing = findPolicyFile(process.cwd());
    if (existing && dirname(existing) === process.cwd()) {
      throw new HoldpointError("invalid_input", `${existing} is there already. Edit it, or move it aside first.`);
    }
    writeFileSync("holdpoint.yaml", flags.preset ? PRESETS[flags.preset] : STARTER, { flag: "wx" });
    await printData(flags.json, { file: findPolicyFile(process.cwd()) }, () => [
      "Wrote holdpoint.yaml.",
      ...(existing ? [visible(`In this folder it takes the place of ${existing}.`)] : []),
      flags.preset ? "Try it: holdpoint policy check -- git reset --hard" : "Try it: holdpoint exec -- touch hello",
    ]);
  });
