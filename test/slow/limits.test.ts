import { fork } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { ROOT } from "../support/processes.js";

test("on a small heap, the library and a server name the limit that oversized input is past", async () => {
  const child = fork(`${ROOT}bench/oversized.mjs`, { execArgv: [] });
  const answers = {};
  child.on("message", ({ what, answer }) => Object.assign(answers, { [what]: answer }));
  expect(await once(child, "close")).toEqual([0, null]);
  expect(answers).toEqual({
    "a million calls": "calls",
    "a million answers": "calls",
    "arguments of 32 MB": "argumentBytes",
    "arguments of a terabyte": "argumentBytes",
    "arguments nested 200,000 deep": "argumentDepth",
    "an edit of a terabyte": "argumentBytes",
    "a reason of 32 MB": "reasonCharacters",
    "a state of a terabyte": "stateBytes",
    "a shell line of 500 KB": "shellBytes",
    "a shell line nested 30,000 deep": "shellDepth",
    "a result of 32 MB": "whole, then cut",
    "HTTP: ten million calls": "calls",
    "HTTP: arguments of 32 MB": "argumentBytes",
    "HTTP: arguments of ten million objects": "argumentBytes",
    "HTTP: arguments nested ten million deep": "argumentDepth",
    "HTTP: a state of ten million objects": "stateBytes",
  });
});
