// Runs several crawlers on one site, and checks that they did the same work.
import { mkdirSync } from "node:fs";
import path from "node:path";
import type { Crawler } from "./crawlers.ts";
import { inScratch, measure, median, verdict } from "./measure.ts";
import { debianSite, type FolderServer, type SiteName, serveFolder } from "./sites.ts";

export type Figures = Record<"cpu" | "wall" | "peakMb" | "requests" | "pages", number>;

export interface Contest {
  site: SiteName;
  /** The others must fetch the pages that the first one does. */
  crawlers: Record<string, Crawler>;
  runs: number;
  delayMs?: number;
  sameItems?: boolean;
}

/** spider asks for other pages than the rest do, so its count is printed and not judged. */
const UNLIKE = "spider";

/** wget2 also takes images, styles and scripts, so the HTML pages are what is compared. */
const pagesIn = (log: FolderServer["log"], wanted: number): Set<string> =>
  new Set(
    log
      .flatMap(({ url, status }) => (status === wanted ? (url.split("?")[0] ?? []) : []))
      .filter((one) => one.endsWith(".html")),
  );

/**
 * Pages of SQLite's manual on which Scrapy is not a browser: four leave an `h2` or a `pre` open, which lxml mends in its
 * own way, and only a browser takes the link `\` to the root.
 */
const MISREAD = /:\d+\/((docs|doclist|keyword_index|lang_expr)\.html)?$/;

/** White space is left out: we trim a field and put a line feed between blocks, and XPath's `string()` does neither. */
function itemsIn(lines: string): Set<string> {
  const bare = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(/\s+/g, "") : value;
  const items = lines
    .split("\n")
    .flatMap((line) => (line ? [JSON.parse(line, bare)] : []))
    .filter(({ url, _url }) => !MISREAD.test(url ?? _url));
  return new Set(
    items.map(({ url, _url, heading, parts, code }) => JSON.stringify([url ?? _url, heading, parts, code])),
  );
}

function checkSame(what: string, ours: Set<string>, theirs: Set<string>): void {
  const odd = [...ours, ...theirs].filter((one) => ours.has(one) !== theirs.has(one)).map((one) => one.slice(0, 80));
  if (odd.length || !ours.size) verdict(what, `${odd.length} differ: ${odd.slice(0, 4)}`, false);
}

/** Gives each crawler's medians. They take turns, so that a slow spell of the machine falls on all of them. */
export async function contest({
  site,
  crawlers,
  runs,
  delayMs = 0,
  sameItems,
}: Contest): Promise<Record<string, Figures>> {
  const server = await serveFolder(await debianSite(site), { delayMs, etag: '"1"' });
  const results: Record<string, Figures[]> = {};
  const first: { pages?: Set<string>; items?: Set<string> } = {};
  for (let round = 0; round < runs; round++) {
    for (const [name, crawler] of Object.entries(crawlers)) {
      await inScratch(async (dir) => {
        const folder = path.join(dir, "saved");
        mkdirSync(folder);
        const url = `${server.origin}/index.html`;
        if (crawler.earlier) await measure(crawler.earlier.command(url, folder, []), dir);
        server.log.length = 0;
        const known = Array.from(first.pages ?? [], (page) => server.origin + page);
        const measured = await measure(crawler.command(url, folder, known), dir);
        const pages = pagesIn(server.log, crawler.earlier ? 304 : 200);
        first.pages ??= pages;
        if (name !== UNLIKE) checkSame(`${name} fetches the same pages of ${site}`, first.pages, pages);
        results[name] = [...(results[name] ?? []), { ...measured, requests: server.log.length, pages: pages.size }];
        if (!sameItems || round > 0) return;
        const items = itemsIn(crawler.items?.(folder) ?? "");
        first.items ??= items;
        checkSame(`${name} gives the same items of ${site}`, first.items, items);
      });
    }
  }
  await server.close();

  console.log(
    `\n${site}${delayMs ? `, with ${delayMs} ms added` : ""}${first.items ? `, ${first.items.size} items` : ""}`,
  );
  const medians: Record<string, Figures> = {};
  for (const [name, all] of Object.entries(results)) {
    const of = (key: keyof Figures): number => median(all.map((result) => result[key]));
    const row = {
      cpu: of("cpu"),
      wall: of("wall"),
      peakMb: of("peakMb"),
      requests: of("requests"),
      pages: of("pages"),
    };
    medians[name] = row;
    const cells = [
      `${row.cpu.toFixed(2)} s CPU`,
      `${row.wall.toFixed(2)} s wall`,
      `${row.peakMb.toFixed(0)} MB`,
      `${row.requests} requests`,
      `${row.pages} pages`,
    ];
    console.log(`  ${name.padEnd(12)}${cells.map((cell) => cell.padStart(15)).join("")}`);
  }
  return medians;
}
