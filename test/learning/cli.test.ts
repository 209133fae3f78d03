import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { approval, ENVELOPES, standIn } from "../reviewer/stand-in.js";
import { newCli } from "../support/cli.js";
import { ROOT } from "../support/processes.js";
import { answering, bash, refundOf, thrice } from "./history.js";

async function cliWithHistory() {
  const cli = await newCli();
  const answer = answering(cli.gate.run({ owner: "ana", cwd: cli.cwd }), cli.gate.inbox);
  await answer("approve", [...thrice(bash("npm test")), ...[5, 10, 40].map(refundOf)]);
  await answer("deny", [bash("git push")]);
  await answer("approve", [refundOf(900)], { args: refundOf(9).args });
  return { ...cli, save: (name, text) => writeFileSync(join(cli.cwd, name), text) };
}

test("what suggest prints is a policy, whose replay changes just the calls that it said", async () => {
  const cli = await cliWithHistory();
  const { stdout } = await cli.run("policy", "suggest");
  expect(stdout).toContain("saved 6 of 8 questions");
  cli.save("draft.yaml", stdout);
  expect(await cli.json("policy", "replay", "draft.yaml")).toMatchObject({
    calls: 8,
    changed: 6,
    refusedNowAllowed: 0,
  });
  cli.save("draft.yaml", "mode: open");
  expect((await cli.run("policy", "replay", "draft.yaml")).stdout).toMatch(/denied .* git push\n.*Careful: 2 calls/s);
  const missing = await cli.run("policy", "replay", "draft.yaml", "--store", "typo.db");
  expect([missing.code, missing.stderr, cli.has("typo.db")]).toEqual([1, expect.stringContaining("not_found"), false]);
});

test("reviewer eval scores a model on requests as they first stood, and changes nothing", async () => {
  const cli = await cliWithHistory();
  expect((await cli.run("reviewer", "eval")).stderr).toContain("names no reviewer");
  const { url, seen } = await standIn((prompt) =>
    ENVELOPES.openai(prompt.includes('"tool":"refund"') ? approval(prompt) : '{"decision":"ask"}'),
  );
  cli.save("holdpoint.yaml", `reviewer:\n  model: { provider: openai, name: m, url: "${url}" }`);
  const events = await cli.gate.inbox.events();
  expect(await cli.json("reviewer", "eval")).toMatchObject({
    approved: 6,
    saved: 3,
    refused: 2,
    wronglyApproved: [{ tools: ["refund"] }],
    deferrals: { asked: 4 },
    usage: { inputTokens: 5600 },
  });
  expect(seen.filter(({ body }) => body.messages[1].content.includes('"amount":900'))).toHaveLength(1);
  expect(await cli.gate.inbox.events()).toEqual(events);

  cli.save(
    "mine.mjs",
    `import { reviewer } from "${ROOT}dist/index.js"; export default reviewer({ model: () => "" });`,
  );
  const { stdout } = await cli.run("reviewer", "eval", "--module", "mine.mjs", "--last", "2");
  expect(stdout).toMatch(/2 invalid_response.*rests on the 0 refused requests/s);
});
