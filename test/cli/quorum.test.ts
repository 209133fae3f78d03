import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newCli } from "../support/cli.js";
import { openOn } from "../support/stores.js";
import { refund, statuses } from "../support/world.js";

const me = userInfo().username;

test("on a local store the OS user votes as their account, once, and is asked only about their own calls", async () => {
  const { run, store, cwd, terminal, spawn } = await newCli();
  const policy = {
    require: [
      { tool: "refund", approvers: ["finance"], quorum: 2 },
      { tool: "anything", approvers: ["ops"] },
    ],
  };
  writeFileSync(join(cwd, "holdpoint.json"), JSON.stringify(policy));
  const host = await openOn(store, { policy });
  const step = () => host.step([{ tool: "anything", args: {} }, refund]);
  const { id } = (await step()).request;
  expect((await run("approve", id)).stderr).toContain("This request is for ops, finance to decide");

  await run("users", "add", me, "--groups", "finance");
  const inbox = terminal(["inbox"]);
  await inbox.shows("you      have no say in it");
  await inbox.answer("Run 2. refund?", "y");
  await inbox.shows("It still waits for others.");
  await inbox.shows("waiting for requests");
  expect((await run("approve", id)).stdout).toContain("still waits for other approvers");
  expect((await run("show", id)).stdout).toContain(`approved by cli:${me}\n  awaits   1 more, from finance\n  stuck`);
  const { stdout } = await spawn(["doctor"], { input: "", env: { HOME: cwd } }).ended;
  expect(stdout).toMatch(/warning +approvers +.*require: anything.*No user or group is named ops\. 1 request waits/);

  await host.inbox.approve(id, { by: { name: "eve", groups: ["ops"] } });
  expect(host.ran()).toEqual([]);
  await host.inbox.approve(id, { by: { name: "bob", groups: ["finance"] } });
  expect(statuses(await step())).toEqual(["succeeded", "succeeded"]);
});
