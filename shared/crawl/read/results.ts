// Reads a crawl back: along its log, pack by pack, with the rows as the judge of what still stands.
import { channel } from "node:diagnostics_channel";
import { NotFoundError, StoreError, UsageError } from "../../errors.ts";
import type { LinkType } from "../../extract/types.ts";
import { keepsRoutes } from "../../spec/extent.ts";
import type { Spec } from "../../spec/types.ts";
import { withScheme } from "../../web/address.ts";
import { canonicalUrl } from "../../web/url.ts";
import { readDefinition } from "../stored/definition.ts";
import { blobKeys, shortHash } from "../stored/keys.ts";
import { eachLogLine, type LogRange, readAhead } from "../stored/log.ts";
import type { BodyRef, Crawl, LogLine, PageRecord, Recorded, Rendering, Role, Row, Status } from "../stored/model.ts";
import { PAGE_FIELDS } from "../stored/model.ts";
import { type Result, readPacked, readResponse, readSection, type StoredResponse } from "../stored/pack.ts";
import type { Ports, Store } from "../stored/ports.ts";
import { type OwnResponse, readDom, readOwnResponses } from "../stored/rendering.ts";
import { type DamageError, mustGet, unlessDamaged } from "../stored/stash.ts";
import { packReader } from "./packed.ts";
import { statusOf } from "./status.ts";

export interface StoredPage {
  key: string;
  /** The one that recorded it. */
  batch: string;
  role: Role;
  record: PageRecord;
  body?: BodyRef;
  anchors?: string;
  rendering?: Rendering;
}

export interface StoredItem {
  /** One line of JSON. */
  json: string;
  /** The same in every export, and in every crawl that finds an item at this place of this page. */
  key: string;
  /** The key of its page. */
  page: string;
  change?: PageRecord["change"];
  cursor: string;
}

export interface PageLinks {
  from: StoredPage;
  links: string[];
  images: string[];
  assets: string[];
  fragments: string[];
  invalid: [LinkType, string][];
  cursor: string;
}

/** Tells one of several requests to a URL. What is unset may be anything. */
export type Which = Pick<PageRecord, "method" | "requestBody">;

/** Each `cursor` resumes after its element. */
export interface Results {
  ports: Ports;
  crawl: Crawl;
  /** The damaged objects whose contents have been left out so far. */
  damage: DamageError[];
  /** Without secrets. */
  spec: Spec;
  status(): Promise<Status>;
  /** The same results, whose walks cover this part of the log only. */
  within(range: LogRange): Results;
  pages(options?: {
    cursor?: string;
    where?: (page: Recorded["page"]) => boolean;
  }): AsyncGenerator<StoredPage & { cursor: string }>;
  items(options?: { cursor?: string }): AsyncGenerator<StoredItem>;
  /** Equal for two pages with the same items, and empty for one with none. */
  itemsHash(page: StoredPage): Promise<string>;
  /** Every link of each page, followed or not. */
  links(options?: { cursor?: string }): AsyncGenerator<PageLinks>;
  /** By row key. A plain page's key is its URL. */
  lookup(keys: string[]): Promise<(StoredPage | undefined)[]>;
  /** By a URL as a user types it. Where several requests went to it, one with a body. */
  find(url: string, which?: Which): Promise<StoredPage | undefined>;
  /** As it was served. */
  response(page: StoredPage): Promise<StoredResponse | undefined>;
  /** The same, still packed: its record, and its body if that lies apart. Only unpacking shows whether it is intact. */
  packed(page: StoredPage): Promise<{ record: Buffer; file?: Buffer } | undefined>;
  /** What the page's title, links and items were read from: its DOM if it was rendered, else its response. */
  content(page: StoredPage): Promise<StoredResponse | undefined>;
  rendered(page: StoredPage): Promise<StoredResponse | undefined>;
  /** A PNG. */
  screenshot(page: StoredPage): Promise<Buffer | undefined>;
  /** The answers to a rendered page's own requests. */
  ownResponses(page: StoredPage, wanted: (own: OwnResponse) => boolean): AsyncGenerator<OwnResponse>;
}

const PACKS_AHEAD = 3;
/** A reader with a cursor takes one page of a list, which a pack with so many elements may well fill. */
const LARGE_PACK = 30;

/** How far a walk through a whole crawl has come. The command line listens, and so no caller need pass it on. */
export interface Walked {
  what: "pages" | "items";
  done: number;
  total: number;
}

const walked = channel("orbweaver:walked");

export function pageOf(row: Row | undefined): StoredPage | undefined {
  if (!row?.record) return undefined;
  const { role, hops, parent } = row.reach;
  const { body } = row.record;
  const fields: PageRecord = Object.assign({}, row.record.page, { hops, parent });
  const record: Partial<Record<keyof PageRecord, unknown>> = {};
  for (const name of PAGE_FIELDS) if (fields[name] !== undefined) record[name] = fields[name];
  return {
    key: row.key,
    batch: row.record.batch,
    role,
    record: record as PageRecord,
    body,
    anchors: row.record.anchors,
    rendering: body?.rendering,
  };
}

