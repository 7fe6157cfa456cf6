// Makes one call of the library, and prints what it exported or how many rows it gave.
import * as orbweaver from "../../dist/index.js";

const [name, ...given] = JSON.parse(process.argv[2]).map((value) => value ?? undefined);
const crawl = /Crawls?$/.test(name) ? undefined : await orbweaver.openCrawl(name === "delete" ? "library" : "two");
const result = await (name === "pages" ? crawl : (crawl ?? orbweaver)[name](...given));
let rows = 0;
if (result?.[Symbol.asyncIterator] || Array.isArray(result)) for await (const _ of result) rows++;
console.error(typeof result === "string" ? result : `Exported ${rows}`);
