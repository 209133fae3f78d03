// The pages of docs/reference/, each made from the source that it describes. They need a build.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadProgram } from "../../dist/cli/program.js";
import { DEFAULT_LIMITS } from "../../dist/core/limits.js";
import { openApiDocument } from "../../dist/server/openapi.js";
import { STATUS_OF } from "../../dist/server/problem.js";
import { ROUTES } from "../../dist/server/routes/all-routes.js";
import { describeNamed, describeSchema } from "./json-schema.mjs";
import { code, fenced, page, table } from "./markdown.mjs";
import { typesPage } from "./types.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (file) => readFileSync(join(ROOT, file), "utf8");

/** What `--help` prints for a command, and for each one under it. */
function helpSections(command, path) {
  let help = "";
  const output = { writeOut: (text) => (help += text), getOutHelpWidth: () => 110, getOutHasColors: () => false };
  command.configureOutput(output).outputHelp();
  const inner = command.createHelp().visibleCommands(command);
  return [
    `## ${path}`,
    fenced("text", help),
    command.commands.filter((each) => inner.includes(each)).map((each) => helpSections(each, `${path} ${each.name()}`)),
  ];
}

async function cliPage() {
  return page(
    "CLI reference",
    "What `--help` prints for each command.",
    helpSections(await loadProgram(), "holdpoint"),
  );
}

function httpPage() {
  const document = openApiDocument(ROUTES);
  const describeContent = (label, { content } = {}) =>
    Object.entries(content ?? {}).map(([type, { schema }]) => {
      const described = type === "application/json" ? describeSchema(schema) : `${code(type)}.`;
      return described.startsWith("|") ? [`${label}:`, described] : `${label}: ${described}`;
    });
  const routes = ROUTES.map(({ method, path, summary, access }) => {
    const { parameters, requestBody, responses } = document.paths[path][method.toLowerCase()];
    const query = parameters.filter((each) => each.in === "query");
    const properties = Object.fromEntries(query.map(({ name, schema }) => [name, schema]));
    const required = query.filter((each) => each.required).map(({ name }) => name);
    return [
      `### ${code(`${method} ${path}`)}`,
      `${summary} For: ${access}.`,
      query.length > 0 && ["Query:", describeSchema({ properties, required })],
      describeContent("Body", requestBody),
      describeContent("Reply", responses[200]),
    ];
  });
  return page(
    "HTTP reference",
    "Send an agent's key, or a person's token, as `Authorization: Bearer …`. A server gives this reference as OpenAPI at `/v1/openapi.json`. An [error](errors.md) is `application/problem+json`, with its `code`, its `details`, and the message as `detail`. An agent's body may be about 43 MiB. Requests and history come in pages of `limit` (50, and at most 1,000), cut short at about 8 MiB: while a reply has `next`, pass it as `after`.",
    ["## Routes", routes],
    ["## Schemas", describeNamed(document.components.schemas)],
  );
}

/** The policy's schema, where a field that is borrowed from another definition is written out: it has no heading. */
function policySchema() {
  const text = read("policy.schema.json");
  const { definitions } = JSON.parse(text);
  return JSON.parse(text, (_, value) => {
    const [, from, field] = /^#\/definitions\/(\w+)\/properties\/(\w+)$/.exec(value?.$ref ?? "") ?? [];
    return field ? definitions[from].properties[field] : value;
  });
}

function policyPage() {
  const { definitions, ...schema } = policySchema();
  return page(
    "Policy reference",
    `The keys of \`holdpoint.yaml\`. ${schema.description} Editors can check a policy against \`holdpoint/policy.schema.json\`.`,
    describeSchema(schema),
    ["## Definitions", describeNamed(definitions)],
  );
}

/** The doc comment before each field of an interface, or each text of a union, by name. */
function commentsIn(file) {
  const found = read(file).matchAll(/\/\*\*((?:[^*]|\*(?!\/))+)\*\/\s*(?:\| ")?(\w+)/g);
  const comments = new Map([...found].map(([, text, name]) => [name, text.replace(/\s*\n\s*\*?\s*/g, " ").trim()]));
  return (name) => {
    if (!comments.has(name)) throw new Error(`${file} has no comment on ${name}.`);
    return comments.get(name);
  };
}

function errorsPage() {
  const meaningOf = commentsIn("src/core/errors.ts");
  const boundOf = commentsIn("src/core/limits.ts");
  const errors = Object.entries(STATUS_OF).map(([name, status]) => [code(name), status, meaningOf(name)]);
  const limits = Object.entries(DEFAULT_LIMITS).map(([name, most]) => [
    code(name),
    most.toLocaleString("en"),
    boundOf(name),
  ]);
  return page(
    "Errors and limits",
    "## Errors",
    "A model's mistake, such as invalid arguments or an unknown tool, never throws: it becomes that call's `blocked` result. Every other error is a `HoldpointError`, with a stable `code`, a `message` for people, and sometimes `details`. The codes are the same in the library, the CLI and over HTTP. An operation that is refused changes nothing.",
    table(["code", "HTTP", "meaning"], errors),
    "## Limits",
    "Set them with `createGate({ limits })`, or under `limits` in a server's settings file. Sizes are in bytes, and times in milliseconds.",
    table(["name", "default", "what it bounds"], limits),
  );
}

/** The text of each page, by its path. */
export async function referencePages() {
  return {
    "docs/reference/cli.md": await cliPage(),
    "docs/reference/errors.md": errorsPage(),
    "docs/reference/http.md": httpPage(),
    "docs/reference/library.md": typesPage(ROOT),
    "docs/reference/policy.md": policyPage(),
  };
}
