// Search beside MiniSearch and Pagefind: what an index costs to build, how soon it answers, and how well.
//   npm run bench:search -- [--alone] [python] [postgresql] [PAGES]      PAGES, such as 100000, is a generated site
import { writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { installPagefind } from "../support/crawlers.ts";
import { inScratch, type Measure, machine, measure, median, verdict } from "../support/measure.ts";
import { serveFolder } from "../support/sites.ts";
import { type Corpus, generated, MANUALS } from "./corpora.ts";

const { values, positionals } = parseArgs({ options: { alone: { type: "boolean" } }, allowPositionals: true });
const script = (name: string): string[] => [process.execPath, fileURLToPath(new URL(name, import.meta.url))];
const rounded = (value: number, digits = 1): number => Number(value.toFixed(digits));

async function compare(name: string, { folder, queries }: Corpus, dir: string): Promise<void> {
  async function run(...command: string[]): Promise<Measure> {
    const result = await measure(command, dir);
    if (result.code !== 0) throw new Error(`${command.join(" ")} failed: ${result.stderr}`);
    return result;
  }
  const cli = (...args: string[]): Promise<Measure> => run(...script("../../bin/orbweaver.js"), ...args);

  async function row(build: Measure, ...engine: string[]) {
    const asked = await run(...script("ask.mjs"), ...engine);
    const answers: { url?: string; ms: number; cpuMs: number }[] = JSON.parse(asked.stdout);
    const pathOf = (url = ""): string => new URL(url, "http://site.test/").pathname.replace(/\/$/, "/index.html");
    const right = answers.filter(({ url }, at) => url && queries[at]?.[1].includes(pathOf(url))).length;
    return {
      "build CPU s": rounded(build.cpu),
      "build MB": Math.round(build.peakMb),
      "median ms": rounded(median(answers.map(({ ms }) => ms))),
      "median CPU ms": rounded(median(answers.map(({ cpuMs }) => cpuMs))),
      "search MB": Math.round(asked.peakMb),
      "right page first %": queries[0]?.[1].length ? rounded((100 * right) / queries.length) : undefined,
    };
  }

  const site = await serveFolder(folder);
  await cli("crawl", `${site.origin}/index.html`, "--id", "site", "--max-pages", "10000000", "--quiet");
  await site.close();
  writeFileSync(path.join(dir, "queries.json"), JSON.stringify(queries.map(([query]) => query)));
  const markdown = await cli("export", "markdown", "--to", "markdown.jsonl");
  const build = await cli("search", "first");
  const ours = await row(build, "orbweaver");
  const byCommand: Measure[] = [];
  for (const [query] of queries.slice(0, 15)) byCommand.push(await cli("search", "--json", "--", query));
  const [wall, cpu] = [median(byCommand.map((one) => one.wall)), median(byCommand.map((one) => one.cpu))];

  console.log(
    `\n${name}, ${queries.length} queries. ${markdown.stderr.trim().split("\n").at(-1)} That took ${rounded(markdown.cpu)} s of CPU.`,
  );
  verdict(
    "the index's CPU over the Markdown's",
    (build.cpu / markdown.cpu).toFixed(2),
    build.cpu <= 1.5 * markdown.cpu,
  );
  verdict(
    "its memory",
    `${ours["build MB"]} MB, and the Markdown's ${Math.round(markdown.peakMb)}`,
    build.peakMb <= 400,
  );
  verdict("a search", `${ours["median ms"]} ms (${ours["median CPU ms"]} of CPU)`, ours["median ms"] <= 50);
  verdict("a search by the command", `${wall} s (${rounded(cpu, 2)} of CPU)`, wall <= 0.3);
  const first = ours["right page first %"];
  if (name === "python") verdict("a name's own page comes first", `${first}%`, (first ?? 0) >= 90);

  const rows: Record<string, typeof ours> = { "Orbweaver, from HTML": ours };
  if (!values.alone) {
    rows["MiniSearch, from our Markdown"] = await row(await run(...script("../peers/minisearch.mjs")), "minisearch");
    const built = await run(installPagefind(), "--site", folder, "--output-path", "pagefind", "--force-language", "en");
    writeFileSync(path.join(dir, "pagefind/package.json"), '{ "type": "module" }');
    const bundle = await serveFolder(path.join(dir, "pagefind"));
    rows["Pagefind, from HTML"] = await row(built, "pagefind", bundle.origin).finally(() => bundle.close());
  }
  console.table(rows);
}

console.log(machine());
for (const name of positionals.length ? positionals : [...Object.keys(MANUALS), "100000"]) {
  const manual = MANUALS[name as keyof typeof MANUALS];
  await inScratch(async (dir) =>
    compare(name, await (manual?.() ?? generated(Number(name), path.join(dir, "site"))), dir),
  );
}
