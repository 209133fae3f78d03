// Runs the EXAMPLES that each file of the catalogue's data exports.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { CommandPart } from "../../src/core/footprint.js";
import { allPrograms } from "../../src/footprint/catalogue/data/all.js";
import { makeWorkspace } from "../policy/workspace.js";
import { ROOT } from "../support/processes.js";

const { judged } = makeWorkspace();
const DATA = join(ROOT, "src/footprint/catalogue/data");
const files = readdirSync(DATA).filter((file) => file !== "all.ts");
const modules = await Promise.all(files.map((file) => import(join(DATA, file))));

/** Such as `publish destroy`, or `incomplete record, perhaps destroy`. */
async function labelOf(command: string) {
  const { call } = await judged({}, "Bash", command);
  const { does, standing } = (call.footprint?.parts ?? []).find((part) => part.kind === "command") as CommandPart;
  if (standing === "known") return "inspect";
  const sure = [...(does?.complete ? [] : ["incomplete"]), ...(does?.kinds ?? [])].join(" ");
  return does?.perhaps ? `${sure}, perhaps ${does.perhaps.join(" ")}` : sure;
}

describe.each(files.map((file, at) => [file, modules[at].EXAMPLES]))("%s", (_, examples: Record<string, string[]>) => {
  const rows = Object.entries(examples).flatMap(([label, commands]) => commands.map((command) => [command, label]));
  it.each(rows)("%s: %s", async (command, label) => expect(await labelOf(command)).toBe(label));
});

it("gives no name to two programs, or to two subcommands of one", () => {
  function repeatedIn(keys: string[]) {
    const names = keys.flatMap((key) => key.split(/[,|]/).map((name) => name.trim()));
    return names.filter((name, at) => names.indexOf(name) !== at);
  }
  const beneath = (forms: ReturnType<typeof allPrograms>): string[] => [
    ...repeatedIn(Object.keys(forms)),
    ...Object.values(forms).flatMap(({ commands }) => beneath(commands?.() ?? {})),
  ];
  expect(beneath(allPrograms())).toEqual([]);
  const programs = modules.flatMap(({ EXAMPLES: _, ...tables }) => Object.values(tables).flatMap(Object.keys));
  expect(repeatedIn(programs)).toEqual([]);
});
