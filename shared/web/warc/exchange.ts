// One response in an archive: its record, that of its request, and its line in a CDXJ index.
import { createHash, randomUUID } from "node:crypto";
import { postToGetUrl } from "warcio/utils";
import { type Answer, asBuffer, contentTypeOf } from "../types.ts";
import { deflatedBodies, gzipRecord, httpHead, recordParts, warcResponse } from "./record.ts";
import { surtOf } from "./surt.ts";

export interface Archive {
  filename: string;
  infoId: string;
}

export interface Exchange {
  archive: Archive;
  url: string;
  fetchedAt: string;
  method?: string;
  requestBody?: string;
  /** As such, or as a record of a pack with the body that lies apart from it. */
  answer: Answer | { record: Buffer; file?: Buffer };
  /** About the size of its body. */
  bytes: number;
  /** A body of this size has been cut. */
  cutAt?: number;
}

export interface Records {
  records: Uint8Array[];
  /** What stands before and after the offset, which only the writer of the file knows. */
  indexLine: [string, string];
}

const NO_BODY: Buffer = Buffer.alloc(0);
// Starting zlib would cost more than all the rest of a request's record.
deflatedBodies.set(NO_BODY, NO_BODY);

export const recordId = (): string => `<urn:uuid:${randomUUID()}>`;
const digest = (...parts: Buffer[]): string =>
  `sha256:${parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex")}`;

function withoutUser(url: string): URL {
  const parsed = new URL(url);
  [parsed.username, parsed.password] = ["", ""];
  return parsed;
}

/** A request's body is a form or JSON, and no form starts as JSON does. */
const typeOf = (body: string): string =>
  /^[[{"]/.test(body) || !body.includes("=") ? "application/json" : "application/x-www-form-urlencoded";

/** Built from the record alone, so it has no cookie and none of the spec's headers. */
function requestBlock(url: URL, method = "GET", body?: string): Buffer {
  const headers = [`Host: ${url.host}`];
  if (body) headers.push(`Content-Type: ${typeOf(body)}`, `Content-Length: ${Buffer.byteLength(body)}`);
  const target = url.href.slice(url.origin.length);
  return Buffer.from(`${method} ${target} HTTP/1.1\r\n${headers.join("\r\n")}\r\n\r\n${body ?? ""}`);
}

const jsonEscaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

const inAscii = (fields: object): string => JSON.stringify(fields).replace(/[^ -~]/g, jsonEscaped);

/** In ASCII, where JavaScript's order is the byte order that readers search by. */
function indexLineOf(exchange: Exchange, url: string, response: object): Records["indexLine"] {
  const { method, requestBody = "", fetchedAt, archive } = exchange;
  // Replay tools look a POST up under a URL that has its body in the query.
  const asked = { url, method: method ?? "GET", postData: requestBody, requestBody: undefined };
  if (method) postToGetUrl(Object.assign(asked, { headers: new Headers({ "content-type": typeOf(requestBody) }) }));
  const last = { filename: archive.filename, method, requestBody: asked.requestBody };
  return [
    `${surtOf(asked.url)} ${fetchedAt.replace(/\D/g, "").slice(0, 14)} ${inAscii(response).slice(0, -1)},"offset":"`,
    `",${inAscii(last).slice(1)}`,
  ];
}

/** A body that comes from a pack is not compressed again. */
export function recordIn({ filename }: Archive, fields: Record<string, string>, head: Buffer, body = NO_BODY): Buffer {
  fields["WARC-Block-Digest"] = digest(head, body);
  const parts = recordParts(fields, head, body);
  return /\.gz$/i.test(filename) ? gzipRecord(parts) : Buffer.concat(parts);
}

function unpacked(answer: Exchange["answer"]): Answer | undefined {
  if (!("record" in answer)) return { ...answer, body: asBuffer(answer.body) };
  try {
    const packed = warcResponse(asBuffer(answer.record));
    return answer.file ? { ...packed, body: asBuffer(answer.file) } : packed;
  } catch {
    return undefined;
  }
}

/** Undefined if the pack's record is damaged. */
export function recordsOf(exchange: Exchange): Records | undefined {
  const { archive, fetchedAt, method, requestBody, cutAt = Infinity } = exchange;
  const answer = unpacked(exchange.answer);
  if (!answer) return undefined;
  const { status, headers, body } = answer;
  const url = withoutUser(exchange.url);
  const fieldsOf = (type: string, id: string): Record<string, string> => ({
    "WARC-Type": type,
    "WARC-Record-ID": id,
    "WARC-Target-URI": url.href,
    "WARC-Date": fetchedAt,
    "WARC-Warcinfo-ID": archive.infoId,
  });
  const [id, payloadDigest] = [recordId(), digest(body)];

  const answered = fieldsOf("response", id);
  answered["Content-Type"] = "application/http; msgtype=response";
  answered["WARC-Payload-Digest"] = payloadDigest;
  if (body.length >= cutAt) answered["WARC-Truncated"] = "length";
  const response = recordIn(archive, answered, httpHead(status, headers), body);

  const asked = fieldsOf("request", recordId());
  asked["WARC-Concurrent-To"] = id;
  asked["Content-Type"] = "application/http; msgtype=request";
  const request = recordIn(archive, asked, requestBlock(url, method, requestBody));

  const mime = contentTypeOf(headers)?.split(";")[0]?.trim();
  const listed = { url: url.href, mime, status: `${status}`, digest: payloadDigest, length: `${response.length}` };
  return { records: [response, request], indexLine: indexLineOf(exchange, url.href, listed) };
}
