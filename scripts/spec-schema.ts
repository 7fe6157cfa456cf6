// Writes the JSON Schema that editors read. A test fails while the committed file is out of date.
import { writeFileSync } from "node:fs";
import { specJsonSchema } from "../shared/spec/parse/json-schema.ts";

writeFileSync(new URL("../spec.schema.json", import.meta.url), `${JSON.stringify(specJsonSchema(), null, 2)}\n`);
