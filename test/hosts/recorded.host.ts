// The quick tests replay what the real hosts sent. This checks those recordings, or with --record writes them.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { HOST_NAMES, realHost } from "./real-host.js";

const RECORDER = `if (process.argv[2] === "hook") process.stdin.on("data", (input) =>
  require("fs").appendFileSync(process.env.HOME + "/payloads", input.toString().trim() + "\\n"));`;
const CODEX_LINES = /"type":"(turn_context|function_call|CommandExecution)"/;
const parseLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const shapeOf = (payloads) => payloads.map((payload) => [payload.hook_event_name, Object.keys(payload).sort()]);

test.each(HOST_NAMES)("%s sends what was recorded", async (name) => {
  writeFileSync("/tmp/recorder.cjs", RECORDER);
  const host = await realHost(name, { policy: "mode: open", env: { NODE_OPTIONS: "--require /tmp/recorder.cjs" } });
  await host.play(host.shell("ls README.md"), host.shell("ls gone"), host.write("notes.txt", "A note."));
  const portable = (file) => host.read(file).replaceAll(host.cwd, "$PROJECT").replaceAll(host.home, "$HOME");
  const payloads = parseLines(portable(`${host.home}/payloads`));
  if (!existsSync("/opt/recorded")) {
    const recorded = JSON.parse(readFileSync(`test/hooks/recorded/${name}.json`, "utf8"));
    return expect(shapeOf(payloads)).toEqual(shapeOf(recorded.payloads));
  }
  const lines = name === "codex" ? portable(payloads[1].transcript_path.replace("$HOME", host.home)).split("\n") : [];
  const transcript = lines.filter((line) => CODEX_LINES.test(line)).map((line) => JSON.parse(line));
  writeFileSync(`/opt/recorded/${name}.json`, JSON.stringify({ payloads, transcript }));
});
