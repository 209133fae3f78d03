import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { parseWithCache } from "../../src/cli/hook/policy-cache.js";
import { readPolicyFile } from "../../src/wiring/policy-file.js";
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

test("rules of every form come back from the cache as they were parsed", async () => {
  const { cwd, folder } = await newHost("claude-code");
  vi.stubEnv("HOLDPOINT_HOME", join(folder, "home"));
  const file = join(cwd, "holdpoint.yaml");
  const text = `allow: [Shell(npm test *), Does(build), "Write(app/[slug]/**/*.{ts,md})", Fetch(*.example.com:8443)]
ask: { tool: [mcp__pay__*, refund], risk: high, expiresIn: 4h, remind: 1h }
require: [{ rule: 'Shell(git commit -m "a b":*)', approvers: [ops], quorum: 2, escalate: { after: 1h, to: cfo } }]
deny: [{ rule: "Read(~/.env?[!a-c]*)", except: .env.example, reason: Secrets. }, { effect: irreversible }]
`;
  writeFileSync(file, text);
  const source = readPolicyFile(file);
  const build = { digest: Buffer.from("a build"), require: () => expect.unreachable() };
  const { rules, watched } = await parseWithCache(build, source);
  const kept = await parseWithCache(build, source);
  expect([kept.rules, kept.watched]).toEqual([rules, watched]);
  // JSON drops a key that has no value, which shows that these were not parsed again.
  expect([rules, kept.rules].map(({ all }) => all.some((rule) => "when" in rule))).toEqual([true, false]);
});
