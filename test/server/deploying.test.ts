import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { newCli } from "../support/cli.js";
import { ROOT } from "../support/processes.js";
import { refund, send } from "./site.js";

test.each(["Dockerfile", "holdpoint.service"])(
  "with the variables of %s, a server needs no flag and logs no link",
  async (file) => {
    const cli = await newCli();
    const shipped = readFileSync(`${ROOT}deploy/${file}`, "utf8").matchAll(/(HOLDPOINT_SERVE_\w+)=(\S+)/g);
    const env = {
      ...Object.fromEntries([...shipped].map(([, name, value]) => [name, value])),
      HOLDPOINT_SERVE_HOST: "127.0.0.1",
      HOLDPOINT_SERVE_PORT: "0",
      HOLDPOINT_SERVE_RULES: "deny: [refund]",
      HOLDPOINT_SERVE_SETTINGS: "{ hosts: [approvals.internal], retention: { rounds: 30d } }",
    };
    const server = cli.spawn(["serve"], { env });
    await server.says("holdpoint users link admin --url");
    const [, url] = /listening on (\S+)/.exec(server.output.stdout);
    const [link, { key }] = [
      await cli.json("users", "link", "admin"),
      await cli.json("keys", "create", "bot", "--owner", "ana"),
    ];
    expect(link.link).toContain("#token=");
    const { body } = await send(url, "POST", "/v1/rounds", {
      token: key,
      body: refund,
      headers: { host: "approvals.internal" },
    });
    expect(body.results).toMatchObject([{ status: "blocked" }]);
    server.child.kill("SIGTERM");
    const { code, stdout, stderr } = await server.ended;
    expect([code, (stdout + stderr).includes("token")]).toEqual([0, false]);
  },
);

test("a variable that is empty, wrong or at odds with another stops the server, and is named", async () => {
  const cli = await newCli();
  const mistakes = [
    { HOLDPOINT_SERVE_RULES: "" },
    { HOLDPOINT_SERVE_RULES: "deny: [a" },
    { HOLDPOINT_SERVE_RULES: "{}", HOLDPOINT_SERVE_POLICY: "holdpoint.yaml" },
    { HOLDPOINT_SERVE_SETTINGS: "retention: { rounds: soon }" },
    { HOLDPOINT_SERVE_FIRST_LINK: "no" },
  ];
  for (const env of mistakes) {
    const { code, stderr } = await cli.spawn(["serve", "--port", "0"], { env }).ended;
    expect([code > 0, stderr]).toEqual([true, expect.stringContaining(Object.keys(env)[0])]);
  }
});
