// None of these is timed. Work that grew exponentially, or with the square of a megabyte, would never end.
import { expect, it } from "vitest";
import { makeWorkspace } from "../policy/workspace.js";

const { judged, level } = makeWorkspace({ [`src/${"a".repeat(200)}`]: "x", loop: "-> loop" });
const nest = (open: string, close: string, depth: number) => `${open.repeat(depth)}ls${close.repeat(depth)}`;

it.each([
  ["a megabyte", `echo ${"a".repeat(2 ** 20)}`, "limits.shellBytes"],
  ["substitutions", nest("$(", ")", 10_000), "limits.shellDepth"],
  ["quoted substitutions", `echo ${nest('"$(', ')"', 10_000)}`, "limits.shellDepth"],
  ["subshells", nest("( ", " )", 10_000), "limits.shellDepth"],
  ["groups", nest("{ ", "; }", 10_000), "limits.shellDepth"],
  ["defaults", `echo ${nest("${a:-", "}", 10_000)}`, "limits.shellDepth"],
  ["wrappers", nest("env ", "", 10_000), "limits.shellDepth"],
  ["arithmetic", `echo $((${nest("(", ")", 10_000)}))`, ""],
  ["loops that multiply", nest("for a in {1..200}; do ", "; done", 8), "more than can be checked"],
  ["many commands", Array.from({ length: 9000 }, (_, index) => `ls ${index}`).join(";"), "parts"],
  ["a NUL", "ls\0", "NUL"],
])("asks about %s, even in open mode", async (_, command, cause) => {
  const { verdict } = await judged({ mode: "open" }, "Bash", command);
  expect(verdict).toMatchObject({ level: "ask", ungrantable: expect.any(String) });
  expect(verdict.findings.map(({ reason }) => reason).join()).toContain(cause);
});

it.each([
  ["braces that multiply", `cat ${"{a,b}".repeat(30)}`, "ask"],
  ["a long sequence", "cat {1..999999999}", "ask"],
  ["unclosed braces", `cat ${"{".repeat(100_000)}`, "ask"],
  ["unclosed brackets", `cat ${"[".repeat(100_000)}`, "ask"],
  ["a variable that doubles", `a=x; ${"a=$a$a; ".repeat(100)} cat $a`, "ask"],
  ["a glob that would backtrack", `cat src/${"*a".repeat(60)}*b`, "allow"],
  ["a link to itself", "cat loop", "allow"],
  ["a long heredoc", `cat <<'E'\n${"line $(x)\n".repeat(10_000)}E`, "allow"],
  ["a long sed script", `sed '${"s/[a]/b/;".repeat(10_000)}' src/a.ts`, "allow"],
])("answers %s", async (_, command, expected) => {
  expect(await level({ deny: "Shell(cat * a * b * c *)" }, command)).toBe(expected);
});
