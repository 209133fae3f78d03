// Rules about SQL, judged on what PostgreSQL's own parser finds in it. Needs: npm install libpg-query
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGate, defineTool } from "holdpoint";
import { parse } from "libpg-query";

/** Any other function may write, as `setval` and `pg_terminate_backend` do. */
const HARMLESS_FUNCTIONS = ["count", "sum", "avg", "min", "max", "lower", "upper", "now"];

/** Of every statement in the tree, so that a DELETE inside a WITH counts too. */
function verbsIn(node) {
  if (typeof node !== "object" || node === null) return [];
  return Object.entries(node).flatMap(([type, inner]) => {
    const verbs = verbsIn(inner);
    if (/^[A-Z]\w*Stmt$/.test(type))
      return [type.startsWith("Drop") ? "drop" : type.slice(0, -4).toLowerCase(), ...verbs];
    if (type === "intoClause") return ["create", ...verbs];
    if (type === "lockingClause") return ["lock", ...verbs];
    if (type !== "FuncCall") return verbs;
    const name = inner.funcname.map((part) => part.String.sval).join(".");
    return HARMLESS_FUNCTIONS.includes(name) ? verbs : ["call", ...verbs];
  });
}

const sql = defineTool({
  name: "sql",
  input: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
  // It throws on what it cannot parse, and the deny rule then applies.
  facts: async ({ query }) => ({ verbs: verbsIn(await parse(query)) }),
  // Your database goes here. Views and operators can hide a write from any parser, so also give the agent a narrow role.
  run: ({ query }) => `sent: ${query}`,
});

const policy = {
  allow: { tool: "sql", when: "facts.verbs.all(verb, verb == 'select')" },
  require: { tool: "sql", when: "facts.verbs.exists(verb, verb != 'select')", approvers: ["dba"] },
  deny: { tool: "sql", when: "facts.verbs.exists(verb, verb in ['truncate', 'drop'])" },
};

const folder = mkdtempSync(join(tmpdir(), "holdpoint-sql-"));
const gate = await createGate({ tools: [sql], policy, store: join(folder, "holdpoint.db") });
const run = gate.run({ agent: "analyst" });

for (const query of [
  "select count(*) from users where note = 'drop table users'",
  "update users set plan = 'pro' where id = 7",
  "with gone as (delete from users returning id) select * from gone",
  "select setval('invoice_numbers', 1)",
  "select 1; truncate users",
  "selec 1",
]) {
  const { request, results } = await run.execute([{ tool: "sql", args: { query } }], { waitMs: 0 });
  const outcome = request ? `waits for ${request.calls[0].requirements[0].approvers}` : results[0].status;
  console.log(`${outcome.padEnd(14)} ${query}`);
}

await gate.close();
rmSync(folder, { recursive: true });
