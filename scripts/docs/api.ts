import { createApi } from "../../shared/api/operations/routes.ts";
import type { Home } from "../../shared/crawl/stored/ports.ts";
import { LOSSES } from "../../shared/crawl/warnings/losses.ts";
import { fieldsOf, type Json, keysTable } from "./json-schema.ts";
import { blocks, code, page, sentence, table } from "./markdown.ts";

// The document's route asks nothing of a home.
const { paths, components }: Json = await (await createApi({} as Home).request("/openapi.json")).json();
const { schemas } = components;

const RECORDS: Record<string, string> = {
  Page: "The page record",
  Status: "The status",
  Link: "A link",
  MarkdownRow: "A Markdown row",
  Difference: "A changed page",
  Hit: "A search hit",
};
/** A name such as OpenAPI keeps its capital. */
const midSentence = (text: string): string => text.replace(/^[A-Z][a-z]*\b/, (word) => word.toLowerCase());
const anchorOf = (title: string): string => title.toLowerCase().replaceAll(" ", "-");

const meanings = (noun: string, schema: Json, note = (_name: string): string => ""): string =>
  table(
    [noun, "meaning"],
    Object.entries<string>(schema["x-enumDescriptions"]).map(([name, text]) => [
      code(name),
      sentence(text) + note(name),
    ]),
  );

export function recordsPage(): string {
  const { Page, Status, Link, MarkdownRow, Difference, DifferenceList, Hit } = schemas;
  return page(
    "Records and warnings",
    "shared/api/schemas.ts and codes.ts",
    "The command line, the library and the API give the same fields, and leave out those that do not apply.",
    `## ${RECORDS.Page}`,
    "A crawl has one record for each URL or request that it took on. `export pages` writes them.",
    fieldsOf(Page),
    "### Reasons",
    meanings("`reason`", Page.properties.reason),
    `## ${RECORDS.Status}`,
    "`status --json` prints it, and a webhook receives it.",
    fieldsOf(Status),
    "### Warnings",
    "A code is stable, but its `message` and `remedy` may change from release to release.",
    meanings("`code`", Status.properties.warnings.items.properties.code, (name) =>
      LOSSES.includes(name) ? " The crawl is [not good](exports.md#a-bad-crawl-replaces-nothing)." : "",
    ),
    "### Why a host waits",
    meanings("`reason`", Status.properties.waiting.items.properties.reason),
    blocks(`## ${RECORDS.Link}`, "`export links` writes these.", fieldsOf(Link)),
    meanings("`reason`", Link.properties.reason),
    blocks(`## ${RECORDS.MarkdownRow}`, "`export markdown` writes these.", fieldsOf(MarkdownRow)),
    blocks(`## ${RECORDS.Difference}`, "`diff` prints these.", fieldsOf(Difference)),
    "## A changed item",
    "`diff --items` prints these.",
    fieldsOf(DifferenceList.properties.data.items.anyOf[1]),
    blocks(`## ${RECORDS.Hit}`, "`search --json` prints these.", fieldsOf(Hit)),
  );
}

const nameOf = (schema: Json): string | undefined => schema?.$ref?.split("/").at(-1);

function linkTo(name: string): string {
  if (name === "Spec") return "[a spec](spec.md)";
  const title = RECORDS[name];
  return title ? `[${midSentence(title)}](records.md#${anchorOf(title)})` : `[${name}](#${name.toLowerCase()})`;
}

function bodyOf({ content = {}, description }: Json): string {
  const name = nameOf(content["application/json"]?.schema);
  return name ? linkTo(name) : midSentence(description);
}

function routeSection(path: string, method: string, { summary, parameters, requestBody, responses }: Json): string {
  const replies = Object.entries(responses).filter(([status]) => status !== "default");
  const query = parameters.filter((one: Json) => one.in === "query");
  return blocks(
    `### ${code(`${method.toUpperCase()} ${path}`)}`,
    [
      sentence(summary),
      requestBody &&
        `The body is ${bodyOf(requestBody)}, as ${Object.keys(requestBody.content).map(code).join(" or ")}.`,
      `Answers: ${replies.map(([status, reply]) => `${status}, ${bodyOf(reply)}`).join("; ")}.`,
    ]
      .filter(Boolean)
      .join(" "),
    keysTable(
      "parameter",
      query.map(({ name, schema, description, required }: Json) => [
        name,
        { ...schema, description: required ? `Required. ${description ?? ""}`.trim() : description },
      ]),
    ),
  );
}

function shapeSection(name: string): string {
  const element = nameOf(schemas[name].properties.data?.items);
  return blocks(`### ${name}`, element && `Each entry of \`data\` is ${linkTo(element)}.`, fieldsOf(schemas[name]));
}

export const apiPage = (): string =>
  page(
    "HTTP API routes",
    "the routes in shared/api/",
    "[The dashboard and the API](../guides/dashboard-and-api.md#call-the-api) shows how to call these. `GET /openapi.json` gives the\nsame in OpenAPI 3.1.",
    "## Routes",
    ...Object.entries<Json>(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => routeSection(path, method, operation)),
    ),
    "## Bodies",
    ...Object.keys(schemas)
      .filter((name) => !RECORDS[name] && !name.startsWith("Spec") && schemas[name].properties)
      .map(shapeSection),
  );
