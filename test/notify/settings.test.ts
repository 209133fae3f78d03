import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createGate } from "../../src/index.js";
import { createHandler } from "../../src/wiring/create-handler.js";
import { readSettingsFile } from "../../src/wiring/settings-file.js";
import { newCli } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { newSecret } from "./receiver.js";

const SECRET = newSecret();
const FILE = `store: data/store.db
policy: rules.yaml
notify:
  webhooks:
    - name: app
      url: https://example.com/hook
      secret: { env: APP_SECRET }
      events: [request.decided]
  ntfy:
    url: { env: TOPIC_URL }
`;

beforeEach(() => {
  vi.stubEnv("APP_SECRET", SECRET).stubEnv("TOPIC_URL", "https://example.com/topic").stubEnv("SHORT", "whsec_hush123");
});
afterEach(() => void vi.unstubAllEnvs());

function saved(content) {
  const file = join(scratchFolder(), "server.yaml");
  writeFileSync(file, content);
  return file;
}

test.each([
  ["as it is", FILE],
  ["with a byte order mark and CRLF", `\ufeff${FILE.replaceAll("\n", "\r\n")}`],
  ["in UTF-16", Buffer.from(`\ufeff${FILE}`, "utf16le")],
])("a file %s gives its options, with variables read and paths from its own folder", async (_, content) => {
  const file = saved(content);
  expect(await readSettingsFile(file)).toEqual({
    store: join(dirname(file), "data/store.db"),
    policy: join(dirname(file), "rules.yaml"),
    notify: {
      webhooks: [{ name: "app", url: "https://example.com/hook", secret: SECRET, events: ["request.decided"] }],
      ntfy: { url: "https://example.com/topic" },
    },
  });
});

const REFERENCE = "{ env: APP_SECRET }";

test.each([
  ["notify:", "notfy:", '3: "notfy" is not one of store, '],
  [FILE, "# Nothing yet", " it is empty"],
  ["[request.decided]", "", "8: notify.webhooks[0].events is empty"],
  ["policy:", "log:", '2: "log" is not one of'],
  ["events:", "event:", '8: "event" in webhooks is not one of name, url, secret, events'],
  ["request.decided", "request.decide", "8: notify.webhooks[0].events must be a list from request.waiting"],
  ["    - name: app\n      url", "    - url", "5: notify.webhooks[0].name is missing"],
  ["    - name", "      name", '4: notify.webhooks must be a list, with "- "'],
  ["https://example.com/hook", "https://me:hush123@example.com", "6: notify.webhooks[0].url must be an http"],
  ["https://example.com/hook", "$HOOK_URL", "6: notify.webhooks[0].url has a $ variable"],
  [
    "  ntfy:",
    `    - { name: app, url: "http://a", secret: ${REFERENCE} }\n  ntfy:`,
    "9: notify.webhooks[1].name is also",
  ],
  ["{ env: TOPIC_URL }", "https://example.com", "10: notify.ntfy.url must be a topic's address"],
  ["data/store.db", "mysql://me:hush123@db", "1: A store must be a path"],
  ["policy: rules.yaml", "url: ftp://me:hush123@a", "2: The server's URL must be"],
  ["policy: rules.yaml", "limits: { calls: 0 }", "2: limits.calls must be"],
  ["policy: rules.yaml", "hosts: &a [*a]", "2: hosts is nested too deeply"],
  [REFERENCE, "whsec_hush123", "7: notify.webhooks[0].secret is a secret. Put it in an environment variable"],
  [REFERENCE, `[${REFERENCE}, whsec_hush123]`, "7: notify.webhooks[0].secret[1] is a secret"],
  [REFERENCE, "{ env: UNSET_ONE }", "7: notify.webhooks[0].secret names UNSET_ONE, which is not set"],
  [REFERENCE, "{ env: SHORT }", "7: notify.webhooks[0].secret must be whsec_ and 24 to 64"],
  [REFERENCE, "{ env: whsec_hush123 }", "7: notify.webhooks[0].secret must be { env: NAME } alone"],
  [REFERENCE, "*hush123", "7: *… is read as a YAML alias"],
  [REFERENCE, "!hush123 x", "7: this is not valid YAML"],
  [REFERENCE, "|hush123", "7: this is not valid YAML"],
  ["events: [request.decided]", "whsec_hush123: x", "8: a key in webhooks is not one of"],
  ["  ntfy", "\tntfy", "9: this is not valid YAML. Indent with spaces"],
])("%j written as %j is refused with its line, and no secret", async (right, wrong, message) => {
  const file = saved(FILE.replace(right, wrong));
  const error = await readSettingsFile(file).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "invalid_input", message: expect.stringContaining(`${file}:${message}`) });
  expect(error.message + JSON.stringify(error.details)).not.toContain("hush123");
});

test("createHandler checks the same, before it makes a store", async () => {
  const store = join(scratchFolder(), "store.db");
  await expect(createHandler({ store, notify: { ntfy: { topic: "t" } } })).rejects.toThrow(
    'createHandler: "topic" in ntfy is not one of url, token, details.',
  );
  expect(existsSync(store)).toBe(false);
});

test("neither a policy nor a gate can name a destination", async () => {
  const notify = { webhooks: [] };
  await expect(createGate({ store: ":memory:", policy: { notify } })).rejects.toThrow('"notify" is not a key here');
  await expect(createGate({ store: ":memory:", policy: {}, notify })).rejects.toThrow('"notify" is not one of');
});

test("serve refuses a bad file whole, and lets a flag outrank a good one", async () => {
  const cli = await newCli();
  const bad = saved("store: made.db\nnotify: { ntfy: {} }");
  const refused = await cli.run("serve", "--port", "0", "--config", bad);
  expect(refused).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining(`${bad}:2: notify.ntfy.url is missing`),
  });
  expect(refused.code).not.toBe(0);

  const good = saved("store: made.db\nurl: https://file.example.com");
  await cli
    .spawn(["serve", "--port", "0", "--config", good, "--url", "https://flag.example.com"])
    .says("https://flag.example.com/#token");
  expect([bad, good].map((file) => existsSync(join(dirname(file), "made.db")))).toEqual([false, true]);
});
