import { openCrawl, startCrawl } from "../../shared/index.ts";
import { collect } from "../export/fixtures.ts";
import { scratchFolder } from "../support/cli.ts";
import { html, serveSite } from "../support/site.ts";

export const FAILS = { status: 500 };
export const CARDS = { each: ".card", key: "name", fields: { name: "h2", price: { select: "b", type: "number" } } };

/** A page with a card for each name and its price. */
export const shelf = (prices, ...links) =>
  html("shelf", ...links) +
  Object.entries(prices)
    .map(([name, price]) => `<div class=card><h2>${name}</h2><b>${price}</b></div>`)
    .join("");

/** A route that answers once so many have asked. */
export function together(count, page) {
  const waiting = [];
  return () =>
    new Promise((answer) => {
      if (waiting.push(answer) >= count) for (const one of waiting) one(page);
    });
}

/** Crawls a site once. `night` edits it, repeats the series, and gives what is new, changed or gone, and what is unknown. */
export async function series(t, pages, spec = {}, paths = ["/"]) {
  const [site, data] = [await serveSite(t, pages), scratchFolder(t)];
  const seeds = paths.map((path) => site.origin + path);
  const first = await startCrawl({ seeds, label: "shop", retries: 0, ...spec }, { data });
  await first.wait();
  async function night(edits = {}) {
    Object.assign(pages, edits);
    const crawl = await (await openCrawl({ label: "shop" }, { data })).again();
    const status = await crawl.wait();
    const [rows, items] = [await collect(crawl.diff()), await collect(crawl.diffItems())];
    const told = (list, name) =>
      list.flatMap((row) => (row.change === "unknown" ? [] : `${row.change} ${name(row)}`)).sort();
    return {
      crawl,
      status,
      rows: items,
      pages: told(rows, ({ url }) => url.slice(site.origin.length)),
      items: told(items, ({ key, before, after }) => [key, before?.price, after?.price].filter(Boolean).join(" ")),
      unknown: items.flatMap(({ change, key }) => (change === "unknown" ? key : [])).sort(),
    };
  }
  return { site, data, first, night };
}
