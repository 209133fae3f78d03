// A scripted agent with real file and shell tools, at work in a scratch folder. Its read passes; its write and its
// command wait for you. The script stands in for a model.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGate, terminalApprover } from "holdpoint";
import { policy, tools } from "./workspace-tools.mjs";

const workspace = mkdtempSync(join(tmpdir(), "holdpoint-example-"));
const store = join(mkdtempSync(join(tmpdir(), "holdpoint-store-")), "holdpoint.db");
writeFileSync(join(workspace, "CHANGES.txt"), "Refunds no longer round to whole dollars.\n");

const turns = [
  { tool: "read_file", args: { path: "CHANGES.txt" } },
  { tool: "write_file", args: { path: "RELEASE.md", content: "# Release 1.1\n\nRefunds keep their cents." } },
  { tool: "run_command", args: { command: "tar -czf release.tgz *.md *.txt && ls" } },
];

const gate = await createGate({ store, policy, tools, approvers: [terminalApprover()] });
const run = gate.run({ agent: "release-bot", thread: "release 1.1", cwd: workspace });
const messages = [{ role: "user", content: "Write the release notes and pack them up." }];

console.log(`The agent works in ${workspace}`);
console.log(`Answer here, or in another terminal with: npx holdpoint inbox --store ${store}`);
for (const [step, call] of turns.entries()) {
  // Without a terminal there may be nobody to answer, so the wait has an end.
  const waitMs = process.stdin.isTTY ? undefined : 10_000;
  const round = await run.execute([{ id: `call-${step}`, ...call }], { key: `step-${step}`, messages, waitMs });
  for (const { message } of round.results) console.log(`\nThe model is told:\n${message.trim().replace(/^/gm, "  ")}`);
  if (round.status === "pending") console.log("\nNobody answered, so nothing more ran. The request is still open.");
  if (round.status !== "done") break;
}
await gate.close();
console.log(`\nSee the whole story with: npx holdpoint audit --store ${store}`);
