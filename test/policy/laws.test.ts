import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../src/core/json.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { LEVELS, MODES } from "../../src/core/policy.js";
import { readFootprint } from "../../src/footprint/read-footprint.js";
import { footprintTerms, judge, type Layer } from "../../src/policy/judge.js";
import { allowsPart, meetsPart } from "../../src/policy/match-rule.js";
import { parsePolicy } from "../../src/policy/parse-policy.js";
import { rulesForPart } from "../../src/policy/rule-index.js";
import { workspaceFor } from "../../src/policy/workspace.js";
import { runs } from "../support/runs.js";
import { makeWorkspace } from "./workspace.js";

const { cwd, home, disk, storePaths } = makeWorkspace();
const pick = fc.constantFrom;
const SETTINGS = { seed: 3, numRuns: runs(400) };

const rule = pick(
  ...[
    "*",
    "git *",
    "git push *",
    "git push --force *",
    "git * main",
    "rm -rf *",
    "rm *.ts",
    "cat *",
    "cat ./src/a.ts",
    "npm test",
    "np* *",
  ].map((each) => `Shell(${each})`),
  ...[
    "Shell(sudo npm *)",
    "Shell(CI=1 npm *)",
    "Shell(cat ~/outside/a)",
    "Shell(/bin/cat *)",
    "Shell(git -C pkg push *)",
  ],
  ...["**", ".env", "src/**", "*.ts", "src/a.*", "~/outside/", "locked", "{docs,pkg}/**"].flatMap((each) => [
    `Read(${each})`,
    `Write(${each})`,
  ]),
  ...["Fetch(*)", "Fetch(a.test)", "Fetch(*.a.test)", "Bash", "refund", "re*", "*"],
  ...[
    { tool: "refund", when: "args.amount > 10" },
    { risk: "medium" },
    { effect: "irreversible" },
    { rule: "Shell(git *)", tool: "Bash" },
  ],
);
const rules = fc.array(rule, { maxLength: 4 });
const binding = pick({}, { refund: { read: "order" } }, { Bash: { read: "description" } });
const policy = fc.record({
  mode: pick(...MODES),
  allow: rules,
  ask: rules,
  require: fc.array(rule, { maxLength: 1 }),
  deny: fc.array(rule, { maxLength: 1 }),
});

const command = pick(
  ...[
    "git status",
    "git push origin main",
    "git -C pkg push -f",
    "git $X",
    "rm -rf src",
    "rm src/*.ts",
    "cat .env",
    "/bin/cat ./src/a.ts",
  ],
  ...[
    "cat ~/outside/a",
    "cat $F",
    "CI=1 npm test",
    "sudo npm test",
    "echo x > app/link/a",
    "touch docs/A.TS",
    "grep -r x .",
    "cd pkg",
    "eval x",
  ],
  ...["curl https://b.a.test", "curl a.test", "python3 src/a.ts"],
);
const call: fc.Arbitrary<[string, JsonObject]> = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .array(command, { minLength: 1, maxLength: 2 })
      .map((all) => ["Bash", { command: all.join("; "), description: "x" }]),
  },
  fc.tuple(pick("Read", "Write"), pick({ file_path: ".env" }, { file_path: "src/a.ts" }, { file_path: "out/a" })),
  fc.tuple(pick("refund"), pick({ amount: 5, order: "A1" }, { amount: 50, order: "A1" }, {})),
);

const load = (document: object) => parsePolicy({ text: JSON.stringify(document) });

async function prepare(layers: Layer[], [name, args]: [string, JsonObject], folder = cwd) {
  const footprint = await readFootprint({
    tool: name,
    args,
    cwd: folder,
    home,
    disk,
    limits: DEFAULT_LIMITS,
    ...footprintTerms(layers),
  });
  const tool = { name, effect: "irreversible", risk: "medium", secrets: [], attempts: 1, verifiable: false } as const;
  return { tool, args, footprint, run: { owner: "ana", thread: "t", cwd: folder, home, permissions: {} }, storePaths };
}

async function verdictOf(layers: Layer[], input: [string, JsonObject], folder = cwd) {
  return judge(layers, await prepare(layers, input, folder));
}

const strictness = async (layers: Layer[], input: [string, JsonObject]) =>
  LEVELS.indexOf((await verdictOf(layers, input)).level);

