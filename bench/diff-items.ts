// Time and peak memory of `diff --items`, on two crawls of a million items and on two of a tenth as many.
// Usage: npm run build && npx tsx bench/diff-items.ts [--items N]
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { inScratch, type Measure, machine, measure, verdict } from "./support/measure.ts";

const BIN = fileURLToPath(new URL("../bin/orbweaver.js", import.meta.url));
const ITEMS_PER_ANSWER = 1000;
const [MOST_SECONDS, MOST_MB, MOST_GROWTH] = [60, 300, 12];
const items = Number(parseArgs({ options: { items: { type: "string", default: "1000000" } } }).values.items);

/** Each night, an answer's worth of items has gone and as many are new. So nearly all have moved to another page. */
let night = 0;
function answer(page: number): string {
  const item = (id: number): object => ({
    sku: `SKU-${id}`,
    name: `Storm lamp no. ${id}, 防风灯`,
    // On the first night one price in a hundred changes, and on the second all do.
    price: (id % 997) + (night === 2 || (night === 1 && id % 100 === 0) ? night : 0),
    tags: ["brass", `series ${id % 50}`],
    note: `Burns for ${id % 24} hours on one filling, in any wind that a door will keep out.`,
  });
  return JSON.stringify(
    Array.from({ length: ITEMS_PER_ANSWER }, (_, at) => item((page + night) * ITEMS_PER_ANSWER + at)),
  );
}

const server = createServer(({ url = "" }, response) => {
  if (url === "/robots.txt") response.writeHead(404).end();
  else response.writeHead(200, { "content-type": "application/json" }).end(answer(Number(url.slice(1))));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

/** The crawls have no baseline, so `diff` finds no stored rows and does all the work. */
async function diffsOf(count: number, dir: string): Promise<Measure[]> {
  const fields = Object.fromEntries(["sku", "name", "price", "tags", "note"].map((name) => [name, `$.${name}`]));
  const pages = { from: 1, to: count / ITEMS_PER_ANSWER };
  const seeds = [{ url: `${origin}/{page}`, for: { page: pages }, items: { each: "$[*]", key: "sku", fields } }];
  writeFileSync(path.join(dir, "spec.json"), JSON.stringify({ seeds }));
  async function run(...args: string[]): Promise<Measure> {
    const result = await measure(["sh", "-c", 'exec "$@" > /dev/null', "sh", process.execPath, BIN, ...args], dir);
    assert.equal(result.code, 0, result.stderr);
    return result;
  }
  for (night = 0; night < 3; night++) await run("crawl", "spec.json", "--id", `night${night}`, "-q");
  const measures: Measure[] = [];
  for (const nights of [1, 2]) {
    const result = await run("diff", "night0", `night${nights}`, "--items");
    const moved = nights * ITEMS_PER_ANSWER;
    const counts = `${moved} new, ${(count - moved) / (nights === 1 ? 100 : 1)} changed, ${moved} gone, 0 unknown`;
    assert.equal(result.stderr.trim(), counts);
    const { wall, cpu, peakMb } = result;
    console.log(`${count} items, ${counts}: ${wall} s, ${cpu.toFixed(1)} s of CPU, ${Math.round(peakMb)} MB`);
    measures.push(result);
  }
  return measures;
}

console.log(machine());
const small = await inScratch((dir) => diffsOf(items / 10, dir));
const large = await inScratch((dir) => diffsOf(items, dir));
server.close();
for (const [at, { cpu, peakMb }] of large.entries()) {
  const [which, growth] = [at ? "all changed" : "few changed", cpu / (small[at] as Measure).cpu];
  verdict(`${which}, under ${MOST_SECONDS} s of CPU`, cpu.toFixed(1), cpu < MOST_SECONDS);
  verdict(`${which}, under ${MOST_MB} MB`, peakMb.toFixed(0), peakMb < MOST_MB);
  verdict(`${which}, at most ${MOST_GROWTH} times a tenth's time`, growth.toFixed(1), growth <= MOST_GROWTH);
}
