// The routes that list what a crawl found.
import { LRUCache } from "lru-cache";
import type * as z from "zod";
import type { Pausing } from "../../crawl/read/kept.ts";
import type { Results } from "../../crawl/read/results.ts";
import { counterOf } from "../../crawl/read/status.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import type { DamageError } from "../../crawl/stored/stash.ts";
import { UsageError } from "../../errors.ts";
import { checkLinks, finalUrlOf, type LinkCheck } from "../../export/links/links.ts";
import type { Reader } from "../../service/crawls.ts";
import {
  differenceRows,
  extractedRows,
  itemDifferenceRows,
  itemRows,
  linkRows,
  markdownRows,
  type Placed,
  pageRows,
} from "../../service/rows.ts";
import { exportCommand, reportCommand } from "../limits.ts";
import { MAX_LAMBDA_ELEMENT_BYTES, openCursor, pageOf, sealCursor, timeLimit, withDamage } from "../paging.ts";
import { cursor, paging, request, ruleName, rulesText, string, text, toggle, whole } from "../parameters.ts";
import * as schemas from "../schemas.ts";
import { rulesOf } from "../spec.ts";
import { type Api, type Query, type Route, route } from "./route.ts";

/** How many of the pages that hold a broken link are listed with it. */
const HOLDERS_LISTED = 5;
/** For one PDF or docx, so that a list still ends in time. */
const DOCUMENT_SECONDS = 10;
/** Pages counted in one call, which bounds its answer too. */
const MAX_COUNTED = 20_000;

interface Paged extends Pausing {
  cursor?: string;
  limit: number;
  late(): boolean;
}

interface List<Shape extends z.ZodRawShape> {
  name: string;
  summary: string;
  filters: Shape;
  reply: z.ZodType;
  /** Its cursors are places in the log, and so stay good if the filters change. */
  byPlace?: true;
  /** The command that has no limits, if that is not the export of the same name. */
  command?(id: string, query: Query<Shape>): string;
  rows(
    results: Results,
    query: Query<Shape> & Paged,
    reader: Reader,
    notice: (text: string) => void,
  ): AsyncIterable<Placed<object | string>>;
}

