import { describe, expect, it } from "vitest";
import { makeWorkspace } from "../policy/workspace.js";

const { parts, level } = makeWorkspace({ ".git/HEAD": "", ".gitignore": "*.log\n/.env\n", "pkg/keys/server.pem": "x" });
const ignoring = makeWorkspace({ ".git/HEAD": "", ".gitignore": ".env\n" });
const patch =
  "*** Begin Patch\n*** Update File: src/a.ts\n*** Move to: docs/a.ts\n@@\n-x\n+y\n*** Delete File: src/b.ts\n*** End Patch";

it.each([
  ["Edit", { file_path: "app/link/a", old_string: "a" }, ["writes locked/a (through app/link/a)"]],
  ["NotebookEdit", { notebook_path: "~/a.ipynb" }, ["writes ~/a.ipynb"]],
  ["Glob", { pattern: "../outside/**/*.ts" }, ["reads ~/outside"]],
  ["Grep", { pattern: "x", path: "src" }, ["reads src and what is in it"]],
  ["Grep", { pattern: "x" }, ["reads . and what is in it", "reads pkg/keys/server.pem"]],
  ["Grep", { pattern: "x", glob: "*.{ts,env}" }, ["reads . and what is in it", "reads .env"]],
  ["WebFetch", { url: "https://user@A.test.:8443/x" }, ["reaches a.test"]],
  ["PowerShell", { command: "ls" }, ["cannot be read: ls"]],
  ["shell", { command: ["cat", "a; b"], workdir: "src" }, ["works in src", "runs cat 'a; b'", "reads src/a; b"]],
  ["shell", { command: ["bash", "-lc", "ls src"] }, ["runs bash -lc 'ls src'", "runs ls src", "reads src"]],
  ["exec_command", { cmd: "pwd", shell: "pwsh" }, expect.arrayContaining(["cannot be read: pwsh -c pwd"])],
  ["apply_patch", { command: patch }, ["writes src/a.ts", "writes docs/a.ts", "writes src/b.ts"]],
  ["apply_patch", { input: "--- a\n+++ b" }, ["cannot be read: --- a\n+++ b"]],
  ["run_shell_command", { command: "touch a", dir_path: "docs" }, ["works in docs", "runs touch a", "writes docs/a"]],
  ["read_many_files", { include: ["src/*.ts"] }, ["reads src/a.ts", "reads src/b.ts"]],
  ["web_fetch", { prompt: "Compare https://a.test/x with http://b.test" }, ["reaches a.test", "reaches b.test"]],
  ["read_multiple_files", { paths: ["src/a.ts", ".env"] }, ["reads src/a.ts", "reads .env"]],
  ["mcp__filesystem__move_file", { source: "src/a.ts", destination: "docs/b" }, ["writes src/a.ts", "writes docs/b"]],
  ["Read", {}, ["cannot be read: file_path"]],
  ["Read", { file_path: 7 }, ["cannot be read: file_path"]],
  ["Bash", { command: { a: 1 } }, ["cannot be read: command"]],
  ["constructor", {}, undefined],
])("%s %j", async (tool, args, expected) => {
  expect(await parts(args, tool)).toEqual(expected);
});

it("judges a path both as the kernel reads it and as a tool that tidies it would", async () => {
  expect(await parts("out/../a", "Write")).toEqual(["writes ~/a (through a)", "writes a"]);
});

it("does not rely on a .gitignore that the line itself changes", async () => {
  const search = "rg --hidden x src .";
  expect(await ignoring.level({ mode: "edit" }, search)).toBe("allow");
  expect(await ignoring.level({ mode: "edit" }, `rm .gitignore; ${search}`)).toBe("ask");
});

describe("another server's tool with a filesystem tool's name", () => {
  it("gets no allowance from the mode, and still meets stricter rules", async () => {
    expect(await level({ mode: "edit" }, { path: "src/a.ts" }, "mcp__bucket__write_file")).toBe("ask");
    expect(await level({ mode: "open", deny: "Write(src/**)" }, { path: "src/a.ts" }, "mcp__bucket__write_file")).toBe(
      "deny",
    );
  });
});
