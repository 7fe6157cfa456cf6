import * as z from "zod/mini";
import { notes, specSchema } from "../schema.ts";

/** The spec as a JSON Schema (draft 2020-12), for editors and OpenAPI. Requests recur through `#/$defs/request`. */
export function specJsonSchema(): object {
  const { $schema, ...schema } = z.toJSONSchema(specSchema, { io: "input", metadata: notes as never });
  return { $schema, title: "Orbweaver crawl spec", ...schema };
}
