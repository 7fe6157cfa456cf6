import { availableParallelism } from "node:os";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import type { PageRecord } from "../../crawl/stored/model.ts";
import { type NameOption, UsageError } from "../../errors.ts";
import { SOFT_ERROR } from "../../extract/types.ts";
import type { Document } from "../../web/types.ts";
import { contentTypeOf, type Headers } from "../../web/types.ts";
import { mapAhead } from "./streams.ts";

const READ_AHEAD = 32;
const READ_AHEAD_BYTES = 16 * 2 ** 20;
/** Enough to keep a thread on each core busy. */
const WORK_AHEAD = 32 * availableParallelism();
/** A reader with a limit may stop at any row, and what was begun beyond it is done again for the next call. */
const PAGED_AHEAD_BYTES = 2 ** 20;
/** Stopping a job ends its thread, so those that a reader has left behind first get this long to end. */
const LEFT_BEHIND_MS = 200;
/** About how much larger a DOM is than its record. */
const PACKED_RATIO = 8;

export interface StoredResponse {
  page: StoredPage;
  status: number;
  headers: Headers;
  document: Document;
}

/** A page that could not be compared may have changed. */
export const isChanged = ({ change }: Pick<PageRecord, "change">): boolean => change !== "unchanged";

export function checkCompared({ spec, crawl }: Results, named: NameOption): void {
  if (spec.since !== undefined) return;
  throw new UsageError(`${named("changed")} needs a crawl made with ${named("since")}, and ${crawl.id} was not`);
}

/** For a rendered page its DOM, unless `served`. Undefined if the body is damaged, which the results report. */
export async function responseOf(
  results: Results,
  page: StoredPage,
  served = false,
): Promise<StoredResponse | undefined> {
  const response = await (served ? results.response(page) : results.content(page));
  if (!response) return undefined;
  const { status, headers, body } = response;
  return {
    page,
    status,
    headers,
    document: { url: page.record.url, contentType: contentTypeOf(headers), body, headers },
  };
}

/** Reads something of each page with a body that `wanted` picks, in the crawl's order. */
export async function* readEach<T>(
  results: Results,
  wanted: (page: StoredPage) => boolean,
  read: (page: StoredPage) => Promise<T | undefined>,
): AsyncGenerator<T> {
  async function* pages(): AsyncGenerator<StoredPage> {
    for await (const page of results.pages()) if (page.body && wanted(page)) yield page;
  }
  const bytesOf = ({ record, rendering }: StoredPage): number =>
    (record.bytes ?? 0) + (rendering?.dom ?? 0) * PACKED_RATIO;
  for await (const one of mapAhead(pages(), read, READ_AHEAD, READ_AHEAD_BYTES, bytesOf)) if (one) yield one;
}

export const responsesOf = (
  results: Results,
  wanted: (page: StoredPage) => boolean,
  { served = false } = {},
): AsyncGenerator<StoredResponse> => readEach(results, wanted, (page) => responseOf(results, page, served));

/** Maps in order, with work that runs in threads. `limit` is about how many will be taken, if not all. */
export async function* workAhead<In, Out>(
  source: AsyncIterable<In>,
  work: (element: In, signal: AbortSignal) => Promise<Out>,
  bytesOf: (element: In) => number,
  limit = Infinity,
): AsyncGenerator<Out> {
  const [stop, ahead] = [new AbortController(), Math.min(WORK_AHEAD, limit + 1)];
  const bytes = limit === Infinity ? READ_AHEAD_BYTES : PAGED_AHEAD_BYTES;
  try {
    yield* mapAhead(source, (one) => work(one, stop.signal), ahead, bytes, bytesOf);
  } finally {
    setTimeout(() => stop.abort(), LEFT_BEHIND_MS).unref();
  }
}

export const sideBySide = <T>(
  responses: AsyncIterable<StoredResponse>,
  work: (response: StoredResponse, signal: AbortSignal) => Promise<T>,
  limit?: number,
): AsyncGenerator<T> => workAhead(responses, work, ({ document }) => document.body.length, limit);

/** Whether its body is that of a 2xx answer, and no notice in its place. A rule may have failed to read it. */
export const hasOwnBody = ({ sha256, reason }: StoredPage["record"]): boolean =>
  sha256 !== undefined && reason !== SOFT_ERROR;

/** Whether it is such an answer to a link or a request. */
export const isContent = ({ role, record }: StoredPage): boolean =>
  hasOwnBody(record) && (role === "page" || role === "seed");
