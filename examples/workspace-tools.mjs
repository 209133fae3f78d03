// Real file and shell tools for the examples, and the policy that says which argument is a path or a command.
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { defineTool } from "holdpoint";
import { z } from "zod";

export const tools = [
  defineTool({
    name: "read_file",
    input: z.object({ path: z.string() }),
    effect: "read",
    risk: "low",
    run: ({ path }, { cwd }) => readFileSync(resolve(cwd, path), "utf8"),
  }),
  defineTool({
    name: "write_file",
    input: z.object({ path: z.string(), content: z.string() }),
    effect: "reversible",
    run: ({ path, content }, { cwd }) => {
      writeFileSync(resolve(cwd, path), content);
      return `Wrote ${path}.`;
    },
  }),
  defineTool({
    name: "run_command",
    input: z.object({ command: z.string() }),
    risk: "high",
    run: async ({ command }, { cwd, signal }) =>
      (await promisify(execFile)("bash", ["-c", command], { cwd, signal })).stdout,
  }),
];

export const policy = {
  mode: "standard",
  tools: { read_file: { read: "path" }, write_file: { write: "path" }, run_command: { shell: "command" } },
};
