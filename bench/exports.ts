// Peak memory of each export, on a crawl of 100,000 pages and on one of a million items.
// Usage: npm run bench:exports -- [--pages N] [--items N] [DATABASE_URL...]
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { inScratch, type Measure, machine, measure, verdict } from "./support/measure.ts";

const BIN = fileURLToPath(new URL("../bin/orbweaver.js", import.meta.url));
const ITEMS_MB = 250;
const PAGES_MB = 300;
const ITEMS_PER_ANSWER = 1000;

const { values, positionals: databases } = parseArgs({
  options: { pages: { type: "string", default: "100000" }, items: { type: "string", default: "1000000" } },
  allowPositionals: true,
});
const [pages, items] = [Number(values.pages), Number(values.items)];
const PROSE = "Green tea wants water well below the boil and a short steep, or it turns bitter. 绿茶宜用温水。".repeat(
  8,
);

/** About 5 kB, with 20 links all over the site. One page in five has an image, and one in twenty a broken link. */
function page(n: number): string {
  const targets = Array.from({ length: 20 }, (_, at) => (at < 10 ? n * 10 + at + 1 : n * 7919 + at * 104_729) % pages);
  const links = targets.map((to) => `<li><a href="/articles/${to}">Article ${to}</a>`).join("");
  const extras = (n % 5 ? "" : `<img src="/images/${n}.png">`) + (n % 20 ? "" : `<a href="/lost/${n}">lost</a>`);
  const text = `<h2>Part</h2><p>${PROSE}</p>`.repeat(5);
  return `<!doctype html><title>Article ${n}</title><nav><ul>${links}</ul></nav><main><h1>Article ${n}</h1>${text}${extras}</main>`;
}

function answer(n: number): string {
  const item = (at: number): string =>
    `{"id":7234567${String(n * ITEMS_PER_ANSWER + at).padStart(12, "0")},"name":"龙井 tea no. ${at}","price":${at / 4},"tags":["green","loose"],"note":"${PROSE.slice(0, 80)}"}`;
  return `[${Array.from({ length: ITEMS_PER_ANSWER }, (_, at) => item(at))}]`;
}

const ROUTES: Record<string, [type: string, body: (n: number) => string]> = {
  articles: ["text/html; charset=utf-8", page],
  images: ["image/png", (n) => `${n}`.padEnd(2000)],
  api: ["application/json", answer],
};
const server = createServer(({ url = "" }, response) => {
  const [, folder = "", name = ""] = url.split("/");
  const [type = "text/plain", body] = ROUTES[folder] ?? [];
  response.writeHead(body ? 200 : 404, { "content-type": type }).end(body?.(Number.parseInt(name, 10)));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

console.log(machine());
await inScratch(async (dir) => {
  async function run(...args: string[]): Promise<Measure> {
    const result = await measure([process.execPath, BIN, ...args], dir);
    assert.equal(result.code, 0, result.stderr);
    return result;
  }
  function specFile(spec: object): string {
    writeFileSync(path.join(dir, "spec.json"), JSON.stringify(spec));
    return "spec.json";
  }
  const crawl = (spec: object): Promise<Measure> =>
    run("crawl", specFile({ maxPages: 2 * pages + items, depth: 20, ...spec }), "--quiet");
  /** `said` is what the summary must hold, so that an export cannot save memory by leaving things out. */
  async function check(limitMb: number, said: string, ...args: string[]): Promise<void> {
    rmSync(path.join(dir, "out"), { recursive: true, force: true });
    mkdirSync(path.join(dir, "out"));
    await checkOver(limitMb, said, ...args);
  }
  /** Over what the last one wrote. */
  async function checkOver(limitMb: number, said: string, ...args: string[]): Promise<void> {
    const { peakMb, cpu, wall, stderr } = await run(...args);
    assert.ok(stderr.replaceAll(",", "").includes(said), `expected "${said}" in: ${stderr}`);
    const what = `${args.join(" ").replace(/\/\/\S+/, "")} under ${limitMb} MB`;
    verdict(what, `${peakMb.toFixed(0)} MB, ${cpu.toFixed(1)} CPU s, ${wall.toFixed(1)} s`, peakMb < limitMb);
  }

  const fields = Object.fromEntries(["id", "name", "price", "tags", "note"].map((name) => [name, `$.${name}`]));
  const range = { from: 1, to: items / ITEMS_PER_ANSWER };
  await crawl({ seeds: [{ url: `${origin}/api/{n}`, for: { n: range }, items: { each: "$[*]", fields } }] });
  for (const target of ["out/items.jsonl", "out/items.csv", "out/items.parquet", "out/items.sqlite", ...databases]) {
    await check(ITEMS_MB, ` ${items} items`, "export", "items", "--to", target);
    const sync = /sqlite$|:\/\//.test(target) ? ["--sync"] : [];
    await checkOver(ITEMS_MB, ` ${items} items`, "export", "items", "--to", target, ...sync);
  }

  const seeds = [`${origin}/articles/0`];
  const [images, lost] = [Math.ceil(pages / 5), Math.ceil(pages / 20)];
  await crawl({ id: "shallow", seeds, depth: 2, images: true });
  await crawl({ id: "site", seeds, images: true });
  const all = pages + images + lost;
  await check(PAGES_MB, ` ${all} pages`, "export", "pages", "--to", "out/pages.csv");
  await check(PAGES_MB, ` ${all} pages`, "export", "pages", "--to", "out/pages.sqlite");
  // Nearly every page is absent from the shallow crawl, and must be found to lie beyond its depth.
  await checkOver(
    PAGES_MB,
    "Removed 0 rows",
    "export",
    "pages",
    "--crawl",
    "shallow",
    "--to",
    "out/pages.sqlite",
    "--sync",
  );
  await check(PAGES_MB, " links", "export", "links", "--to", "out/links.jsonl");
  await check(PAGES_MB, ` ${pages} pages`, "export", "markdown", "--to", "out/pages.jsonl");
  await check(PAGES_MB, ` ${pages} pages`, "export", "markdown", "--to", "out/notes");
  await check(PAGES_MB, ` ${images} files`, "export", "files", "--to", "out/files");
  await check(PAGES_MB, ` ${all} responses`, "export", "warc", "--to", "out/site.warc.gz");
  const rules = specFile({ extract: [{ fields: { title: "h1" } }] });
  await check(PAGES_MB, ` ${pages} items`, "export", "items", "--spec", rules, "--to", "out/items.jsonl");
  // Nearly every page is absent from the newer crawl, which is the case that takes most memory.
  await check(PAGES_MB, " 0 gone", "diff", "site", "shallow");
  await check(PAGES_MB, "Wrote", "report", "--to", "out/report.html");
  console.log(`The report has ${(statSync(path.join(dir, "out/report.html")).size / 1e6).toFixed(1)} MB.`);
}).finally(() => server.close());
