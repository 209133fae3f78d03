// `holdpoint serve` on a scratch store, with scripted agents whose calls wait in its inbox. They share the store, so
// they need no key. The scripts stand in for a model; the tools are real, and work in a scratch folder.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createGate, defineTool } from "holdpoint";
import { z } from "zod";
import { policy, tools } from "./workspace-tools.mjs";

const scratch = mkdtempSync(join(tmpdir(), "holdpoint-example-"));
const [store, cwd] = [join(scratch, "store", "holdpoint.db"), join(scratch, "workspace")];
mkdirSync(cwd);
writeFileSync(join(cwd, "CHANGES.txt"), "Refunds no longer round to whole dollars.\n");

const refund = defineTool({
  name: "refund",
  description: "Refunds an order to the card that paid for it.",
  input: z.object({ order: z.string(), amount: z.number().positive() }),
  risk: "high",
  preview: ({ order, amount }) => `Send $${amount.toFixed(2)} back for order ${order}.`,
  run: ({ order, amount }) => {
    writeFileSync(join(cwd, "refunds.txt"), `${order} ${amount}\n`, { flag: "a" });
    return `Refunded $${amount} for order ${order}.`;
  },
});

const scripts = [
  {
    run: { agent: "release-bot", thread: "release 1.1" },
    asked: "Write the release notes and pack them up.",
    turns: [
      [{ tool: "read_file", args: { path: "CHANGES.txt" } }],
      [
        { tool: "write_file", args: { path: "RELEASE.md", content: "# Release 1.1\n\nRefunds keep their cents.\n" } },
        { tool: "run_command", args: { command: "tar -czf release.tgz *.md *.txt && ls" } },
      ],
    ],
  },
  {
    run: { agent: "support-bot", thread: "ticket 4182" },
    asked: "One of the two lamps in order A-1042 arrived broken. Please refund that one.",
    turns: [[{ tool: "refund", args: { order: "A-1042", amount: 179.8 } }]],
  },
];

const gate = await createGate({ store, policy, tools: [...tools, refund] });

async function act({ run: options, asked, turns }, waitMs) {
  const run = gate.run({ ...options, cwd });
  const messages = [{ role: "user", content: asked }];
  for (const [step, calls] of turns.entries()) {
    const round = await run.execute(calls, { key: `step-${step}`, messages, waitMs });
    if (round.request) {
      for (const { message } of round.results)
        console.log(`\n${options.agent} is told:\n${message.trim().replace(/^/gm, "  ")}`);
    }
    if (round.status !== "done") return;
  }
}

// Once without waiting, so that the requests are there before the link is.
for (const script of scripts) await act(script, 0);
console.log(`Two agents are waiting for you. They work in ${cwd}. Ctrl-C ends it all.`);

const cli = fileURLToPath(new URL("dist/cli/main.js", import.meta.resolve("holdpoint/package.json")));
const flags = ["--store", store, "--port", process.env.PORT ?? "0", "--log-level", "warn", ...process.argv.slice(2)];
const server = spawn(process.execPath, [cli, "serve", ...flags], { cwd, stdio: "inherit" });
process.on("SIGINT", () => server.kill("SIGINT")).on("SIGTERM", () => server.kill("SIGTERM"));

const acting = Promise.all(scripts.map((script) => act(script)));
const [code] = await once(server, "exit");
await gate.close();
await acting;
rmSync(scratch, { recursive: true, force: true });
process.exitCode = code ?? 0;
