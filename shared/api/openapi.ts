import { STATUS_CODES } from "node:http";
import * as z from "zod";
import { specJsonSchema } from "../spec/parse/json-schema.ts";
import * as schemas from "./schemas.ts";
import { DRAFT_TYPE } from "./spec.ts";

export interface Operation {
  name: string;
  method: "get" | "post" | "delete";
  /** With `{id}` for a crawl's id. */
  path: string;
  summary: string;
  query: z.ZodObject;
  takesSpec?: true;
  /** A schema of `schemas.ts`, for a body that is no spec. */
  takes?: z.ZodType;
  /** By status: a schema of `schemas.ts`, or OpenAPI's own words for what is not JSON. */
  replies: Record<number, z.ZodType | { description: string; [key: string]: unknown }>;
}

const NAMED = Object.entries(schemas).map(
  ([name, schema]) => [name.replace(/^./, (first) => first.toUpperCase()), schema] as const,
);

const nameOf = (schema: z.ZodType): string | undefined => NAMED.find(([, one]) => one === schema)?.[0];

const PLACE = "#/components/schemas/";
const content = (type: string, name?: string): object => ({ [type]: { schema: { $ref: PLACE + name } } });

/** In OpenAPI a reference starts at the document's root, so the spec's own definitions become components. */
function specComponents(): Record<string, object> {
  const moved = JSON.parse(JSON.stringify(specJsonSchema()), (key, value) => {
    if (key !== "$ref" || typeof value !== "string") return value;
    return value.replace(/^#\/(\$defs|definitions)\/|^#/, (_, defs) => `${PLACE}Spec${defs ? "." : ""}`);
  });
  const { $schema, $id, $defs, definitions, ...spec } = moved;
  const parts = Object.entries<object>({ ...$defs, ...definitions });
  return { Spec: spec, ...Object.fromEntries(parts.map(([name, part]) => [`Spec.${name}`, part])) };
}

function replyComponents(): Record<string, object> {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of NAMED) registry.add(schema, { id });
  const converted = z.toJSONSchema(registry, { uri: (id) => PLACE + id, io: "input" }).schemas;
  return Object.fromEntries(Object.entries(converted).map(([id, { $schema, $id, ...schema }]) => [id, schema]));
}

function parameters({ path, query }: Operation): object[] {
  const { properties = {} } = z.toJSONSchema(query);
  const id = { name: "id", in: "path", required: true, schema: { type: "string" } };
  const inQuery = Object.entries(properties).map(([name, property]) => {
    const { description, ...schema } = property as { description?: string };
    return { name, in: "query", required: !z.safeParse(query.shape[name], undefined).success, description, schema };
  });
  return path.includes("{id}") ? [id, ...inQuery] : inQuery;
}

function describe(operation: Operation): object {
  const replies = Object.entries(operation.replies).map(([status, reply]) => {
    if (!(reply instanceof z.ZodType)) return [status, reply];
    return [status, { description: STATUS_CODES[status], content: content("application/json", nameOf(reply)) }];
  });
  return {
    operationId: operation.name,
    summary: operation.summary,
    parameters: parameters(operation),
    requestBody: operation.takesSpec
      ? {
          required: true,
          content: {
            ...content("application/json", "Spec"),
            ...content("application/yaml", "Spec"),
            ...content(DRAFT_TYPE, "Draft"),
          },
        }
      : operation.takes && { content: content("application/json", nameOf(operation.takes)) },
    responses: {
      ...Object.fromEntries(replies),
      default: { description: "What went wrong", content: content("application/problem+json", "Problem") },
    },
  };
}

export function openApi(operations: Operation[]): object {
  const paths: Record<string, object> = {};
  for (const operation of operations) {
    paths[operation.path] = { ...paths[operation.path], [operation.method]: describe(operation) };
  }
  const sigv4 = {
    type: "apiKey",
    in: "header",
    name: "Authorization",
    description: "On AWS: Signature Version 4, for the service execute-api",
    "x-amazon-apigateway-authtype": "awsSigv4",
  };
  const token = { type: "http", scheme: "bearer", description: "Under `serve`: its token" };
  return {
    openapi: "3.1.0",
    info: { title: "Orbweaver", version: "1", description: "Starts crawls and reads their results." },
    security: [{ sigv4: [] }, { token: [] }],
    paths,
    components: { schemas: { ...specComponents(), ...replyComponents() }, securitySchemes: { sigv4, token } },
  };
}
