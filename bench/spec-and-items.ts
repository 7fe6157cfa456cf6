// CPU time to read large specs and to take items from large or hostile answers, at one size and at ten times that.
// Run: npx tsx bench/spec-and-items.ts
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { readSpec } from "../cli/input/spec-input.ts";
import { extractItems } from "../shared/extract/items.ts";
import { parseSpec } from "../shared/spec/parse/parse.ts";
import type { ItemsRule } from "../shared/spec/types.ts";

/** Prepares a job of a size. The job says what came of it. */
type Case = (size: number) => Promise<() => Promise<string>>;

const url = "https://a.example/";
const folder = mkdtempSync(path.join(tmpdir(), "orbweaver-bench-"));
const repeat = (size: number, piece: (n: number) => string): string =>
  Array.from({ length: size }, (_, n) => piece(n)).join("");

const seeds =
  (name: string, head: string, line: (n: number) => string): Case =>
  async (size) => {
    writeFileSync(path.join(folder, name), head + repeat(size, line));
    return async () => `${(await readSpec([path.join(folder, name)], {})).seeds.length} seeds`;
  };

const items =
  (rule: ItemsRule, text: (size: number) => string): Case =>
  async (size) => {
    const spec = await parseSpec({ seeds: [{ url, items: rule }] });
    const document = { url, contentType: "text/html", body: Buffer.from(text(size)) };
    return async () => {
      const found = await extractItems(spec, document, { place: "seeds.0" });
      return found.problem?.reason ?? `${found.items.length} items`;
    };
  };

const card = (n: number): string => `<div class=card><h2>Tea ${n}</h2><a href="/p/${n}">see</a></div>`;
const row = (n: number): string => `{"id":7234567890123${100000 + n},"name":"Tea ${n}"},`;
const cases: [name: string, size: number, job: Case][] = [
  ["plain seeds file", 30_000, seeds("s.txt", "", (n) => `${url}${n}\n`)],
  ["CSV seeds file", 30_000, seeds("s.csv", "name,url\n", (n) => `Page ${n},${url}${n}\n`)],
  ["YAML spec", 5000, seeds("s.yaml", "seeds:\n", (n) => `  - ${url}${n}\n`)],
  [
    "JSON, 64-bit ids",
    20_000,
    items({ each: "$[*]", fields: { id: "$.id", name: "$.name" } }, (n) => `[${repeat(n, row)}0]`),
  ],
  ["cards", 3000, items({ each: ".card", fields: { name: "h2", link: "a@href" } }, (n) => repeat(n, card))],
  ["every other card", 3000, items({ each: ".card:nth-child(odd)", fields: { name: "h2" } }, (n) => repeat(n, card))],
  ["siblings", 3000, items({ each: "dt", fields: { text: "+ dd" } }, (n) => "<dt>a<dd>b".repeat(n))],
  ["table rows", 10_000, items({ type: "table" }, (n) => `<table><tr><th>A<th>B${"<tr><td>a<td>b".repeat(n)}`)],
  ["spanning cells", 1000, items({ type: "table" }, (n) => `<table>${"<tr><td colspan=999 rowspan=0>a".repeat(n)}`)],
  ["prices", 10_000, items({ type: "product" }, (n) => `<h1>Tea</h1>${"<p class=price>$1,299.00 SKU: 12".repeat(n)}`)],
  ["unclosed tags", 10_000, items({ fields: { text: "div" } }, (n) => "<div>x".repeat(n))],
  ["misnested tags", 10_000, items({ fields: { text: "b" } }, (n) => repeat(n, (i) => `<p><b a=${i}></p>`))],
];

try {
  for (const [name, size, prepare] of cases) {
    for (const scaled of [size, 10 * size]) {
      const job = await prepare(scaled);
      const before = process.cpuUsage();
      const outcome = await job();
      const { user, system } = process.cpuUsage(before);
      console.log(
        `${name.padEnd(18)} ${String(scaled).padStart(7)} ${((user + system) / 1e6).toFixed(2)} s  ${outcome}`,
      );
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
