// Makes the record of an entry: from its answer and what was found in it, or from the reason that there was none.
import type { Reading } from "../../extract/read.ts";
import { type Answer, contentTypeOf, type Failure, headerOf } from "../../web/types.ts";
import { isTransient } from "../rules/retries.ts";
import { rowKey, sha256 } from "../stored/keys.ts";
import type { FetchEntry, Recorded, Refusal } from "../stored/model.ts";
import type { Packed, Result } from "../stored/pack.ts";

/** For header values that are copied onto a row. */
const MAX_VALUE_LENGTH = 256;

/** All that came of one entry: what goes into the pack, and the requests that it leads to. */
export type Visit = Packed &
  Pick<Reading, "calls" | "following" | "misses"> & {
    /** Whether it was rendered and why, for `try` to show. */
    decision?: string;
  };

/** The entry is to be asked for once more, and has no record yet. */
export interface Again {
  again: FetchEntry;
  notBefore?: number;
}

/** What a stage found in an answer. Its `page` overrules what the status alone would put in the record. */
export interface Findings extends Omit<Visit, "result"> {
  page?: Partial<Recorded["page"]>;
  retryable?: boolean;
  anchors?: string;
}

export const isOk = ({ status }: Pick<Answer, "status">): boolean => status >= 200 && status < 300;

export function refusalOf({ reason, detail, status, transient }: Failure): Refusal {
  const retryable = transient || reason === "hook";
  return { outcome: reason === "private-address" ? "skipped" : "failed", reason, detail, status, retryable };
}

function resultOf(entry: FetchEntry, fields: Omit<Recorded["page"], "url">, retryable?: boolean): Result {
  const { tries, freeTries, outage, cookies, ...kept } = entry;
  const { url, request } = entry;
  const page = { url, method: request?.method, requestBody: request?.body, ...fields };
  return { key: rowKey(url, request), entry: kept, page, ...(retryable && { retryable }) };
}

/** An entry that got no whole answer. `askedAt` is unset if no request was made. */
export function refused(entry: FetchEntry, { retryable, ...fields }: Refusal, askedAt?: number): Visit {
  const fetchedAt = askedAt === undefined ? undefined : new Date(askedAt).toISOString();
  return { result: resultOf(entry, { ...fields, fetchedAt }, retryable) };
}

export interface Exchange {
  /** As the host sent it: 304 where the answer is the earlier crawl's. */
  status: number;
  askedAt: number;
  ms: number;
}

export function answered(entry: FetchEntry, answer: Answer, exchange: Exchange, findings: Findings = {}): Visit {
  const { page, retryable = isTransient(answer), anchors, ...found } = findings;
  const { headers, body } = answer;
  const hasBody = isOk(answer) && entry.role !== "check";
  const validator = (name: string): string | undefined => {
    const value = hasBody ? headerOf(headers, name) : undefined;
    return value && value.length <= MAX_VALUE_LENGTH ? value : undefined;
  };
  const fields: Omit<Recorded["page"], "url"> = {
    outcome: isOk(answer) ? "ok" : "http-error",
    status: exchange.status,
    contentType: contentTypeOf(headers)?.slice(0, MAX_VALUE_LENGTH) || undefined,
    fetchedAt: new Date(exchange.askedAt).toISOString(),
    responseMs: Math.round(exchange.ms),
    ...(hasBody && { bytes: body.length, sha256: sha256(body), saveAs: entry.request?.saveAs }),
    ...page,
  };
  const validators = { etag: validator("etag"), lastModified: validator("last-modified") };
  return { ...found, result: { ...resultOf(entry, fields, retryable), ...validators, anchors } };
}
