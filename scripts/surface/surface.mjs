// All that the built package promises its users, as data and as text.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { EXIT } from "../../dist/cli/failure.js";
import { loadProgram } from "../../dist/cli/program.js";
import { openApiDocument } from "../../dist/server/openapi.js";
import { ROUTES } from "../../dist/server/routes/all-routes.js";
import { librarySurface } from "./library.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SNAPSHOT = join(ROOT, "test/package/surface.txt");

/** Hidden commands and flags count too. */
function commandsUnder(parent, path) {
  return parent.commands.flatMap((command) => {
    const name = [...path, command.name()].join(" ");
    const operands = command.registeredArguments.map((argument) => {
      const text = (argument.argChoices?.join("|") ?? argument.name()) + (argument.variadic ? "..." : "");
      return argument.required ? `<${text}>` : `[${text}]`;
    });
    return [{ name, operands, options: command.options }, ...commandsUnder(command, [name])];
  });
}

function routes() {
  const document = openApiDocument(ROUTES);
  const fieldsOf = (schema = {}) => {
    const {
      properties = {},
      anyOf = [],
      oneOf = [],
      allOf = [],
    } = schema.$ref ? document.components.schemas[schema.$ref.split("/").at(-1)] : schema;
    return [...new Set([...Object.keys(properties), ...[...anyOf, ...oneOf, ...allOf].flatMap(fieldsOf)])].sort();
  };
  const jsonOf = (part) => fieldsOf(part?.content?.["application/json"]?.schema);
  return ROUTES.map(({ method, path, access }) => {
    const { parameters = [], requestBody, responses } = document.paths[path][method.toLowerCase()];
    const query = parameters
      .filter((each) => each.in === "query")
      .map(({ name }) => name)
      .sort();
    return { method, path, access, query, body: jsonOf(requestBody), reply: jsonOf(responses[200] ?? responses[201]) };
  }).sort((a, b) => (`${a.path} ${a.method}` < `${b.path} ${b.method}` ? -1 : 1));
}

function namesIn(folder, pattern) {
  const files = readdirSync(join(ROOT, folder), { recursive: true }).filter((file) => file.endsWith(".js"));
  const found = files.flatMap((file) => readFileSync(join(ROOT, folder, file), "utf8").match(pattern) ?? []);
  return [...new Set(found)].sort();
}

export async function readSurface() {
  const program = await loadProgram();
  return {
    ...librarySurface(ROOT),
    commands: [{ name: "", operands: [], options: program.options }, ...commandsUnder(program, [])],
    exitCodes: Object.entries(EXIT),
    variables: namesIn("dist", /\bHOLDPOINT_[A-Z_]+/g),
    metrics: namesIn("dist/server", /(?<=")(holdpoint|process)_\w+(?=")/g),
    routes: routes(),
  };
}

export function describeSurface({ entries, types, commands, exitCodes, variables, metrics, routes }) {
  const under = (head, lines) => [head, ...lines.map((line) => `  ${line.replaceAll("\n", "\n  ")}`)];
  const flag = ({ flags, argChoices }) => (argChoices ? `${flags}: ${argChoices.join(" | ")}` : flags);
  const sections = {
    Exports: entries.flatMap(({ name, exports }) => under(name, exports.map(({ text }) => text).sort())),
    "Types that the exports lead to": types,
    Commands: commands.flatMap(({ name, operands, options }) =>
      under(["holdpoint", name, ...operands].filter(Boolean).join(" "), options.map(flag).sort()),
    ),
    "Exit codes": exitCodes.map(([meaning, code]) => `${code} ${meaning}`),
    Variables: variables,
    Metrics: metrics,
    Routes: routes.flatMap(({ method, path, access, ...parts }) => {
      const used = Object.entries(parts).filter(([, names]) => names.length > 0);
      return under(
        `${method} ${path}, for ${access}`,
        used.map(([part, names]) => `${part}: ${names.join(", ")}`),
      );
    }),
  };
  const head = "Holdpoint's public surface. Whatever is released of it is a promise. Written by: npm run surface";
  const body = Object.entries(sections).map(([title, lines]) => [`# ${title}`, "", ...lines].join("\n"));
  return `${[head, ...body].join("\n\n").replace(/ +$/gm, "")}\n`;
}
