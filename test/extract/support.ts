import { extractItems } from "../../shared/extract/items.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";

/** Applies a request's rule to one answer. `rows` has its items without their `_url`. */
export async function answered(
  request,
  body,
  { url = "https://shop.example/lamps", type = "text/html; charset=utf-8", headers } = {},
) {
  const spec = await parseSpec({ seeds: [{ url, ...request }] });
  const found = await extractItems(
    spec,
    { url, contentType: type, headers, body: Buffer.from(body) },
    { place: "seeds.0" },
  );
  const rows = found.items.map((line) => JSON.parse(line, (key, value) => (key === "_url" ? undefined : value)));
  return { spec, rows, ...found };
}

export const jsonLd = (value) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;
