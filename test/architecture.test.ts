import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/processes.js";

const ANYTHING = null;

/** By folder under src/, the other folders that it may import. CONTRIBUTING.md has their jobs. */
const MAY_IMPORT = {
  runtime: ["core"],
  core: [],
  schema: ["core"],
  footprint: ["core"],
  policy: ["core", "footprint"],
  store: ["core"],
  accounts: ["core", "store"],
  audit: ["core", "store"],
  ledger: ["core", "card", "schema", "footprint", "policy", "store", "accounts"],
  delivery: ["core", "store", "accounts", "ledger"],
  learning: ["core", "footprint", "policy", "store", "ledger"],
  card: ["core"],
  client: ["core"],
  gate: ["core", "schema", "footprint"],
  approvers: ["core", "card"],
  notify: ["core"],
  server: ["core", "schema", "accounts", "audit", "ledger", "delivery", "learning"],
  react: ["core", "card"],
  adapters: ["core", "card", "gate"],
  tools: ["core", "gate"],
  wiring: ANYTHING,
  cli: ANYTHING,
  "index.ts": ANYTHING,
};

/** Any folder may import these. */
const BASE = ["runtime", "schema"];

const WITHOUT_IO = [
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
    const [target] = join(dirname(file), specifier).split("/");
    return target === folder || BASE.includes(target) || (MAY_IMPORT[folder]?.includes(target) ?? true)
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
  ["policy/a.ts", 'import "node:fs/promises";'],
  ["utils/a.ts", ""],
])("the check finds the fault in %s", (file, source) => {
  expect(faultsIn(file, source)).toHaveLength(1);
});
