import { byTopic } from "../../cli/input/spec-topics.ts";
import { specJsonSchema } from "../../shared/spec/parse/json-schema.ts";
import { type Json, keysTable } from "./json-schema.ts";
import { blocks, page } from "./markdown.ts";

export function specPage(): string {
  const { properties, $defs }: Json = specJsonSchema();
  const { request, field } = $defs;
  const mappingIn = (schema: Json, key: string): Json => schema.anyOf.find((one: Json) => one.properties?.[key]);
  const parts: [title: string, guide: string, schema: Json][] = [
    ["A request", "../guides/items.md#requests", request],
    ["A range in `for`", "../guides/items.md#loops", mappingIn(request.properties.for.additionalProperties, "from")],
    ["A request's `items`", "../guides/items.md#follow-each-item", request.properties.items],
    ["A rule in `extract`", "../guides/items.md#write-a-rule", properties.extract.items],
    ["A field", "fields.md", field],
    ["`render`", "../guides/javascript.md", mappingIn(properties.render, "when")],
    ["`login`", "../guides/logins.md", properties.login],
  ];
  return page(
    "Spec keys",
    "shared/spec/schema.ts",
    "A spec says what to crawl, and only `seeds` is required. [Spec files](spec-files.md) shows how to write one. Most keys\nare also [flags of `crawl`](cli.md#crawl).",
    ...byTopic(Object.entries(properties)).map(
      ([topic, keys]) => keys.length > 0 && blocks(`## ${topic}`, keysTable("key", keys)),
    ),
    ...parts.map(([title, guide, schema]) =>
      blocks(`## ${title}`, `See [how it is used](${guide}).`, keysTable("key", Object.entries(schema.properties))),
    ),
  );
}
