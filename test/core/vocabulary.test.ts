import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { STATUS_OF } from "../../src/core/ending.js";
import { digest, fingerprintCall } from "../../src/core/fingerprint.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { scrubText } from "../../src/core/secrets.js";
import { parseJsonText } from "../../src/schema/plain-json.js";
import { parseDuration } from "../../src/text/duration.js";
import { inertJson, visible } from "../../src/text/visible.js";
import { messageFor } from "../../src/wording/model-messages.js";

const seeded = { seed: 20261225, numRuns: 500 };
const anyText = fc.string({
  unit: fc
    .oneof(fc.integer({ min: 0, max: 0xff }), fc.integer({ min: 0, max: 0x10ffff }))
    .map((n) => String.fromCodePoint(n)),
});

test("each ending has its own message, which says whether the tool ran", () => {
  const endings = [
    ...Object.keys(STATUS_OF).map((cause) => ({ cause })),
    { cause: "refused", reason: "x" },
    { cause: "refused", automatic: true },
  ];
  const messages = endings.map((ending) => messageFor(ending, { tool: "pay", attempts: 0 }));
  expect(new Set(messages).size).toBe(endings.length);
  for (const [index, { cause }] of endings.entries()) {
    const says = { succeeded: "ran", failed: "(ran|was started)", unknown: ".*may have happened", released: "may run" };
    const said = cause === "prompted" ? ".*runs if its user says yes" : (says[STATUS_OF[cause]] ?? "did not run");
    expect(messages[index]).toMatch(new RegExp(`^The call to pay ${said}`));
  }
});

test("a retry that never started does not hide the attempt before it", () => {
  expect(messageFor({ cause: "withdrawn" }, { tool: "pay", attempts: 1 })).toContain("may have happened");
});

test("a fingerprint is SHA-256 over the canonical form, with secrets keyed by the store", () => {
  const tool = { name: "pay", version: "1", schema: { type: "object" }, secrets: [] };
  const place = { cwd: "/w", permissions: {} };
  const canonical =
    '{"args":{"a":1e+21,"b":"é"},"cwd":"/w","permissions":{},"schema":{"type":"object"},"tool":"pay","version":"1"}';
  const args = { b: "é", a: 1e21 };
  expect(fingerprintCall(tool, args, place, "key")).toBe(createHash("sha256").update(canonical).digest("hex"));
  expect(fingerprintCall({ name: "sh", sandbox: "ready", secrets: [] }, args, place, "key")).toBe(
    digest({ tool: "sh", version: null, schema: null, sandbox: "ready", args, ...place }),
  );
  const secret = { ...tool, secrets: ["b"] };
  expect(fingerprintCall(secret, args, place, "key")).not.toBe(fingerprintCall(secret, args, place, "another key"));
});

test("no text keeps a character that a terminal would act on or hide", () => {
  const hidden = /(?! )[\p{Cc}\p{Cf}\p{Z}]/u;
  fc.assert(
    fc.property(anyText, (text) => {
      expect(visible(text)).not.toMatch(hidden);
      expect(inertJson(text)).not.toMatch(hidden);
      expect(JSON.parse(inertJson(text))).toBe(text);
    }),
    seeded,
  );
});

test("JSON text comes back exactly, or is refused", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const text = JSON.stringify(value);
      if (text.includes('"__proto__":')) expect(() => parseJsonText(text, DEFAULT_LIMITS)).toThrow("__proto__");
      else expect(JSON.stringify(parseJsonText(text, DEFAULT_LIMITS))).toBe(text);
    }),
    seeded,
  );
});

test("scrubbing takes the longer secret first, and leaves masks whole", () => {
  expect(scrubText("key secret-1 and sec", ["sec", "secret-1"])).toBe("key [secret] and [secret]");
});

test.each([
  ["0", 0],
  ["250ms", 250],
  ["1.5s", 1500],
  ["1h 30m", 5_400_000],
  ["5", undefined],
  ["-1s", undefined],
  ["2 hours", undefined],
  ["", undefined],
])("the duration %j is %s ms", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});
