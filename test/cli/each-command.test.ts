// Most cases run in the test's process. Here each command also starts, does its work and ends as a process of its own.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchHome } from "../hooks/stand-in.js";
import { newSite } from "../server/site.js";
import { newCli } from "../support/cli.js";
import { built, ROOT } from "../support/processes.js";
import { refund } from "../support/world.js";

/** Their own tests start real processes. */
const ELSEWHERE = ["exec", "hook", "inbox", "mcp", "serve"];

test("each command works as a real process, and leaves nothing that keeps it alive", async () => {
  const cli = await newCli();
  const site = await newSite({ store: cli.store });
  const { token } = await (await site.person("boss", { admin: true })).post("/v1/users/boss/link");
  const reviewer = `import { reviewer } from "${ROOT}dist/index.js"; export default reviewer({ model: () => "" });`;
  writeFileSync(join(cli.cwd, "reviewer.mjs"), reviewer);
  const ids = [];
  for (const key of "abcd") ids.push((await cli.step([refund], key)).request.id);
  const lines = [
    [["init"], /holdpoint\.yaml/],
    [["policy", "check", "ls"], /^allow/],
    [["install", "cursor"], /hooks\.json/],
    [["setup", "--yes"], /Found: cursor/],
    [["doctor"], /ok +cursor/],
    [["uninstall", "cursor"], /hooks\.json/],
    [["list"], /refund/],
    [["show", ids[0]], /amount: 500/],
    [["approve", ids[0], "--remember"], /^Approved/],
    [["deny", ids[1]], /^Denied/],
    [["abort", ids[2]], /^Aborted/],
    [["grants"], /refund/],
    [["resolve"], /^No call has an unknown outcome/],
    [["budgets"], /^No budget/],
    [["pause"], /^Paused every agent/],
    [["unpause"], /^Ended the pause/],
    [["withdraw", "--agent", "support"], /^Withdrew 1 request/],
    [["reviewer", "eval", "--module", "reviewer.mjs"], /on 3 requests/],
    [["audit"], /approved request/],
    [["backup", "copy.db"], /copy\.db/],
    [["keys"], /bot/],
    [["users"], /boss/],
    [["login", `${site.url}/#token=${token}`], /Signed in as boss/],
    [["logout", site.url], /^Signed out/],
    [["erase", "--owner", "ana"], /Erased 1 thread, 4 rounds/],
    [["prune", "--older-than", "1d"], /^Pruned 0/],
  ];
  const env = { ...scratchHome(cli.folder), PATH: "/nowhere" };
  for (const [args, says] of lines) {
    const ended = await cli.spawn(args, { input: "", env }).ended;
    expect(ended, args.join(" ")).toMatchObject({ code: 0, stdout: expect.stringMatching(says) });
  }
  const { commands } = await built("cli/program.js").loadProgram();
  expect([...lines.map(([[name]]) => name), ...ELSEWHERE].sort()).toEqual(commands.map((each) => each.name()).sort());
});