export function listRoutes({ crawls, inLambda, limited, crawlOf }: Api): Route[] {
  const { clock } = crawls.home;
  const maxElementBytes = inLambda ? MAX_LAMBDA_ELEMENT_BYTES : undefined;
  // The count and each page of the list come from one walk, for as long as the crawl records nothing.
  const checks = new LRUCache<string, LinkCheck & { damage: DamageError[] }, Crawl>({
    max: 2,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: crawl }) =>
      limited(reportCommand(crawl.id), async (signal) => {
        const { open, damage } = crawls.reader(signal);
        return { ...(await checkLinks(await open(crawl), HOLDERS_LISTED)), damage };
      }),
  });

  function listOf<Shape extends z.ZodRawShape>(what: string, how: List<Shape>): Route {
    const { name, summary, reply } = how;
    const query = { ...paging(), ...how.filters };
    return route({ name, summary, query, path: `/crawls/{id}/${what}`, replies: { 200: reply } }, async (c, given) => {
      const { cursor, limit, ...rest } = given as Query<ReturnType<typeof paging>>;
      const filters = rest as Query<Shape>;
      const crawl = await crawlOf(c);
      const list = `${what} ${crawl.run}${how.byPlace ? "" : ` ${JSON.stringify(filters)}`}`;
      return limited(how.command?.(crawl.id, filters) ?? exportCommand(what, crawl.id, "jsonl"), async (signal) => {
        const [reader, late] = [crawls.reader(signal), timeLimit(clock)];
        const more: { notices?: string[] } = {};
        const notice = (text: string): void => void Object.assign(more, { notices: [...(more.notices ?? []), text] });
        const place: Paged = { cursor: openCursor(list, cursor), limit, late, pause: inLambda ? late : undefined };
        const rows = how.rows(await reader.open(crawl), Object.assign({}, filters, place), reader, notice);
        return withDamage(await pageOf(rows, { list, limit, late, maxElementBytes, more }), reader.damage);
      });
    });
  }

  return [
    listOf("pages", {
      name: "listPages",
      summary: "List page records. A short or empty list can still have a next.",
      filters: {
        outcome: schemas.page.shape.outcome.optional(),
        status: whole(100, 999).optional().describe("The HTTP status"),
        hops: whole(0, 1_000_000).optional(),
        change: schemas.page.shape.change,
        url: string.describe("Only this page"),
        type: text.describe("The start of the content type, such as image/, which also finds images served as bytes"),
        html: toggle.describe("Whether it was read as HTML, as XHTML and a page with no content type are too"),
        q: text.describe("Text in the URL or title, in any case"),
      },
      reply: schemas.pageList,
      byPlace: true,
      rows: pageRows,
    }),
    listOf("items", {
      name: "listItems",
      summary: "List items. Integers keep every digit.",
      filters: { name: ruleName, spec: rulesText },
      reply: schemas.itemList,
      byPlace: true,
      async *rows(results, { spec, ...query }, _, notice) {
        yield* spec ? extractedRows(results, { ...query, ...(await rulesOf(spec)), notice }) : itemRows(results, query);
      },
    }),
    route(
      {
        name: "countPages",
        path: "/crawls/{id}/histograms",
        summary: "Count the pages after a cursor by distance and by time.",
        query: { cursor },
        replies: { 200: schemas.histograms },
      },
      async (c, query) => {
        const [crawl, { open, damage }, late] = [await crawlOf(c), crawls.reader(), timeLimit(clock)];
        const list = `histograms ${crawl.run}`;
        const counts: schemas.Histograms = { hops: {}, seconds: {}, cursor: null, more: false };
        let [place, counted] = [openCursor(list, query.cursor), 0];
        for await (const { record, cursor } of (await open(crawl)).pages({ cursor: place })) {
          counts.hops[record.hops] = (counts.hops[record.hops] ?? 0) + 1;
          if (record.fetchedAt) {
            const second = Math.floor(Date.parse(record.fetchedAt) / 1000);
            counts.seconds[second] = (counts.seconds[second] ?? 0) + 1;
          }
          place = cursor;
          counts.more = ++counted === MAX_COUNTED || late();
          if (counts.more) break;
        }
        if (place !== undefined) counts.cursor = sealCursor(list, place);
        return withDamage(c.json(counts), damage);
      },
    ),
    listOf("links", {
      name: "listLinks",
      summary: "List each link of each page.",
      filters: {
        broken: toggle,
        to: string.describe("Only the links to this URL, to a fragment of it or to a redirect that leads there"),
      },
      reply: schemas.linkList,
      rows: linkRows,
    }),
    route(
      {
        name: "listBroken",
        path: "/crawls/{id}/broken",
        summary: "Count the broken URLs, and list each once, those on the most pages first.",
        query: paging(),
        replies: { 200: schemas.brokenList },
      },
      async (c, { cursor, limit }) => {
        const crawl = await crawlOf(c);
        const { settles, state } = await counterOf(crawls.home, crawl);
        const key = `${crawl.run} ${settles} ${state}`;
        const { broken, unchecked, summary, damage } = await checks.forceFetch(key, { context: crawl });
        const list = `broken ${crawl.run}`;
        const more = { count: broken.length, unchecked, summary };
        const start = Number(openCursor(list, cursor) ?? 0);
        const rows = broken.slice(start, start + limit + 1).map((link, at): Placed<schemas.BrokenUrl> => {
          const { url, fault: reason, holders, from } = link;
          return { row: { url, reason, finalUrl: finalUrlOf(link), holders, from }, cursor: String(start + at + 1) };
        });
        return withDamage(await pageOf(rows, { list, limit, late: timeLimit(clock), maxElementBytes, more }), damage);
      },
    ),
    listOf("markdown", {
      name: "listMarkdown",
      summary: "List the pages as Markdown.",
      filters: {
        url: string.describe("Only this page"),
        ...request,
        select: text.describe("A CSS selector for the part of each page to keep"),
        remove: text.describe("A CSS selector for what else to take away"),
        unique: toggle.describe("One row for pages with the same text, and for near copies with one canonical URL"),
        chunk: whole(1, 10 ** 9)
          .optional()
          .describe("Rows of at most so many characters"),
      },
      reply: schemas.markdownList,
      rows: (results, query) => markdownRows(results, { ...query, documentSeconds: DOCUMENT_SECONDS }),
    }),
    listOf("diff", {
      name: "listDifferences",
      summary: "List what differs from an older crawl.",
      filters: {
        since: string.describe("The id of the older crawl; by default the crawl's baseline"),
        items: toggle.describe("Compares the items, and gives their old and new values"),
        patch: toggle.describe("Adds a unified diff of each page's Markdown"),
        explain: toggle.describe("Adds why each page is listed, where no patch shows it"),
      },
      reply: schemas.differenceList,
      command: (id, { since, items }) => ["diff", since, id, items && "--items"].filter(Boolean).join(" "),
      async *rows(newer, query, { open }) {
        if (query.items && query.patch) throw new UsageError("patch is for pages, and cannot go with items");
        const older = query.since === undefined ? open : await open(await crawls.find(query.since));
        yield* (query.items ? itemDifferenceRows : differenceRows)(older, newer, { ...query, paged: true });
      },
    }),
  ];
}