/** The results as their rows have them now; undefined where a row has been reopened since. */
export async function standing(store: Store, batch: string, results: Result[]): Promise<(StoredPage | undefined)[]> {
  const keys = results.map(({ key }) => key);
  const rows = keys.length ? await store.rows(keys, "strong") : [];
  return rows.map((row) => (row?.record?.batch === batch ? pageOf(row) : undefined));
}

/** A position in the log: so many elements into the line that follows `after`. */
interface Position {
  after?: string;
  key?: string;
  skip: number;
}

function parseCursor(cursor: string | undefined): Position {
  if (cursor === undefined) return { skip: 0 };
  const match = /^([!-~]{0,200}) ([!-~]{1,200}) (\d{1,9})$/.exec(Buffer.from(cursor, "base64url").toString());
  if (!match) throw new UsageError("cursor: it is not one that an earlier page of results gave");
  return { after: match[1] || undefined, key: match[2], skip: Number(match[3]) };
}

interface Stretch {
  line: LogLine;
  skip: number;
  cursorAfter(index: number): string;
}

async function* stretches(
  store: Store,
  { after, last }: LogRange,
  cursor: string | undefined,
  count: "records" | "items",
): AsyncGenerator<Stretch> {
  const place = parseCursor(cursor);
  let previous = place.after ?? after;
  for await (const line of eachLogLine(store, previous)) {
    if (last !== undefined && line.key > last) return;
    const prefix = `${previous ?? ""} ${line.key} `;
    const skip = line.key === place.key ? place.skip : 0;
    previous = line.key;
    if (line[count] <= skip || line.key < (place.key ?? "")) continue;
    yield { line, skip, cursorAfter: (index) => Buffer.from(prefix + (index + 1)).toString("base64url") };
  }
}

/** A class, since an object literal with getters of its own doubles the memory of a large export. */
class PackedItem implements StoredItem {
  readonly json: string;
  readonly change: StoredItem["change"];
  readonly #origin;

  constructor(
    json: string,
    change: StoredItem["change"],
    origin: { key: string; place: number; at: number } & Pick<Stretch, "cursorAfter">,
  ) {
    this.json = json;
    this.change = change;
    this.#origin = origin;
  }

