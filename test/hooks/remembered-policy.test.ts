import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newHost } from "./stand-in.js";

const POLICY = `mode: open
deny:
  - { tool: Bash, when: 'args.command.contains("prod")' }
  - { tool: mcp__pay__refund, when: 'args.order.matches("^B")' }
`;

test("the hook does not judge by a policy that is half-written or emptied", async () => {
  const [head, tail] = ["mode: open\n", "deny: [Shell(deploy *)]\n"];
  const agent = await newHost("claude-code", { policy: head + tail });
  const file = join(agent.cwd, "holdpoint.yaml");
  const deploy = async () => (await agent.ask("Bash", { command: "deploy" })).told;
  expect(await deploy()).toContain("the policy blocks it");

  // A writer that never gets further, however long the hook takes to start.
  writeFileSync(file, head);
  const writer = setInterval(() => utimesSync(file, new Date(), new Date()), 20);
  expect(await deploy().finally(() => clearInterval(writer))).toContain("still being written");

  writeFileSync(file, "");
  expect(await deploy()).toContain("it is now empty");
  const findings = JSON.parse((await agent.holdpoint("doctor", "--json")).stdout);
  expect(findings[0]).toMatchObject({ status: "warning", text: expect.stringContaining("is empty") });
});

test("a policy that the hook has kept gives the same verdicts, and any change to it is checked whole", async () => {
  const agent = await newHost("claude-code", { processes: true });
  const file = join(agent.cwd, "holdpoint.yaml");
  const said = async (tool, input) => (await agent.ask(tool, input)).answer.hookSpecificOutput;
  const decisions = async (...calls) => {
    const all = [];
    for (const call of calls) all.push((await said(...call)).permissionDecision);
    return all;
  };
  const [ls, deploy] = ["ls", "deploy prod"].map((command) => ["Bash", { command }]);
  const refund = (order) => ["mcp__pay__refund", { order }];
  writeFileSync(file, POLICY);
  const first = await said(...deploy);
  const folder = join(agent.folder, "home/cache");
  const kept = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith("policy-")),
  );
  const { ino } = statSync(kept);
  expect(await said(...deploy)).toEqual(first);
  expect(first.permissionDecision).toBe("deny");
  expect(await decisions(ls, refund("A1"), refund("B1"), refund(7))).toEqual(["allow", "allow", "deny", "deny"]);
  expect(statSync(kept).ino).toBe(ino);

  writeFileSync(kept, readFileSync(kept, "latin1").replaceAll("prod", "test"), "latin1");
  expect(await decisions(deploy)).toEqual(["deny"]);

  // Of the same length, and in a rule about another tool.
  writeFileSync(file, POLICY.replace("matches", "matchez"));
  for (const _ of ["first", "again"])
    expect((await said(...ls)).permissionDecisionReason).toMatch(/holdpoint\.yaml:4: .*matchez/);
});
