// What a recrawl of a real wiki reports as changed: when nobody has touched it, and after one edit.
//   node scripts/build.mjs && npx tsx bench/wikis.ts [FOLDER]     FOLDER gets the Markdown, to read
import { execFile } from "node:child_process";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { inScratch } from "./support/measure.ts";
import { dokuWiki, mediaWiki, type Wiki } from "./support/wikis.ts";

const BIN = fileURLToPath(new URL("../bin/orbweaver.js", import.meta.url));
const run = promisify(execFile);

interface Case {
  name: string;
  open(): Promise<Wiki>;
  pages: Record<string, string>;
  /** A wiki's histories, lists and random pages really do change, so its users leave them out. */
  exclude: string[];
}

const CASES: Case[] = [
  {
    name: "DokuWiki",
    open: dokuWiki,
    pages: {
      start: "====== Bakery ======\n[[rye]], [[wheat]], [[wiki:syntax]], [[wiki:welcome]], [[wiki:dokuwiki]]",
      rye: "====== Rye ======\nBake it for 50 minutes.((In a tin.))\n<code java>int flour = 500;</code>",
      wheat: "====== Wheat ======\n^ Flour ^ Water ^\n| 500 | 350 |\n\nSee [[rye]].",
    },
    exclude: ["**{?,&}do=**"],
  },
  {
    name: "MediaWiki",
    open: mediaWiki,
    pages: {
      Main_Page: "We bake [[Rye]] and [[Wheat]].\n[[Category:Bread]]",
      Rye: "Bake it for 50 minutes.<ref>In a tin.</ref>\n== Dough ==\n int flour = 500;\n== Notes ==\n<references/>",
      Wheat: '{| class="wikitable"\n! Flour !! Water\n|-\n| 500 || 350\n|}\nSee [[Rye]].\n[[Category:Bread]]',
      "Category:Bread": "What comes out of the oven.",
    },
    exclude: ["**Special:**", "**{?,&}{action,oldid}=**"],
  },
];

async function measure({ name, pages, exclude }: Case, wiki: Wiki, data: string): Promise<object> {
  const cli = async (...args: string[]): Promise<string[]> =>
    (await run(process.execPath, [BIN, ...args, "--data", data])).stdout.split("\n").filter(Boolean);
  const crawl = async (id: string, ...flags: string[]): Promise<void> => {
    // Both wikis write the time, to the second, into their pages.
    await sleep(1100);
    const limits = ["--depth", "3", "--concurrency", "2", ...exclude.flatMap((glob) => ["--exclude", glob])];
    await cli("crawl", wiki.url, "--id", id, ...limits, ...flags);
  };
  const changed = async (id: string): Promise<string[]> =>
    (await cli("diff", "first", id)).map((line) => JSON.parse(line).url);

  for (const [page, text] of Object.entries(pages)) await wiki.edit(page, text);
  await crawl("first");
  await crawl("bytes");
  await crawl("content", "--compare", "content");
  const [page = "", text = ""] = Object.entries(pages)[1] ?? [];
  const edited = await wiki.edit(page, text.replace("50 minutes", "55 minutes"));
  await crawl("edited", "--compare", "content");

  const [untouched, afterEdit] = [await changed("content"), await changed("edited")];
  if (untouched.length > 0 || afterEdit.join() !== edited) process.exitCode = 1;
  if (process.argv[2]) await cli("export", "markdown", "--crawl", "first", "--to", path.join(process.argv[2], name));
  return {
    wiki: name,
    pages: (await cli("export", "markdown", "--crawl", "first")).length,
    "untouched, by bytes": (await changed("bytes")).length,
    "untouched, by content": untouched.length,
    "after one edit": afterEdit.map((url) => url.replace(/^.*?\/\/[^/]+/, "")).join(" "),
  };
}

const rows = [];
for (const one of CASES) {
  const wiki = await one.open();
  rows.push(await inScratch((data) => measure(one, wiki, data)).finally(wiki.close));
}
console.table(rows);
