// A pack is one WARC file: a response record for each answer, then three metadata records of JSON.
import { StoreError } from "../../errors.ts";
import type { LinkType } from "../../extract/types.ts";
import type { Examples, Tallies } from "../../spec/types.ts";
import type { Answer } from "../../web/types.ts";
import { warcBlock, warcFields, warcRecord, warcResponse } from "../../web/warc/record.ts";
import type { Batch, Marks } from "./message.ts";
import {
  type BodyRef,
  type Entry,
  type FetchEntry,
  FORMAT,
  type Limit,
  type Offer,
  type PackRef,
  type Recorded,
  type Rendering,
} from "./model.ts";
import type { Blobs, Ports } from "./ports.ts";
import { DamageError, mustGet } from "./stash.ts";

export interface Result extends Omit<Recorded, "batch"> {
  key: string;
  /** Enough to ask again. */
  entry: FetchEntry;
  /** How many of the pack's items are this page's. */
  items?: number;
  retryable?: true;
  /** Those of a result that `retry` may replace, which are kept out of the pack's sums. */
  tallies?: Tallies;
}

/** Where a page leads. Which of it is followed depends on the row's reach, which may rise later. */
export interface Found {
  /** Set if reading the same body in the same way can only find the same. See `read-once.ts`. */
  reader?: string;
  links?: string[];
  /** Those of the links whose text says that they log out. */
  logouts?: string[];
  /** Those whose markup shows that they act, by their URL. */
  actions?: Record<string, FetchEntry["action"]>;
  /** Those that lead to other dates of a calendar. */
  dated?: { links: string[]; trail: FetchEntry["trail"] };
  images?: string[];
  /** Links that are not followed: those marked `nofollow`, and a plain crawl's canonical URLs and translations. */
  unfollowed?: string[];
  /** Some of those are marked `nofollow`. */
  nofollow?: true;
  assets?: string[];
  /** It is a style sheet, so its assets are wanted wherever it is. */
  sheet?: true;
  /** Links with their fragments, and addresses that cannot be parsed. Neither is ever offered. */
  fragments?: string[];
  invalid?: [LinkType, string][];
  /** That of the links to which a refresh leads at once. */
  movesTo?: string;
  /** The referrer policy of the answer, and of single links, by their URL. */
  policy?: FetchEntry["policy"];
  policies?: Record<string, FetchEntry["policy"]>;
  /** A sitemap's pages, and its further sitemaps. */
  listed?: string[];
  sitemaps?: string[];
  redirect?: Pick<
    FetchEntry,
    "url" | "request" | "cookies" | "sealedCookies" | "sealedUrl" | "sawCookie" | "away" | "home"
  >;
}

/** Entries for a child batch. One without a host goes to that of each entry. */
export interface Leftover extends Marks, Pick<Batch, "notBefore"> {
  host?: string;
  entries: Entry[];
  /** URLs a batch, where the host's rate is known. */
  size?: number;
}

/** A recorded row to ask for again, with the record that comes off the counts. */
export interface Reopening {
  key: string;
  round: number;
  entry: FetchEntry;
  page: Pick<Recorded["page"], "outcome" | "bytes" | "status">;
  /** How many items go with the record. */
  items?: number;
  /** The batch that has those. */
  itemsIn?: string;
}

/** What a step decided before its commit, besides its results. */
export interface Sequel {
  absorbed: string[];
  /** Hosts known to be apart from their lanes, whose entries go straight to them. */
  apart?: string[];
  wanted: Offer[];
  /** How many of its results' links it may offer, where a cap allowed fewer than the budget does. */
  offers?: number;
  leftovers: Leftover[];
  reopenings: Reopening[];
  skippedRequests: number;
  limitedBy: Limit[];
  /** Entries with no row of their own that kept killing their worker, or any once the login has failed. `retry` takes them up again. */
  abandoned?: Entry[];
}

interface Sections {
  /** `found` is in the order of the results. */
  links: { found: Found[]; sequel: Sequel };
  items: { items: string[] };
  results: { results: Result[]; tallies: Tallies; examples?: Examples };
}

export type Pack = Sections["links"] & Sections["items"] & Sections["results"];

/** A larger body is an object of its own: packs stay small, and the API can presign it. */
export const MAX_PACKED_BODY_BYTES = 3 * 2 ** 20;
const SECTIONS = ["links", "items", "results"] as const;

