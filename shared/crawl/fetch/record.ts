// Turns a reply into a page record, its finds and its stored form.
import { messageOf } from "../../errors.ts";
import { type Reading, readDocument } from "../../extract/read.ts";
import { refreshTarget } from "../../extract/references.ts";
import type { RequestDetails } from "../../spec/types.ts";
import { resolveLocation } from "../../web/location.ts";
import { type Answer, contentTypeOf, type Failure, type Headers, headerOf } from "../../web/types.ts";
import { hostOf } from "../../web/url.ts";
import { bounded } from "../rules/offers.ts";
import { isTransient } from "../rules/retries.ts";
import type { Run } from "../run.ts";
import { blobKeys, rowKey, sha256, shortHash } from "../stored/keys.ts";
import type { FetchEntry, PageRecord, Recorded } from "../stored/model.ts";
import type { Fetched } from "../stored/pack.ts";
import { httpHead, warcId, warcRecord } from "../stored/warc.ts";

export const MAX_REDIRECTS = 20;
/** A larger body is an object of its own: packs stay small, and the API can presign it. */
export const MAX_PACKED_BODY_BYTES = 3 * 2 ** 20;
/** For header values that are copied onto a row. */
const MAX_VALUE_LENGTH = 256;
const REDIRECTS = new Set([300, 301, 302, 303, 307, 308]);
/** The stored body is decoded, and a session cookie is a secret. */
const UNSTORED_HEADERS = new Set(["content-encoding", "content-length", "transfer-encoding", "set-cookie"]);

export type Refusal = Pick<PageRecord, "outcome" | "reason" | "detail" | "status"> & { retryable?: boolean };

/** A result, with the requests that follow from it. */
export type Visited = Fetched & Pick<Reading, "calls" | "following">;

export function refusalOf({ reason, detail, status, transient }: Failure): Refusal {
  return { outcome: reason === "private-address" ? "skipped" : "failed", reason, detail, status, retryable: transient };
}

/** The result of an entry that got no whole answer. */
export function refused(entry: FetchEntry, { retryable, ...fields }: Refusal, fetchedAt?: string): Visited {
  const { tries, outage, cookies, ...kept } = entry;
  const { url, request } = entry;
  const page = { url, method: request?.method, requestBody: request?.body, ...fields, fetchedAt };
  return { result: { key: rowKey(url, request), entry: kept, page, ...(retryable && { retryable }) } };
}

/** As in a browser, a POST becomes a GET unless the redirect is a 307 or 308. */
function redirected(request: RequestDetails, status: number): RequestDetails {
  if (status !== 303 && (status > 303 || request.method !== "POST")) return request;
  const { method, body, contentType, ...rest } = request;
  return rest;
}

function readRedirect(run: Run, visited: Visited, entry: FetchEntry, answer: Answer, location: string): void {
  const { page } = visited.result;
  const resolved = resolveLocation(location, entry.url);
  if (!resolved) {
    page.detail = "its Location is no http or https URL";
    return;
  }
  // Dropping parameters must not turn a redirect that adds them into a loop.
  const plain = entry.request || entry.role === "seed" ? resolved : run.dropParams(resolved);
  const url = bounded(plain === entry.url || entry.chain?.includes(shortHash(plain)) ? resolved : plain);
  page.location = url;
  if ((entry.chain?.length ?? 0) >= MAX_REDIRECTS) {
    Object.assign(page, { outcome: "failed", reason: "too-many-redirects", detail: `over ${MAX_REDIRECTS} in a row` });
    return;
  }
  page.outcome = "redirect";
  visited.found = {
    redirect: {
      url,
      ...(entry.request && { request: redirected(entry.request, answer.status) }),
      ...((entry.away || hostOf(url) !== hostOf(entry.url)) && { away: true }),
      ...((entry.sawCookie || headerOf(answer.headers, "set-cookie") !== undefined) && { sawCookie: true }),
    },
  };
}

