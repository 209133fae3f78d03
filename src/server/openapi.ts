import { z } from "zod";
import type { Access, Route } from "./route.js";
import { problemDetails } from "./schemas/people.js";

type Schema = Record<string, unknown>;

const SECURITY: Record<Access, Record<string, never[]>[]> = {
  anyone: [],
  person: [{ signIn: [] }],
  admin: [{ signIn: [] }],
  agent: [{ key: [] }],
  "person or agent": [{ signIn: [] }, { key: [] }],
  "admin or monitor": [{ signIn: [] }, { key: [] }],
  "any credential": [{ signIn: [] }, { key: [] }],
};

/** The JSON Schema of what is sent. Those that it names are added to `components`. */
function describe(schema: z.ZodType, components: Schema): Schema {
  const converted = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const moved = JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/');
  const { $schema: _, $defs, id: __, ...rest } = JSON.parse(moved) as Schema & { $defs?: Record<string, Schema> };
  for (const [name, { id: _id, ...definition }] of Object.entries($defs ?? {})) components[name] = definition;
  return rest;
}

function operationOf(route: Route, components: Schema): Schema {
  const { name, summary, access, path, query, body, reply } = route;
  const content = (type: string, schema: z.ZodType): Schema => ({ [type]: { schema: describe(schema, components) } });
  const { properties = {}, required = [] } = (query ? describe(query, components) : {}) as {
    properties?: Schema;
    required?: string[];
  };
  const parameters = [
    ...(path.includes("{id}") ? [{ name: "id", in: "path", required: true, schema: { type: "string" } }] : []),
    ...Object.entries(properties).map(([key, schema]) => ({
      name: key,
      in: "query",
      required: required.includes(key),
      schema,
    })),
  ];
  const success = typeof reply === "string" ? content(reply, z.string()) : reply && content("application/json", reply);
  return {
    operationId: name,
    summary,
    security: SECURITY[access],
    parameters,
    requestBody: body && { required: !body.safeParse({}).success, content: content("application/json", body) },
    responses: {
      [route.redirects ? 303 : success ? 200 : 204]: { description: "Done.", content: success },
      default: { description: "Refused or failed.", content: content("application/problem+json", problemDetails) },
    },
  };
}

export function openApiDocument(routes: Route[], version: string): Schema {
  const schemas: Schema = {};
  const paths: Record<string, Schema> = {};
  for (const route of routes) {
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operationOf(route, schemas) };
  }
  const bearer = (description: string): Schema => ({ type: "http", scheme: "bearer", description });
  const securitySchemes = {
    key: bearer("An agent's key, from `holdpoint keys create`. It never decides."),
    signIn: bearer("A person's token, from POST /v1/tokens. A browser has it in a cookie."),
  };
  return {
    openapi: "3.1.0",
    info: { title: "Holdpoint", version },
    paths,
    components: { schemas, securitySchemes },
  };
}
