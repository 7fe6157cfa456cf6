// A pack is one WARC file: a response record for each answer, then three metadata records of JSON.
import { StoreError } from "../../errors.ts";
import type { Tallies } from "../../spec/types.ts";
import type { Headers } from "../../web/types.ts";
import {
  type BodyRef,
  type Entry,
  type FetchEntry,
  FORMAT,
  type Limit,
  type Message,
  type PackRef,
  type Reach,
  type Recorded,
} from "./model.ts";
import type { Blobs, Ports } from "./ports.ts";
import { mustGet } from "./stash.ts";
import { parseHttp, warcBlock, warcId, warcRecord } from "./warc.ts";

export interface Result extends Omit<Recorded, "batch"> {
  key: string;
  /** Enough to ask again. */
  entry: FetchEntry;
  /** How many of the pack's items are this page's. */
  items?: number;
  retryable?: true;
}

/** Where a page leads. Which of it is followed depends on the row's reach, which may rise later. */
export interface Found {
  links?: string[];
  images?: string[];
  /** A sitemap's pages, and its further sitemaps. */
  listed?: string[];
  sitemaps?: string[];
  redirect?: Pick<FetchEntry, "url" | "request" | "cookies" | "sawCookie" | "away">;
}

/** A URL on offer, with what its entry needs if this batch claims it. */
export interface Wanted {
  key: string;
  reach: Reach;
  extra?: Partial<FetchEntry>;
}

/** Entries for a child batch. One without a host goes to that of each entry. */
export interface Leftover extends Pick<Message, "notBefore" | "alone" | "first"> {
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
  page: Pick<Recorded["page"], "outcome" | "bytes">;
}

/** What a step decided before its commit, besides its results. */
export interface Sequel {
  absorbed: string[];
  wanted: Wanted[];
  leftovers: Leftover[];
  reopenings: Reopening[];
  skippedRequests: number;
  limitedBy: Limit[];
}

interface Sections {
  /** `found` is in the order of the results. */
  links: { found: Found[]; sequel: Sequel };
  items: { items: string[] };
  results: { results: Result[]; tallies: Tallies };
}

export type Pack = Sections["links"] & Sections["items"] & Sections["results"];

/** Items are read back a whole pack at a time, and take several times their length in memory. */
const ITEM_WEIGHT = 6;
const SECTIONS = ["links", "items", "results"] as const;

/** All that came of one entry. */
export interface Fetched {
  result: Result;
  found?: Found;
  items?: string[];
  tallies?: Tallies;
  /** The WARC response record. */
  response?: Buffer;
  file?: string;
}

export function addTallies(sum: Tallies, more: Tallies = {}): void {
  for (const [name, count] of Object.entries(more)) sum[name] = (sum[name] ?? 0) + count;
}

export class PackWriter {
  readonly pack: Pack = {
    results: [],
    found: [],
    items: [],
    tallies: {},
    sequel: { absorbed: [], wanted: [], leftovers: [], reopenings: [], skippedRequests: 0, limitedBy: [] },
  };
  readonly #key: string;
  readonly #records: Buffer[] = [];
  #offset = 0;
  #itemBytes = 0;
  links = 0;

  constructor(key: string) {
    this.#key = key;
  }

  get bytes(): number {
    return this.#offset + this.#itemBytes;
  }

  add({ result, found = {}, items = [], tallies, response, file }: Fetched): void {
    if (response) {
      result.body = { pack: this.#key, offset: this.#offset, length: response.length, ...(file && { file }) };
      this.#append(response);
    }
    if (items.length) result.items = items.length;
    for (const item of items) {
      this.pack.items.push(item);
      this.#itemBytes += item.length * ITEM_WEIGHT;
    }
    this.pack.results.push(result);
    this.pack.found.push(found);
    this.links += (found.links?.length ?? 0) + (found.images?.length ?? 0) + (found.listed?.length ?? 0);
    addTallies(this.pack.tallies, tallies);
  }

  async write({ blobs, clock, random }: Ports): Promise<PackRef> {
    const { found, sequel, items, results, tallies } = this.pack;
    const contents: Sections = { links: { found, sequel }, items: { items }, results: { results, tallies } };
    const starts = SECTIONS.map((name) => {
      const start = this.#offset;
      const fields = {
        "WARC-Type": "metadata",
        "WARC-Record-ID": warcId(random),
        "WARC-Date": new Date(clock.now()).toISOString(),
        "WARC-Target-URI": `urn:orbweaver:${name}`,
        "Content-Type": "application/json",
      };
      this.#append(warcRecord(fields, Buffer.from(JSON.stringify({ v: FORMAT, ...contents[name] }))));
      return start;
    });
    await blobs.put(this.#key, Buffer.concat(this.#records.splice(0)), "application/gzip");
    return { key: this.#key, sections: [...starts, this.#offset] as PackRef["sections"] };
  }

  #append(record: Buffer): void {
    this.#records.push(record);
    this.#offset += record.length;
  }
}

export function checkFormat(what: string, version: number): void {
  if (version > FORMAT) {
    throw new StoreError(`${what} has format ${version}, and this Orbweaver reads up to ${FORMAT}: upgrade it`);
  }
}

export async function readSection<Name extends keyof Sections>(
  blobs: Blobs,
  { key, sections }: PackRef,
  name: Name,
): Promise<Sections[Name]> {
  const [offset = 0, end = 0] = sections.slice(SECTIONS.indexOf(name));
  const section = JSON.parse((await readBlock(blobs, key, offset, end - offset)).toString());
  checkFormat(key, section.v);
  return section;
}

export async function readPack(blobs: Blobs, ref: PackRef): Promise<Pack> {
  const [links, items, results] = await Promise.all([
    readSection(blobs, ref, "links"),
    readSection(blobs, ref, "items"),
    readSection(blobs, ref, "results"),
  ]);
  return { ...links, ...items, ...results };
}

export interface StoredResponse {
  status: number;
  headers: Headers;
  body: Buffer;
}

export async function readResponse(blobs: Blobs, { pack, offset, length, file }: BodyRef): Promise<StoredResponse> {
  const response = parseHttp(await readBlock(blobs, pack, offset, length));
  return file ? { ...response, body: await mustGet(blobs, file) } : response;
}

async function readBlock(blobs: Blobs, key: string, offset: number, length: number): Promise<Buffer> {
  const record = await mustGet(blobs, key, { offset, length });
  try {
    return warcBlock(record);
  } catch (cause) {
    throw new StoreError(`the pack ${key} is damaged at byte ${offset}`, { cause });
  }
}
