// Indexes the rows of markdown.jsonl, without their links' addresses, and saves the index.
import { createReadStream, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import MiniSearch from "minisearch";
import { OPTIONS } from "./minisearch-options.mjs";

const index = new MiniSearch(OPTIONS);
for await (const line of createInterface(createReadStream("markdown.jsonl"))) {
  const { url, title, markdown } = JSON.parse(line);
  index.add({ url, title, markdown: markdown.replace(/\]\(\S*\)/g, "]") });
}
writeFileSync("minisearch.json", JSON.stringify(index));
