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
  /** Something that the page needs has failed in passing, so it is asked for once more, and this is not recorded. */
  tryAgain?: boolean;
  anchors?: string;
}

export const isOk = ({ status }: Pick<Answer, "status">): boolean => status >= 200 && status < 300;

export function refusalOf({ reason, detail, status, transient }: Failure): Refusal {
  const retryable = transient || reason === "hook";
  return { outcome: reason === "private-address" ? "skipped" : "failed", reason, detail, status, retryable };
}

/** Without what only its present tries needed. */
function keptOf(entry: FetchEntry): FetchEntry {
  if (!(entry.tries || entry.freeTries || entry.outage || entry.cookies || entry.sealedCookies)) return entry;
  const { tries, freeTries, outage, cookies, sealedCookies, ...kept } = entry;
  return kept;
}

function resultOf(entry: FetchEntry, page: Recorded["page"], retryable?: boolean): Result {
  const result: Result = { key: rowKey(entry.url, entry.request), entry: keptOf(entry), page };
  if (retryable) result.retryable = true;
  return result;
}

/** An entry that got no whole answer. `askedAt` is unset if no request was made. */
export function refused(entry: FetchEntry, { retryable, ...fields }: Refusal, askedAt?: number): Visit {
  const { url, request } = entry;
  const fetchedAt = askedAt === undefined ? undefined : new Date(askedAt).toISOString();
  const page = { url, method: request?.method, requestBody: request?.body, ...fields, fetchedAt };
  return { result: resultOf(entry, page, retryable) };
}

export interface Exchange {
  /** As the host sent it: 304 where the answer is the earlier crawl's. */
  status: number;
  askedAt: number;
  ms: number;
}

/** It runs for every page, so it builds its objects field by field: V8 is slow at rest and late spreads. */
export function answered(entry: FetchEntry, answer: Answer, exchange: Exchange, findings: Findings = {}): Visit {
  const { url, request } = entry;
  const { headers, body } = answer;
  const hasBody = isOk(answer) && entry.role !== "check";
  const validator = (name: string): string | undefined => {
    const value = hasBody ? headerOf(headers, name) : undefined;
    return value && value.length <= MAX_VALUE_LENGTH ? value : undefined;
  };
  const page: Recorded["page"] = {
    url,
    method: request?.method,
    requestBody: request?.body,
    outcome: isOk(answer) ? "ok" : "http-error",
    status: exchange.status,
    contentType: contentTypeOf(headers)?.slice(0, MAX_VALUE_LENGTH) || undefined,
    fetchedAt: new Date(exchange.askedAt).toISOString(),
    responseMs: Math.round(exchange.ms),
    bytes: hasBody ? body.length : undefined,
    sha256: hasBody ? (findings.page?.sha256 ?? sha256(body)) : undefined,
    saveAs: hasBody ? request?.saveAs : undefined,
  };
  const result = resultOf(entry, Object.assign(page, findings.page), findings.retryable ?? isTransient(answer));
  result.etag = validator("etag");
  result.lastModified = validator("last-modified");
  result.anchors = findings.anchors;
  // The findings' own `page`, `retryable` and `anchors` come along, and nothing reads them.
  return Object.assign({ result }, findings);
}
