// Orbweaver through its library: `node library.mjs INDEX.js SPEC.json FOLDER`. Like the command, it prints each page.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [index, spec, data] = process.argv.slice(2);
const { startCrawl } = await import(pathToFileURL(index).href);
const crawl = await startCrawl(JSON.parse(readFileSync(spec, "utf8")), { data });
const lines = [];
for await (const { status, url } of crawl) lines.push(`${status} ${url}`);
console.log(lines.join("\n"));
