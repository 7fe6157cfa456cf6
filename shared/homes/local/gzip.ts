// Moves the compressing of a long crawl to another core.
import { availableParallelism } from "node:os";
import { promisify } from "node:util";
import { deflateRaw } from "node:zlib";
import type { Ports } from "../../crawl/stored/ports.ts";
import { bodyIn, DEFLATE, deflatedBodies, gzipRecord } from "../../web/warc/record.ts";

/** Handing a record over costs about as much as compressing one of this size. */
const WORTH_BYTES = 24 * 1024;
/** Until a crawl has read this much, V8's compiler has a use for the other core. */
const LONG_BYTES = 64 * 2 ** 20;

export function spreadGzip(): Ports["gzip"] {
  if (availableParallelism() < 2) return undefined;
  let bytes = 0;
  return (parts) => {
    const body = bodyIn(parts);
    const length = deflatedBodies.has(body) ? 0 : body.length;
    bytes += length;
    if (bytes <= LONG_BYTES || length <= WORTH_BYTES) return gzipRecord(parts);
    // Each chunk is one more trip to the other thread.
    return promisify(deflateRaw)(body, { ...DEFLATE, chunkSize: length >> 2 }).then((done) => gzipRecord(parts, done));
  };
}
