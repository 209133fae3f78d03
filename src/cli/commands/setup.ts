import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { Command } from "commander";
import { DIALECTS, HOSTS, type Host } from "../../adapters/hooks/hosts.js";
import { HoldpointError } from "../../core/errors.js";
import { isWithin } from "../../footprint/path-pattern.js";
import { localDisk } from "../../gate/disk.js";
import { visible } from "../../text/visible.js";
import { findPolicyFile } from "../../wiring/policy-file.js";
import { lineOf, runChecks } from "../doctor/run-checks.js";
import { EXIT, reportFailure } from "../failure.js";
import { examples } from "../flags.js";
import { type HookFlags, parseHookFlags } from "../hook/hook-flags.js";
import { linesOf, realChanges, writeChanges } from "../install/change-settings.js";
import { policyFromClaude } from "../install/claude-policy.js";
import { findHosts } from "../install/find-hosts.js";
import { hooksIn } from "../install/installed-hooks.js";
import { ASKING_HERE, cautions, NEXT_STEP } from "../install/next-steps.js";
import { flagsToInstall, planInstall } from "../install/plan-changes.js";
import { readSettings } from "../install/settings-file.js";
import { allSettings, userSettings } from "../install/settings-places.js";
import { PRESETS } from "../presets.js";
import { print } from "../print.js";

/** Gives one of the keys. The first is the default. */
type Ask = (question: string, keys: string[]) => Promise<string | undefined>;

const TRY_IT =
  'Try it: ask the agent to run "git status", which passes, and then "git push --dry-run", which asks under the coding preset. "holdpoint audit" shows both.';

function askingOn(lines: AsyncIterator<string>): Ask {
  return async (question, keys) => {
    for (;;) {
      process.stdout.write(`${question} [${keys.join("/").replace(/^./, (key) => key.toUpperCase())}] `);
      const { done, value } = await lines.next();
      if (done) throw new HoldpointError("invalid_input", "No answer came, so nothing more was changed. Use --yes.");
      const key = value.trim().toLowerCase()[0] ?? keys[0];
      if (keys.includes(String(key))) return key;
    }
  };
}

async function setUpPolicy(ask: Ask): Promise<void> {
  const [project, existing] = [process.cwd(), findPolicyFile(process.cwd())];
  if (existing) return print(visible(`Keeping the policy in ${existing}.`), "");
  // A policy's folder is its workspace, where edits pass.
  if (isWithin(project, localDisk.realPath(homedir())))
    return print("No policy is written in your home folder. In each project, run: holdpoint init --preset coding", "");
  const imported = await policyFromClaude(project).catch((error: unknown) => void reportFailure(error));
  const choices = ["c: the coding preset", ...(imported ? ["i: import your Claude Code rules"] : []), "n: none"];
  const keys = choices.map((choice) => choice.charAt(0));
  const key = await ask(`Which policy for this project? ${choices.join(", ")}`, keys);
  if (key === "n") return;
  const text = key === "i" && imported ? imported : PRESETS.coding;
  writeFileSync("holdpoint.yaml", text, { flag: "wx" });
  await print(
    visible(`${project}/holdpoint.yaml`),
    ...text
      .trimEnd()
      .split("\n")
      .map((line) => `+${visible(line)}`),
    "",
  );
}

/** An earlier installation keeps its place and its flags. */
function installedFlags(host: Host): HookFlags & { project?: boolean } {
  for (const file of allSettings(host, process.cwd())) {
    const guard = hooksIn(readSettings(file).value, host).find(({ event }) => event === DIALECTS[host].events.before);
    // A project's settings may have come with a clone, so their flags are not taken over.
    if (guard) return file === userSettings(host) ? parseHookFlags(guard.flags) : { project: true };
  }
  return {};
}

/** Gives what is left for the user to do or know. */
async function setUpHost(host: Host, ask: Ask): Promise<string[]> {
  const flags = flagsToInstall({ ...installedFlags(host), answer: "here" as const });
  const changes = realChanges(planInstall(host, flags));
  await print(...(changes.length > 0 ? linesOf(changes) : [`Already installed for ${host}.`]));
  if (changes.length > 0 && (await ask(`Make this change for ${host}?`, ["y", "n"])) === "n") return [];
  writeChanges(changes);
  return [...(changes.length > 0 ? [NEXT_STEP[host]] : []), ASKING_HERE[host], ...cautions(flags)];
}

async function setUp(ask: Ask): Promise<void> {
  const hosts = findHosts();
  if (hosts.length === 0) {
    const message = `No coding agent was found. Install one of ${HOSTS.join(", ")}, or name it: holdpoint install HOST`;
    throw new HoldpointError("invalid_input", message);
  }
  await print(`Found: ${hosts.join(", ")}.`, "");
  await setUpPolicy(ask);
  const steps: string[] = [];
  for (const host of hosts) steps.push(...(await setUpHost(host, ask)));
  const findings = (await runChecks({})).filter(({ status }) => status !== "skipped");
  // Only the user can give Codex's trust, so its lack is a step that is left and no failure of this command.
  if (findings.some(({ status, awaitsTrust }) => status === "failed" && !awaitsTrust)) process.exitCode = EXIT.failed;
  await print("", ...findings.map(lineOf), "", ...new Set(steps), ...(steps.length > 0 ? ["", TRY_IT] : []));
}

export const command = new Command("setup")
  .description("find your coding agents, write a policy, install the hooks and check them")
  .option("--yes", "ask nothing: take the coding preset, and install for every agent that is found")
  .addHelpText("after", examples("holdpoint setup", "holdpoint setup --yes"))
  .action(async ({ yes }: { yes?: boolean }) => {
    if (yes) return setUp(async (_, [first]) => first);
    const input = createInterface({ input: process.stdin });
    await setUp(askingOn(input[Symbol.asyncIterator]())).finally(() => input.close());
  });