it("order means nothing", async () => {
  const property = fc.asyncProperty(policy, call, async (document, input) => {
    const reversed = Object.entries(document).map(([key, value]) => [
      key,
      Array.isArray(value) ? value.toReversed() : value,
    ]);
    const summary = async (each: object) => {
      const { level, ungrantable, requirements } = await verdictOf([{ policy: await load(each) }], input);
      return { level, ungrantable, requirements: requirements.map(({ rule }) => rule).sort() };
    };
    expect(await summary(Object.fromEntries(reversed.toReversed()))).toEqual(await summary(document));
  });
  await fc.assert(property, SETTINGS);
});

it("adding a deny, a require or an ask never loosens", async () => {
  const property = fc.asyncProperty(
    policy,
    pick("deny", "require", "ask"),
    rule,
    call,
    async (document, list, added, input) => {
      const stricter = await load({ ...document, [list]: [...document[list], added] });
      expect(await strictness([{ policy: stricter }], input)).toBeGreaterThanOrEqual(
        await strictness([{ policy: await load(document) }], input),
      );
    },
  );
  await fc.assert(property, SETTINGS);
});

it("a child never loosens", async () => {
  const child = fc.record(
    { document: policy, tools: binding, mode: pick(...MODES), onAsk: pick("parent", "deny", "allow") },
    { requiredKeys: ["tools"] },
  );
  const property = fc.asyncProperty(policy, child, call, async (document, { document: own, tools, ...rest }, input) => {
    const root = { policy: await load({ ...document, modes: MODES }) };
    const layer = { ...rest, policy: own && (await load({ ...own, tools, modes: MODES })) };
    expect(await strictness([root, layer], input)).toBeGreaterThanOrEqual(await strictness([root], input));
  });
  await fc.assert(property, SETTINGS);
});

it("the index hides no rule that matches", async () => {
  const property = fc.asyncProperty(fc.array(rule, { minLength: 20 }), call, async (deny, input) => {
    const loaded = await load({ deny });
    const judged = await prepare([{ policy: loaded }], input);
    const workspace = workspaceFor(loaded, cwd, judged);
    for (const part of judged.footprint?.parts ?? []) {
      const matching = loaded.rules.all.filter(
        ({ target }) =>
          target &&
          (meetsPart(target, part, judged, workspace) !== "no" || allowsPart(target, part, judged, workspace)),
      );
      expect(rulesForPart(loaded.rules, part)).toEqual(expect.arrayContaining(matching));
    }
  });
  await fc.assert(property, { ...SETTINGS, numRuns: runs(150) });
});

describe("layers", () => {
  const write: [string, JsonObject] = ["Write", { file_path: "src/a.ts" }];
  const level = async (layers: Layer[], input = write, folder = cwd) => (await verdictOf(layers, input, folder)).level;

  it("lets a run's mode count alone only if the policy lists it", async () => {
    expect(await level([{ policy: await load({ modes: "edit" }), mode: "edit" }])).toBe("allow");
    expect(await level([{ policy: await load({}), mode: "edit" }])).toBe("ask");
    expect(await level([{ policy: await load({ mode: "open", allow: "Write" }), mode: "plan" }])).toBe("deny");
  });

  it("settles a child's own asks by onAsk, and nobody else's", async () => {
    const [open, asking] = [await load({ mode: "open" }), await load({})];
    expect(await level([{ policy: open }, { policy: asking, onAsk: "allow" }])).toBe("allow");
    expect(await level([{ policy: open }, { policy: asking, onAsk: "deny" }])).toBe("deny");
    expect(await level([{ policy: asking }, { policy: open, onAsk: "allow" }])).toBe("ask");
    expect(await level([{ policy: asking }, { policy: open, onAsk: "deny" }])).toBe("ask");
    expect(await level([{ policy: open }, { policy: await load({ require: "Write" }), onAsk: "allow" }])).toBe(
      "require",
    );
  });

  it("keeps a parent's workspace when a child works elsewhere", async () => {
    const layers = [{ policy: await load({ deny: "Read(private/**)" }), cwd }, {}];
    expect(await level(layers, ["Read", { file_path: "a" }], `${cwd}/private`)).toBe("deny");
    expect(await level(layers, ["Read", { file_path: "outside/a" }], home)).toBe("ask");
  });
});
