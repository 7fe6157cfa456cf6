// What a pack holds of a rendered page, after its served response: its DOM, then the answers to its own requests.
import { gunzipSync } from "node:zlib";
import { gzipRecord, parseHttp, responseParts, warcFields } from "../../web/warc/record.ts";
import type { BodyRef, Rendering } from "./model.ts";
import { readRecord, readResponse, type StoredResponse } from "./pack.ts";
import type { Blobs } from "./ports.ts";

/** One of a page's own requests, with its answer. */
export interface OwnResponse extends StoredResponse {
  url: string;
  fetchedAt: string;
  /** Unset for GET. */
  method?: string;
  requestBody?: string;
  /** The key of the body, where it is an object of its own. `body` is then empty. */
  file?: string;
}

/** Not a `response`, so that no replay tool takes it for what the site served. */
export function domRecord(url: string, type: string, dom: Buffer, at: number, random: () => number): Buffer {
  const answer: StoredResponse = { status: 200, headers: [["content-type", type]], body: dom };
  return gzipRecord(responseParts(warcFields("conversion", url, at, random), answer));
}

export function ownRecord(own: OwnResponse, random: () => number): Buffer {
  const { url, fetchedAt, method, requestBody, file } = own;
  const fields = warcFields("response", url, fetchedAt, random);
  if (method) fields["Orbweaver-Request"] = JSON.stringify({ method, requestBody });
  return gzipRecord(responseParts(fields, own, file));
}

/** Whether `one` lacks data or a script that `other` did not lack. A request that fails in both tells nothing. */
export const missedMore = (one?: Pick<Rendering, "missed">, other?: Pick<Rendering, "missed">): boolean =>
  one?.missed?.some((key) => !other?.missed?.includes(key)) ?? false;

export async function readDom(blobs: Pick<Blobs, "get">, body: BodyRef): Promise<StoredResponse | undefined> {
  const { pack, offset, length, rendering } = body;
  return rendering && readResponse(blobs, { pack, offset: offset + length, length: rendering.dom });
}

function parseOwn(records: Buffer): OwnResponse[] {
  const found: OwnResponse[] = [];
  for (let at = 0; at < records.length; ) {
    const start = records.indexOf("\r\n\r\n", at) + 4;
    const lines = records.toString("utf8", at, start).split("\r\n");
    const field = (name: string): string | undefined =>
      lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
    const end = start + Number(field("Content-Length"));
    found.push({
      ...parseHttp(records.subarray(start, end)),
      ...JSON.parse(field("Orbweaver-Request") ?? "{}"),
      url: field("WARC-Target-URI"),
      fetchedAt: field("WARC-Date"),
      file: field("Orbweaver-File"),
    });
    at = end + 4;
  }
  return found;
}

export async function readOwnResponses(blobs: Pick<Blobs, "get">, body: BodyRef): Promise<OwnResponse[]> {
  const { pack, rendering } = body;
  if (!rendering?.requests) return [];
  const offset = body.offset + body.length + rendering.dom;
  return readRecord(blobs, pack, { offset, length: rendering.requests }, (records) => parseOwn(gunzipSync(records)));
}
