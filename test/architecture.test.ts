import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/processes.js";

const ANYTHING = null;

/** By folder under src/, the other folders that it may import. CONTRIBUTING.md has their jobs. */
const MAY_IMPORT = {
  text: [],
  core: ["text"],
  runtime: ["text", "core"],
  wording: ["text", "core"],
  schema: ["text", "core"],
  footprint: [],
  policy: ["footprint"],
  store: [],
  accounts: ["store"],
  audit: ["store"],
  ledger: ["card", "footprint", "policy", "store", "accounts"],
  delivery: ["store", "accounts", "ledger"],
  learning: ["footprint", "policy", "store", "ledger"],
  card: [],
  client: [],
  gate: ["footprint"],
  approvers: ["card"],
  notify: ["card"],
  server: ["accounts", "audit", "ledger", "delivery", "learning"],
  react: ["card"],
  adapters: ["card", "gate"],
  tools: ["gate"],
  wiring: ANYTHING,
  cli: ANYTHING,
  "index.ts": ANYTHING,
};

/** Every other folder may import these. */
const BASE = ["text", "core", "runtime", "wording", "schema"];

const WITHOUT_IO = [
  "text",
  "wording",
  "core",
  "card",
  "schema",
  "footprint",
  "policy",
  "accounts",
  "audit",
  "ledger",
  "delivery",
  "learning",
];
const IO = /^(node:)?(fs|net|http|https|http2|child_process|dgram|dns|tls|worker_threads)(\/|$)/;

function faultsIn(file, source) {
  const [folder] = file.split("/");
  if (!Object.hasOwn(MAY_IMPORT, folder)) return [`${file} is in a folder that the table lacks`];
  const specifiers = [...source.matchAll(/(?:\bfrom|\bimport|\brequire)\s*\(?\s*"([^"]+)"/g)].map(
    ([, specifier]) => specifier,
  );
  return specifiers.flatMap((specifier) => {
    if (!specifier.startsWith("."))
      return WITHOUT_IO.includes(folder) && IO.test(specifier) ? [`${file} imports ${specifier}`] : [];
    const path = join(dirname(file), specifier);
    const [target] = path.split("/");
    if (folder === "server" && target === "ledger" && path !== "ledger/service.js") return [`${file} imports ${path}`];
    const isBase = BASE.includes(target) && !BASE.includes(folder);
    return target === folder || isBase || (MAY_IMPORT[folder]?.includes(target) ?? true)
      ? []
      : [`${file} imports ${target}`];
  });
}

test("each folder imports only what the table allows, and the pure ones do no I/O", () => {
  const source = join(ROOT, "src");
  const files = readdirSync(source, { recursive: true, withFileTypes: true })
    .filter((entry) => /\.tsx?$/.test(entry.name))
    .map((entry) => relative(source, join(entry.parentPath, entry.name)));
  expect(files).toContain("gate/gate.ts");
  expect(files.flatMap((file) => faultsIn(file, readFileSync(join(source, file), "utf8")))).toEqual([]);
});

test.each([
  ["gate/a.ts", 'import type {\n  X,\n} from "../ledger/x.js";'],
  ["ledger/round/a.ts", 'await import("../../gate/x.js");'],
  ["core/a.ts", 'export * from "../index.js";'],
  ["core/a.ts", 'import "../wording/holds.js";'],
  ["policy/a.ts", 'import "node:fs/promises";'],
  ["server/a.ts", 'import "../ledger/inbox/events.js";'],
  ["utils/a.ts", ""],
])("the check finds the fault in %s", (file, source) => {
  expect(faultsIn(file, source)).toHaveLength(1);
});
