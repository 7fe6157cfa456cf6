// A crawl as one WARC 1.1 file, with a CDXJ index beside it.
import { createHash, randomUUID } from "node:crypto";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { postToGetUrl } from "warcio/utils";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { MAX_PACKED_BODY_BYTES } from "../../crawl/stored/pack.ts";
import { deflatedBodies, httpHead, warcRecord } from "../../crawl/stored/warc.ts";
import type { StoredResponse } from "../common/bodies.ts";
import { groupsOf } from "../common/streams.ts";
import { scratchBeside, writeFile } from "../disk/output.ts";
import type { Guard } from "../tables/guard.ts";
import { archived } from "./archived.ts";
import { lineSorter } from "./sorted-lines.ts";
import { surtOf } from "./surt.ts";

export const indexOf = (file: string): string => file.replace(/\.warc(\.gz)?$/i, ".cdxj");

const NO_BODY: Buffer = Buffer.alloc(0);
// Starting zlib would cost more than all the rest of a request's record.
deflatedBodies.set(NO_BODY, NO_BODY);

const recordId = (): string => `<urn:uuid:${randomUUID()}>`;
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

/** In ASCII, where JavaScript's order is the byte order that readers search by. */
function indexLine({ page, status, document }: StoredResponse, date: string, place: object): string {
  const { method, requestBody = "" } = page.record;
  const url = withoutUser(document.url).href;
  // Replay tools look a POST up under a URL that has its body in the query.
  const asked = { url, method: method ?? "GET", postData: requestBody, headers: new Headers(), requestBody: undefined };
  if (method) {
    asked.headers.set("content-type", typeOf(requestBody));
    postToGetUrl(asked);
  }
  const mime = document.contentType?.split(";")[0]?.trim();
  const fields = { url, mime, status: String(status), ...place, method, requestBody: asked.requestBody };
  return `${surtOf(asked.url)} ${date.replace(/\D/g, "").slice(0, 14)} ${JSON.stringify(fields).replace(/[^ -~]/g, jsonEscaped)}`;
}

/** Returns the number of responses. */
export async function writeWarc(
  results: Results,
  file: string,
  wanted: (page: StoredPage) => boolean,
  guard: Guard,
): Promise<number> {
  const filename = path.basename(file);
  const index = lineSorter(scratchBeside(file));
  const infoId = recordId();
  let [count, offset] = [0, 0];

  /** A body that comes from a pack is not compressed again. */
  function record(type: string, fields: Record<string, string>, head: Buffer, body = NO_BODY): Buffer {
    const packed = warcRecord({ "WARC-Type": type, ...fields, "WARC-Block-Digest": digest(head, body) }, head, body);
    const bytes = /\.gz$/i.test(file) ? packed : gunzipSync(packed);
    offset += bytes.length;
    return bytes;
  }

  async function* records(): AsyncGenerator<Buffer> {
    const now = new Date().toISOString();
    const info = [
      "software: Orbweaver",
      "format: WARC File Format 1.1",
      `isPartOf: ${results.crawl.id}`,
      `robots: ${results.spec.robots ? "obey" : "ignore"}`,
      "description: Bodies are decompressed. Cookies and request headers are left out.",
    ];
    yield record(
      "warcinfo",
      {
        "WARC-Record-ID": infoId,
        "WARC-Date": now,
        "WARC-Filename": filename.replace(/\p{Cc}/gu, "_"),
        "Content-Type": "application/warc-fields",
      },
      Buffer.from(`${info.join("\r\n")}\r\n`),
    );

    for await (const response of archived(results, wanted)) {
      const { page, status, headers, document } = response;
      const { fetchedAt = now, method, requestBody, sha256 } = page.record;
      const url = withoutUser(document.url);
      const shared = { "WARC-Target-URI": url.href, "WARC-Date": fetchedAt, "WARC-Warcinfo-ID": infoId };
      const [id, payloadDigest, start] = [recordId(), digest(document.body), offset];
      yield record(
        "response",
        {
          "WARC-Record-ID": id,
          ...shared,
          "Content-Type": "application/http; msgtype=response",
          "WARC-Payload-Digest": payloadDigest,
          ...(!sha256 && document.body.length >= MAX_PACKED_BODY_BYTES && { "WARC-Truncated": "length" }),
        },
        httpHead(status, headers),
        document.body,
      );
      const place = { digest: payloadDigest, length: String(offset - start), offset: String(start), filename };
      await index.add(indexLine(response, fetchedAt, place));
      yield record(
        "request",
        {
          "WARC-Record-ID": recordId(),
          ...shared,
          "WARC-Concurrent-To": id,
          "Content-Type": "application/http; msgtype=request",
        },
        requestBlock(url, method, requestBody),
      );
      count++;
    }
    await guard.check();
  }

  async function* indexText(): AsyncGenerator<string> {
    for await (const lines of groupsOf(index.sorted(), 200)) yield `${lines.join("\n")}\n`;
  }

  try {
    await writeFile(file, records());
    await writeFile(indexOf(file), indexText());
  } finally {
    await index.close();
  }
  return count;
}
