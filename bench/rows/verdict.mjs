// One verdict on a tool without a footprint, against two policy engines with the same rules.
import { preparsePolicySet, statefulIsAuthorized } from "@cedar-policy/cedar-wasm/nodejs";
import { newEnforcer, newModelFromString } from "casbin";
import { judge } from "../../dist/policy/judge.js";
import { parsePolicy } from "../../dist/policy/parse-policy.js";
import { mediansOf, report, shown } from "../measure.mjs";

/** Of every ten, five allow a name, three allow a prefix, and two deny a name under one of those prefixes. */
function rulesOf(count) {
  return Array.from({ length: count }, (_, n) => {
    if (n % 10 < 5) return { effect: "allow", tool: `service${n}_get` };
    return n % 10 < 8 ? { effect: "allow", tool: `service${n}_*` } : { effect: "deny", tool: `service${n - 2}_delete` };
  });
}

/** Spread over all the rules: allowed by name or by prefix, denied, and met by none. */
function toolsFor(count) {
  const verbs = ["get", "list", "delete"];
  return Array.from({ length: 120 }, (_, n) => `service${(n * 37) % count}_${verbs[n % 3]}`);
}

// Each engine gives a function that says whether a tool may run unasked. A denial wins, and no match is no.
async function holdpoint(rules) {
  const listed = (wanted) => rules.filter(({ effect }) => effect === wanted).map(({ tool }) => tool);
  const policy = await parsePolicy({ text: JSON.stringify({ allow: listed("allow"), deny: listed("deny") }) });
  const run = { owner: "ana", thread: "t", cwd: "/work", home: "/home/ana", permissions: {} };
  return (name) => {
    const tool = { name, effect: "irreversible", risk: "medium", secrets: [], attempts: 1, verifiable: false };
    return judge([{ policy }], { tool, args: {}, run, storePaths: [] }).level === "allow";
  };
}

const CASBIN_MODEL = `
[request_definition]
r = tool
[policy_definition]
p = tool, eft
[policy_effect]
e = some(where (p.eft == allow)) && !some(where (p.eft == deny))
[matchers]
m = keyMatch(r.tool, p.tool)`;

async function casbin(rules) {
  const enforcer = await newEnforcer(newModelFromString(CASBIN_MODEL));
  await enforcer.addPolicies(rules.map(({ tool, effect }) => [tool, effect]));
  return (name) => enforcer.enforceSync(name);
}

function cedar(rules) {
  const policyOf = ({ tool, effect }) => {
    const verb = effect === "allow" ? "permit" : "forbid";
    return tool.endsWith("*")
      ? `${verb}(principal, action, resource) when { context.tool like "${tool}" };`
      : `${verb}(principal, action, resource == Tool::"${tool}");`;
  };
  preparsePolicySet("rules", { staticPolicies: rules.map(policyOf).join("\n") });
  const asker = { principal: { type: "User", id: "ana" }, action: { type: "Action", id: "call" } };
  return (tool) =>
    statefulIsAuthorized({
      ...asker,
      resource: { type: "Tool", id: tool },
      context: { tool },
      entities: [],
      preparsedPolicySetId: "rules",
    }).response.decision === "allow";
}

/** Microseconds of processor time a verdict, which other work on the machine changes least. */
function timing(allows, tools) {
  return () => {
    const started = performance.now();
    const before = process.cpuUsage();
    let verdicts = 0;
    for (; performance.now() - started < 300; verdicts += tools.length) for (const tool of tools) allows(tool);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / verdicts;
  };
}

export default async function verdict({ rounds = 7 }) {
  const [rules, tools] = [rulesOf(100), toolsFor(100)];
  const engines = { holdpoint: await holdpoint(rules), casbin: await casbin(rules), cedar: cedar(rules) };
  const answers = new Set(Object.values(engines).map((allows) => tools.map(allows).join()));
  if (answers.size > 1 || new Set(tools.map(engines.holdpoint)).size < 2) throw new Error("The engines disagree.");

  const costs = await mediansOf(rounds, {
    ...Object.fromEntries(Object.entries(engines).map(([name, allows]) => [name, timing(allows, tools)])),
    thousand: timing(await holdpoint(rulesOf(1000)), toolsFor(1000)),
  });
  const measured = shown(costs.holdpoint, " µs");
  for (const name of ["casbin", "cedar"]) {
    const baseline = `${shown(costs[name], " µs")}, ${name}`;
    report("one verdict, 100 rules", { measured, baseline, figure: costs[name] / costs.holdpoint, atLeast: 25 });
  }
  report("the same, 1,000 rules", {
    measured: shown(costs.thousand, " µs"),
    baseline: `${measured}, 100 rules`,
    figure: costs.thousand / costs.holdpoint,
    atMost: 2,
  });
}
