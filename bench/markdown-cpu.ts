// The CPU time that a page's Markdown takes, beside Readability with turndown in the same process.
//   npx tsx bench/markdown-cpu.ts [FOLDER]     FOLDER has .html or .html.gz files; by default, a part of the Python manual
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import Turndown from "turndown";
import { toMarkdown } from "../shared/markdown/markdown.ts";
import { debianSite } from "./support/sites.ts";

const PAGES = 80;
const ROUNDS = 3;

const folder = process.argv[2] ?? path.join(await debianSite("python"), "library");
const names = (await readdir(folder)).filter((name) => /\.html(?:\.gz)?$/.test(name)).sort();
const bodies: Buffer[] = [];
for (const name of names.filter((_, at) => at % Math.ceil(names.length / PAGES) === 0)) {
  const bytes = await readFile(path.join(folder, name));
  bodies.push(name.endsWith(".gz") ? gunzipSync(bytes) : bytes);
}

const turndown = new Turndown({ codeBlockStyle: "fenced" });
const converters: Record<string, (body: Buffer) => Promise<string>> = {
  Orbweaver: async (body) =>
    (await toMarkdown({ url: "http://site.test/", contentType: "text/html; charset=utf-8", body })).markdown,
  // linkedom, since it is much quicker than the jsdom that Readability's own examples use.
  "Readability and turndown": async (body) =>
    turndown.turndown(new Readability(parseHTML(body.toString()).document).parse()?.content ?? ""),
};

const best = new Map<string, { "CPU ms a page": number; characters: number }>();
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, convert] of Object.entries(converters)) {
    const started = process.cpuUsage();
    let characters = 0;
    for (const body of bodies) characters += (await convert(body)).length;
    const { user, system } = process.cpuUsage(started);
    const ms = Math.round((user + system) / 100 / bodies.length) / 10;
    best.set(name, { "CPU ms a page": Math.min(ms, best.get(name)?.["CPU ms a page"] ?? ms), characters });
  }
}
console.log(`${bodies.length} pages, the best of ${ROUNDS} rounds`);
console.table(Object.fromEntries(best));
const [ours = 0, theirs = 0] = [...best.values()].map((row) => row["CPU ms a page"]);
if (ours > theirs) process.exitCode = 1;
