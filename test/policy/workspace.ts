import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import type { JsonObject } from "../../src/core/json.js";
import { localDisk } from "../../src/gate/disk.js";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import type { PolicyDocument } from "../../src/policy/policy.js";
import { tryCall } from "../../src/policy/run-tests.js";
import { describePart } from "../../src/wording/footprints.js";

const ARGUMENT: Record<string, string> = { Bash: "command", Read: "file_path", Write: "file_path", WebFetch: "url" };

const LAYOUT = {
  "src/a.ts": "x",
  "src/b.ts": "x",
  "private/a": "x",
  ".env": "x",
  "holdpoint.yaml": "mode: standard",
  "../outside/a": "x",
  "../state/holdpoint.db": "x",
  "pkg/": "",
  "docs/": "",
  "locked/": "",
  "app/link": "-> ../locked",
  out: "-> ../outside",
};

/** A scratch home with a workspace, `~/ws`, in which calls are judged and never run. */
export function makeWorkspace(extra: Record<string, string> = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "holdpoint-policy-")));
  const cwd = join(home, "ws");
  afterAll(() => rmSync(home, { recursive: true }));
  for (const [name, content] of Object.entries({ ...LAYOUT, ...extra })) {
    const path = join(cwd, name);
    mkdirSync(name.endsWith("/") ? path : dirname(path), { recursive: true });
    if (content.startsWith("-> ")) symlinkSync(content.slice(3), path);
    else if (!name.endsWith("/")) writeFileSync(path, content);
  }
  const machine = { disk: localDisk, cwd, home, storePaths: [join(home, "state")] };
  const load = (document: PolicyDocument) =>
    parsePolicy({ text: JSON.stringify(document, null, 2), file: join(cwd, "holdpoint.yaml") });

  async function judged(document: PolicyDocument, tool: string, input: string | JsonObject) {
    const args =
      typeof input === "string"
        ? { [ARGUMENT[tool] ?? "command"]: input.replaceAll("{ws}", cwd).replaceAll("{home}", home) }
        : input;
    return tryCall(await load(document), { tool, args, risk: "medium" }, machine);
  }

  return {
    ...machine,
    machine,
    load,
    judged,
    level: async (document: PolicyDocument, input: string | JsonObject, tool = "Bash") =>
      (await judged(document, tool, input)).verdict.level,
    /** The footprint in words, with paths from the workspace. */
    async parts(input: string | JsonObject, tool = "Bash") {
      const { call } = await judged({}, tool, input);
      return call.footprint?.parts.map((part) =>
        describePart(part).replaceAll(`${cwd}/`, "").replaceAll(cwd, ".").replaceAll(home, "~"),
      );
    },
  };
}

/** Rows of `verdict  command`. What a template cannot hold is spelt `⏎` (line break), `´` (backtick) and `§{`. */
export function rows(table: string): [expected: string, command: string][] {
  return table
    .trim()
    .split("\n")
    .map((row) => {
      const [, expected = "", command = ""] = /^\s*(\w+) +(.*)$/.exec(row) ?? [];
      return [expected, command.replaceAll("⏎", "\n").replaceAll("´", "`").replaceAll("§", "$")];
    });
}
