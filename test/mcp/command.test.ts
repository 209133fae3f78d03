import { expect, test, vi } from "vitest";
import { readHeaders } from "../../src/cli/mcp/flags.js";
import { defaultName } from "../../src/cli/mcp/server-name.js";
import { newCli } from "../support/cli.js";

test.each([
  ["npx -y @modelcontextprotocol/server-filesystem@latest /tmp", "filesystem"],
  ["/usr/bin/node /opt/billing/dist/index.js", "billing"],
  ["uvx mcp-server-git --repository .", "git"],
  ["npx @playwright/mcp@1.2", "playwright"],
  ["env KEY=secret python3 -m crm_mcp", "crm"],
  ["node server.js", "server"],
  ["node a__b.js", "server"],
  ["https://mcp.example.com/v1", "example"],
  ["http://127.0.0.1:8931/mcp", "server"],
])("%s is named %s", (line, name) => {
  const [command, ...args] = line.split(" ");
  expect(defaultName(line.startsWith("http") ? { url: line, headers: {} } : { command, args })).toBe(name);
});

test.each([
  [[], 2, "either the server's command"],
  [["--name", "a__b", "--", "x"], 2, "letters and digits"],
  [["--url", "ftp://127.0.0.1"], 2, "http or https"],
  [["--listen", "99999", "--", "x"], 2, "Write a port"],
  [["--url", "http://127.0.0.1", "--header", `Key: \${NOT_SET}`], 1, "NOT_SET, which is not set"],
  [["--", "./no-such-program"], 1, "could not be started"],
])("mcp %j is refused", async (args, code, words) => {
  const ended = await (await newCli()).run("mcp", ...args);
  expect(ended).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(words) });
});

test("--header expands each spelling of a variable, and refuses what it cannot expand", () => {
  vi.stubEnv("TOKEN", "t");
  const read = (value) => readHeaders([`A: ${value.replaceAll("%", "$")}`]).A;
  expect(read("%TOKEN %{TOKEN} %{env:TOKEN} %{TOKEN:-x} %{UNSET:-x} %%TOKEN 5%")).toBe("t t t t x $TOKEN 5$");
  for (const value of ["%UNSET", "%{env:UNSET}", "%{input:token}", "%{TOKEN", "se%cret"])
    expect(() => read(value)).toThrow(/^--header uses (?!.*cret)/);
});