/** One entry's share of a pack. */
export interface Packed {
  result: Result;
  found?: Found;
  items?: string[];
  tallies?: Tallies;
  examples?: Examples;
  /** The WARC response record. */
  response?: Buffer;
  file?: string;
  rendering?: Omit<Rendering, "dom" | "requests"> & Record<"dom" | "requests", Buffer>;
}

export function addTallies(sum: Tallies, more: Tallies = {}): void {
  for (const [name, count] of Object.entries(more)) sum[name] = (sum[name] ?? 0) + count;
}

export async function writePack(
  { blobs, clock, random }: Ports,
  key: string,
  { pages, sequel }: { pages: Packed[]; sequel: Sequel },
): Promise<{ ref: PackRef; pack: Pack }> {
  const records: Buffer[] = [];
  let end = 0;
  /** Returns the record's offset. */
  const append = (record: Buffer): number => {
    records.push(record);
    end += record.length;
    return end - record.length;
  };
  const tallies: Tallies = {};
  let examples: Examples | undefined;
  // It runs for every page, so it has no rest and no late spread, which V8 is slow at.
  const results = pages.map((page): Result => {
    const { result, response, file, rendering } = page;
    const body: BodyRef | undefined = response && { pack: key, offset: append(response), length: response.length };
    if (body && file) body.file = file;
    if (body && rendering) {
      for (const record of [rendering.dom, rendering.requests]) append(record);
      body.rendering = { ...rendering, dom: rendering.dom.length, requests: rendering.requests.length };
    }
    if (page.tallies && !result.retryable) addTallies(tallies, page.tallies);
    if (page.examples) examples = { ...page.examples, ...examples };
    return Object.assign({}, result, {
      body,
      items: page.items?.length || undefined,
      tallies: result.retryable && page.tallies,
    });
  });
  const contents: Sections = {
    links: { found: pages.map(({ found = {} }) => found), sequel },
    items: { items: pages.flatMap(({ items = [] }) => items) },
    results: { results, tallies, examples },
  };
  const starts = SECTIONS.map((name) => {
    const fields = warcFields("metadata", `urn:orbweaver:${name}`, clock.now(), random);
    fields["Content-Type"] = "application/json";
    return append(warcRecord(fields, Buffer.from(JSON.stringify({ v: FORMAT, ...contents[name] }))));
  });
  await blobs.put(key, Buffer.concat(records), "application/gzip");
  const ref = { key, sections: [...starts, end] as PackRef["sections"] };
  return { ref, pack: { ...contents.links, ...contents.items, ...contents.results } };
}

export function checkFormat(what: string, version: number): void {
  if (version > FORMAT) {
    throw new StoreError(`${what} has format ${version}, and this Orbweaver reads up to ${FORMAT}: upgrade it`);
  }
}

export async function readSection<Name extends keyof Sections>(
  blobs: Pick<Blobs, "get">,
  { key, sections }: PackRef,
  name: Name,
): Promise<Sections[Name]> {
  const [offset = 0, end = 0] = sections.slice(SECTIONS.indexOf(name));
  const section = JSON.parse((await readRecord(blobs, key, { offset, length: end - offset }, warcBlock)).toString());
  checkFormat(key, section.v);
  return section;
}

export async function readPack(blobs: Pick<Blobs, "get">, ref: PackRef): Promise<Pack> {
  const [links, items, results] = await Promise.all([
    readSection(blobs, ref, "links"),
    readSection(blobs, ref, "items"),
    readSection(blobs, ref, "results"),
  ]);
  return { ...links, ...items, ...results };
}

export type StoredResponse = Omit<Answer, "release">;

export async function readResponse(
  blobs: Pick<Blobs, "get">,
  { pack, offset, length, file }: BodyRef,
): Promise<StoredResponse> {
  const response = await readRecord(blobs, pack, { offset, length }, warcResponse);
  return file ? { ...response, body: await mustGet(blobs, file) } : response;
}

export async function readPacked(
  blobs: Pick<Blobs, "get">,
  { pack, offset, length, file }: BodyRef,
): Promise<{ record: Buffer; file?: Buffer }> {
  const record = await mustGet(blobs, pack, { offset, length });
  return { record, file: file ? await mustGet(blobs, file) : undefined };
}

export async function readRecord<T>(
  blobs: Pick<Blobs, "get">,
  key: string,
  { offset, length }: Pick<BodyRef, "offset" | "length">,
  open: (record: Buffer) => T,
): Promise<T> {
  const record = await mustGet(blobs, key, { offset, length });
  try {
    return open(record);
  } catch (cause) {
    throw new DamageError(key, `the pack ${key} is damaged at byte ${offset}`, { cause });
  }
}
