// The CPU time of `type: product`, beside a rule with three selectors on the same pages. Both include the parsing.
//   npx tsx bench/products.ts [FOLDER]     FOLDER has product pages as .html or .html.gz; by default, a made-up shop
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { extractItems } from "../shared/extract/items.ts";
import { parseSpec } from "../shared/spec/parse/parse.ts";
import { machine, verdict } from "./support/measure.ts";

const ROUNDS = 7;
const url = "https://shop.example/p/1";
const repeat = (count: number, piece: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => piece(n)).join("");

/** Every other page has JSON-LD. */
function madeUp(n: number): Buffer {
  const data = {
    "@type": "Product",
    name: `Lamp ${n}`,
    sku: `L-${n}`,
    offers: { price: 20 + n, priceCurrency: "EUR" },
  };
  return Buffer.from(`<!doctype html><html lang="en"><title>Lamp ${n}</title>
    ${n % 2 ? `<script type="application/ld+json">${JSON.stringify(data)}</script>` : ""}
    <nav><ul>${repeat(500, (at) => `<li class="menu-item"><a class="menu-link" href="/c/${at}"><span>Shelf ${at}</span></a></li>`)}</ul></nav>
    <main><h1>Lamp ${n}</h1><p class="price"><del>€${30 + n}.00</del> €${20 + n}.00</p><p>SKU: <b class="sku">L-${n}</b></p><button>Add to cart</button>
    ${repeat(30, () => "<p>It burns for ten hours on one filling, and no wind puts it out.</p>")}
    <ul class="related">${repeat(24, (at) => `<li><a href="/p/${at + 2}"><img src="/${at}.jpg" alt=""><h3>Wick ${at}</h3><span class="price">€${at}.50</span></a></li>`)}</ul></main>`);
}

const [folder] = process.argv.slice(2);
const bodies = folder
  ? readdirSync(folder)
      .filter((name) => /\.html(?:\.gz)?$/.test(name))
      .map((name) => ({ name, bytes: readFileSync(path.join(folder, name)) }))
      .map(({ name, bytes }) => (name.endsWith(".gz") ? gunzipSync(bytes) : bytes))
  : Array.from({ length: 100 }, (_, n) => madeUp(n));

const rules = {
  "type: product": { type: "product" },
  "three selectors": { fields: { name: "h1", price: { select: ".price", type: "number" }, sku: ".sku" } },
};
const best = new Map<string, { "CPU ms a page": number; items: number }>();
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, rule] of Object.entries(rules)) {
    const spec = await parseSpec({ seeds: [url], extract: [rule] });
    const started = process.cpuUsage();
    let items = 0;
    for (const body of bodies)
      items += (await extractItems(spec, { url, contentType: "text/html; charset=utf-8", body })).items.length;
    const { user, system } = process.cpuUsage(started);
    const ms = Math.round((user + system) / 10 / bodies.length) / 100;
    best.set(name, { "CPU ms a page": Math.min(ms, best.get(name)?.["CPU ms a page"] ?? ms), items });
  }
}
console.log(`${bodies.length} pages, the best of ${ROUNDS} rounds, on ${machine()}`);
console.table(Object.fromEntries(best));
const [typed = 0, plain = 0] = [...best.values()].map((row) => row["CPU ms a page"]);
verdict("at most twice the CPU of three selectors", `${(typed / plain).toFixed(2)} times`, typed <= 2 * plain);
