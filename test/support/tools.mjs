// Tools for tests, in this process or another. Each run appends a line to a file: that is its real effect.
import { appendFileSync } from "node:fs";
import { z } from "zod";

export function testTools(effectsFile, changes = {}) {
  const tool = (name, input, options = {}) => {
    const { result = () => "done", ...rest } = { ...options, ...changes[name] };
    const run = (args, context) => {
      appendFileSync(effectsFile, `${JSON.stringify({ tool: name, args })}\n`);
      return result(args, context);
    };
    return { name, input, run, ...rest };
  };
  return [
    tool("lookup", z.object({ order: z.string() }), {
      effect: "read",
      risk: "low",
      result: ({ order }) => ({ order }),
    }),
    tool("refund", z.object({ order: z.string(), amount: z.number() }), { risk: "high" }),
    tool("add", z.object({ a: z.number(), b: z.number() }), { result: ({ a, b }) => a + b }),
    tool("weather", z.object({ city: z.string() }), { result: ({ city }) => `Rain in ${city}` }),
    tool("post", z.object({ text: z.string(), visibility: z.enum(["public", "private"]).default("public") })),
    tool("call_api", z.object({ url: z.string(), token: z.string(), note: z.string().optional() }), {
      secrets: ["token"],
    }),
    tool("Write", z.object({ file_path: z.string(), content: z.string() })),
    tool("Bash", z.object({ command: z.string() })),
    tool("anything", undefined),
    tool("hang", z.object({}), { result: () => new Promise(() => {}) }),
  ];
}