  get key(): string {
    return itemKey(this.#origin.key, this.#origin.place);
  }

  get page(): string {
    return this.#origin.key;
  }

  get cursor(): string {
    return this.#origin.cursorAfter(this.#origin.at);
  }
}

/** A delete takes the counter first. What was read while it went on may have ended early, with no sign of that. */
export async function ensureStored(ports: Ports, { id, run }: Crawl): Promise<void> {
  if (!(await ports.store(run).counter()))
    throw new StoreError(`the crawl "${id}" was deleted while it was being read`);
}

/** With `onDamage`, what lies in an object that is cut or missing is left out. It hears of each such object once. */
export async function openResults(
  ports: Ports,
  crawl: Crawl,
  onDamage?: (error: DamageError) => void,
): Promise<Results> {
  const { blobs } = ports;
  const store = ports.store(crawl.run);
  const { spec } = await readDefinition(blobs, crawl.run);
  const resultsOf = async (line: LogLine): Promise<Result[]> =>
    (await readSection(blobs, line.pack, "results")).results;
  const damage: DamageError[] = [];
  const damaged = new Set<string>();
  const note = (error: DamageError): void => {
    if (damaged.has(error.key)) return;
    damaged.add(error.key);
    damage.push(error);
    onDamage?.(error);
  };
  const tolerant = <T>(reading: Promise<T>): Promise<T | undefined> =>
    onDamage ? unlessDamaged(reading, note) : reading;
  async function* walk<T>(
    range: LogRange,
    cursor: string | undefined,
    what: Walked["what"],
    load: (stretch: Stretch) => Promise<T[]>,
  ): AsyncGenerator<T> {
    const count = what === "pages" ? "records" : "items";
    const isWatched = walked.hasSubscribers && !cursor && !range.after && !range.last;
    const total = isWatched && (await store.counter())?.[what === "pages" ? "admitted" : "items"];
    const loaded = async (one: Stretch) => ({ size: one.line[count], elements: (await tolerant(load(one))) ?? [] });
    const fills = ({ line }: Stretch): boolean => cursor !== undefined && line[count] >= LARGE_PACK;
    let done = 0;
    for await (const { size, elements } of readAhead(
      stretches(store, range, cursor, count),
      PACKS_AHEAD,
      loaded,
      fills,
    )) {
      for (const [at, element] of elements.entries()) {
        if (total) walked.publish({ what, done: Math.min(total, done + at + 1), total } satisfies Walked);
        yield element;
      }
      done += size;
    }
    await ensureStored(ports, crawl);
  }

  const within = (range: LogRange): Results => ({
    ports,
    crawl,
    damage,
    spec,
    within,
    status: () => statusOf(ports, crawl),
    itemsHash: packReader(blobs, store).itemsHash,
    pages: ({ cursor, where = () => true } = {}) =>
      walk(range, cursor, "pages", async ({ line, skip, cursorAfter }) => {
        const chosen = [...(await resultsOf(line)).entries()].filter(([at, { page }]) => at >= skip && where(page));
        const results = chosen.map(([, result]) => result);
        const pages = await standing(store, line.batch, results);
        return chosen.flatMap(([at], index) =>
          pages[index] ? Object.assign(pages[index], { cursor: cursorAfter(at) }) : [],
        );
      }),
    items: ({ cursor } = {}) =>
      walk(range, cursor, "items", async ({ line, skip, cursorAfter }) => {
        const [results, { items }] = await Promise.all([resultsOf(line), readSection(blobs, line.pack, "items")]);
        let next = 0;
        const stored = results.flatMap(({ key, page, items: count = 0 }) =>
          Array.from(
            { length: count },
            (_, place) => new PackedItem(items[next] as string, page.change, { key, place, at: next++, cursorAfter }),
          ),
        );
        // A result with items is reopened only by `retry`, so few rows need be asked.
        const unsure = results.filter(({ retryable, items: count }) => retryable && count);
        const rows = await standing(store, line.batch, unsure);
        const replaced = new Set(unsure.flatMap(({ key }, index) => (rows[index] ? [] : key)));
        return stored.slice(skip).filter(({ page }) => !replaced.has(page));
      }),
    links: ({ cursor } = {}) =>
      walk(range, cursor, "pages", async ({ line, skip, cursorAfter }) => {
        const [results, { found }] = await Promise.all([resultsOf(line), readSection(blobs, line.pack, "links")]);
        return (await standing(store, line.batch, results)).flatMap((from, index) => {
          const { links = [], unfollowed = [], images = [], listed = [], sitemaps = [] } = found[index] ?? {};
          const { assets = [], fragments = [], invalid = [] } = found[index] ?? {};
          const lists = {
            links: [...new Set([...links, ...unfollowed, ...listed, ...sitemaps])],
            images,
            assets,
            fragments,
            invalid,
          };
          return from && index >= skip ? [{ from, ...lists, cursor: cursorAfter(index) }] : [];
        });
      }),
    lookup: async (keys) => (keys.length ? (await store.rows(keys, "strong")).map(pageOf) : []),
    async find(typed, { method, requestBody } = {}) {
      const url = canonicalUrl(
        /^[a-z][a-z\d+.-]*:\/\//i.test(typed.trim()) ? typed : withScheme(typed.trim()),
        undefined,
        keepsRoutes(spec),
      );
      const pages = url ? (await store.rowsOf(url)).map(pageOf).filter((page) => page !== undefined) : [];
      pages.sort((a, b) => (a.key < b.key ? -1 : 1));
      const chosen = pages.filter(
        ({ record }) =>
          (method === undefined || (record.method ?? "GET") === method.toUpperCase()) &&
          (requestBody === undefined || (record.requestBody ?? "") === requestBody),
      );
      return chosen.find(({ record }) => record.sha256) ?? chosen[0];
    },
    response: async ({ body }) => body && tolerant(readResponse(blobs, body)),
    packed: async ({ body }) => body && tolerant(readPacked(blobs, body)),
    content: async ({ body }) => body && tolerant(body.rendering ? readDom(blobs, body) : readResponse(blobs, body)),
    rendered: async ({ body }) => body && tolerant(readDom(blobs, body)),
    async screenshot({ rendering }) {
      const hash = rendering?.screenshot;
      return hash === undefined ? undefined : tolerant(mustGet(blobs, blobKeys.file(crawl.run, hash)));
    },
    async *ownResponses(page, wanted) {
      for (const own of (page.body && (await tolerant(readOwnResponses(blobs, page.body)))) ?? []) {
        const body = wanted(own) && (own.file ? await tolerant(mustGet(blobs, own.file)) : own.body);
        if (body) yield { ...own, body };
      }
    },
  });
  return within({});
}

/** The same results, whose walks fail once the signal aborts. */
export function abortable(results: Results, signal: AbortSignal): Results {
  async function* watched<T>(source: AsyncIterable<T>): AsyncGenerator<T> {
    for await (const element of source) {
      signal.throwIfAborted();
      yield element;
    }
  }
  return {
    ...results,
    within: (range) => abortable(results.within(range), signal),
    pages: (options) => watched(results.pages(options)),
    items: (options) => watched(results.items(options)),
    links: (options) => watched(results.links(options)),
  };
}

export async function mustFind(results: Results, url: string, which: Which): Promise<StoredPage> {
  const page = await results.find(url, which);
  if (page) return page;
  const request = (await results.find(url)) ? " with that request" : "";
  throw new NotFoundError(`the crawl "${results.crawl.id}" has no record of ${url}${request}`);
}

export const itemKey = (rowKey: string, place: number): string => shortHash(`${place} ${rowKey}`);