async function readBody(run: Run, visited: Visited, entry: FetchEntry, { headers, body }: Answer): Promise<void> {
  const { result } = visited;
  const { page } = result;
  const validator = (name: string): string | undefined => {
    const value = headerOf(headers, name);
    return value && value.length <= MAX_VALUE_LENGTH ? value : undefined;
  };
  Object.assign(result, { etag: validator("etag"), lastModified: validator("last-modified") });
  Object.assign(page, { bytes: body.length, sha256: sha256(body), saveAs: entry.request?.saveAs });

  const document = { url: entry.url, contentType: contentTypeOf(headers), body };
  const target = refreshTarget(headerOf(headers, "refresh") ?? "");
  const refresh = target && resolveLocation(target, entry.url);
  const options = { request: entry.request, sitemap: entry.role === "sitemap", refresh, extractor: run.extractor };
  const reading = await readDocument(run.spec, document, options).catch(
    (error: unknown): Reading => ({ problem: { reason: "unreadable", detail: messageOf(error).slice(0, 200) } }),
  );
  const { charset, title, warning, problem, items, tallies, calls, following } = reading;
  Object.assign(page, { charset, title, warning }, problem && { outcome: "failed", ...problem });
  const links = (urls?: string[]): string[] | undefined => {
    if (!urls?.length) return undefined;
    return run.spec.ignoreParams ? [...new Set(urls.map((url) => bounded(run.dropParams(url))))] : urls.map(bounded);
  };
  const { images, listed, sitemaps } = reading;
  const found = {
    links: links(reading.links),
    images: links(images),
    listed: links(listed),
    sitemaps: links(sitemaps),
  };
  Object.assign(visited, { found, items, tallies, calls, following });
}

function isFile({ role, request }: FetchEntry, page: Recorded["page"]): boolean {
  const { bytes, contentType = "", charset } = page;
  if (bytes === undefined) return false;
  const isImage = /^image\//i.test(contentType) || (role === "image" && charset === undefined);
  return isImage || request?.saveAs !== undefined || bytes > MAX_PACKED_BODY_BYTES;
}

async function store(run: Run, visited: Visited, entry: FetchEntry, answer: Answer): Promise<void> {
  const { page } = visited.result;
  const { blobs, random } = run.ports;
  if (isFile(entry, page)) {
    visited.file = blobKeys.file(run.id, page.sha256 as string);
    const type = /^[ -~]+$/.test(page.contentType ?? "") ? (page.contentType as string) : "application/octet-stream";
    await blobs.put(visited.file, answer.body, type);
  }
  // What is left to cut here is an error page.
  const body = visited.file ? answer.body : answer.body.subarray(0, MAX_PACKED_BODY_BYTES);
  const headers: Headers = answer.headers.filter(([name]) => !UNSTORED_HEADERS.has(name));
  headers.push(["content-length", String(body.length)]);
  const fields = {
    "WARC-Type": "response",
    "WARC-Record-ID": warcId(random),
    "WARC-Date": page.fetchedAt as string,
    "WARC-Target-URI": entry.url,
    ...(visited.file && { "WARC-Truncated": "unspecified", "Orbweaver-File": visited.file }),
    "Content-Type": "application/http; msgtype=response",
  };
  visited.response = warcRecord(fields, httpHead(answer.status, headers), ...(visited.file ? [] : [body]));
}

/** The result of an answer. A body that is an object of its own is written here. */
export async function answered(run: Run, entry: FetchEntry, answer: Answer, at: number, ms: number): Promise<Visited> {
  const { status, headers } = answer;
  const outcome = status >= 200 && status < 300 ? "ok" : "http-error";
  const visited = refused(entry, { outcome, status, retryable: isTransient(answer) }, new Date(at).toISOString());
  const contentType = contentTypeOf(headers)?.slice(0, MAX_VALUE_LENGTH);
  Object.assign(visited.result.page, { contentType: contentType || undefined, responseMs: Math.round(ms) });

  const location = REDIRECTS.has(status) ? headerOf(headers, "location") : undefined;
  if (location !== undefined) readRedirect(run, visited, entry, answer, location);
  if (entry.role === "check") return visited;
  if (outcome === "ok") await readBody(run, visited, entry, answer);
  await store(run, visited, entry, answer);
  return visited;
}
