import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newCli } from "../../support/cli.js";
import { ROOT, start } from "../../support/processes.js";
import { scratchFolder } from "../../support/scratch.js";
import { memberOf } from "./member.js";
import { newSlack, reads, refund } from "./office.js";
import { TOKENS } from "./stand-in.js";

test("set up as the manual says, serve posts an embedded agent's request, and the CLI's answer shows", async () => {
  const slack = await newSlack();
  const cli = await newCli();
  const [, settings] = /## Slack.*?```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/notifications.md"), "utf8"));
  const config = join(scratchFolder(), "server.yaml");
  writeFileSync(config, `${settings}    apiUrl: ${slack.apiUrl}\n`);
  await cli.json("users", "add", "bo", "--admin");
  await cli.json("users", "set", "bo", "--slack", "U012AB3CD");
  const env = { SLACK_BOT_TOKEN: TOKENS.botToken, SLACK_APP_TOKEN: TOKENS.appToken };
  const server = cli.spawn(["serve", "--port", "0", "--config", config, "--log-level", "debug"], { env });
  await expect.poll(() => slack.connections().length).toBe(1);

  const calls = [{ id: "c1", ...refund }];
  await cli.step(calls);
  await expect.poll(() => slack.messages.length).toBe(1);
  await memberOf(slack, "U012AB3CD").press(slack.messages[0], "approve");
  await reads(slack.messages[0]).toMatch(/^Approved\n.*Approved by bo/s);
  expect((await cli.step(calls)).results).toMatchObject([{ status: "succeeded", args: refund.args }]);

  const { request } = await cli.step(calls, "again");
  await expect.poll(() => slack.messages.length).toBe(2);
  await cli.json("deny", request.id);
  await reads(slack.messages[1]).toMatch(/^Denied\n.*Denied by cli:/s);

  server.child.kill("SIGTERM");
  const { code, stdout, stderr } = await server.ended;
  expect(code).toBe(0);
  expect(stdout + stderr).not.toMatch(/xoxb-|xapp-|ticket=/);
});

test("without Slack's packages, the error says how to install them", async () => {
  const { apiUrl } = await newSlack();
  const cwd = scratchFolder();
  cpSync(join(ROOT, "dist"), cwd, { recursive: true });
  mkdirSync(join(cwd, "node_modules"));
  for (const name of ["zod", "canonicalize"])
    symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  const program = `const { slackDestinations } = await import("./notify/slack/destinations.js");
    await slackDestinations(${JSON.stringify({ ...TOKENS, apiUrl })}).catch((error) => console.log(error.message));`;
  const { stdout, stderr } = await start(process.execPath, ["--input-type=module", "-e", program], { cwd }).ended;
  expect(stdout, stderr).toContain("npm install @slack/web-api @slack/socket-mode");
});
