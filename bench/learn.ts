// How long `orbweaver learn` takes, start-up included: for one page in each form, and for 100 stored pages.
// Run: npm run build && npx tsx bench/learn.ts
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { inScratch, machine, measure, median, verdict } from "./support/measure.ts";
import { debianSite, serveFolder } from "./support/sites.ts";

const BIN = fileURLToPath(new URL("../bin/orbweaver.js", import.meta.url));
const RUNS = 3;
const times = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
const example = (...pairs: string[]): string[] => pairs.flatMap((pair) => ["--example", pair]);

const menu = times(300, (n) => `<li><a href="#${n}">Section ${n}</a>`).join("");
const card = (n: number): string =>
  `<li class="card"><a href="#p${n}"><img src="${n}.jpg"></a><h2>Lamp ${n}</h2><p>${"Brass and glass. ".repeat(10)}<p class="price">$${n}.50`;
const shelf = (count: number): string =>
  `<html lang="en"><title>Lamps</title><nav><ul>${menu}</ul></nav><ul>${times(count, card).join("")}</ul>`;

await inScratch(async (dir) => {
  mkdirSync(path.join(dir, "site"));
  for (const count of [60, 5000]) writeFileSync(path.join(dir, `site/${count}.html`), shelf(count));
  const [shop, manual] = [await serveFolder(path.join(dir, "site")), await serveFolder(await debianSite("postgresql"))];
  async function run(...args: string[]): ReturnType<typeof measure> {
    const result = await measure([process.execPath, BIN, ...args], dir);
    if (result.code !== 0) throw new Error(result.stderr);
    return result;
  }
  async function time(what: string, seconds: number, ...args: string[]): Promise<void> {
    const runs = [];
    for (const _ of times(RUNS, String)) runs.push(await run("learn", ...args));
    const [cpu, wall] = [median(runs.map((one) => one.cpu)), median(runs.map((one) => one.wall))];
    const figure = `${wall.toFixed(2)} s, ${cpu.toFixed(2)} s of CPU, ${Math.round(runs[0]?.peakMb ?? 0)} MB`;
    verdict(`${what}, within ${seconds} s`, figure, wall < seconds);
  }

  console.log(machine());
  const [url, lamp] = [`${shop.origin}/60.html`, example("name=Lamp 7", "price=7.5")];
  await time("a list of 60, from an example", 1, url, ...lamp);
  await time("a list of 60, from none", 1, url);
  await time("a table of the PostgreSQL manual", 1, `${manual.origin}/datatype-numeric.html`);
  const rule = { each: ".tile", fields: { name: "h3", price: { select: ".cost", type: "number" } } };
  writeFileSync(path.join(dir, "old.json"), JSON.stringify({ seeds: [url], extract: [rule] }));
  writeFileSync(
    path.join(dir, "last.json"),
    JSON.stringify(times(60, (n) => ({ name: `Lamp ${n}`, price: n + 0.5, _url: url }))),
  );
  await time("a repair from 60 items", 1, "old.json", "--examples", "last.json");
  await time("a list of 5,000, from an example", 10, `${shop.origin}/5000.html`, ...lamp);

  await run(
    "crawl",
    `${manual.origin}/sql-commands.html`,
    "--include",
    "**/sql-*",
    "--max-pages",
    "100",
    "--id",
    "sql",
  );
  const abort = example("name=ABORT", "purpose=abort the current transaction", `_url=${manual.origin}/sql-abort.html`);
  await time("100 stored pages of the manual", 10, "--crawl", "sql", ...abort);
  await Promise.all([shop.close(), manual.close()]);
});
