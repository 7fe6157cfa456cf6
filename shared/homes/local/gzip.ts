// Moves the compressing of a long crawl to another core.
import { availableParallelism } from "node:os";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Ports } from "../../crawl/stored/ports.ts";
import { gzipOptions, gzipRecord } from "../../crawl/stored/warc.ts";

/** Handing a record over costs about as much as compressing one of this size. */
const WORTH_BYTES = 24 * 1024;
/** Until a crawl has read this much, V8's compiler has a use for the other core. */
const LONG_BYTES = 64 * 2 ** 20;

export function spreadGzip(): Ports["gzip"] {
  if (availableParallelism() < 2) return undefined;
  let bytes = 0;
  return (record) => {
    bytes += record.length;
    const isWorthIt = bytes > LONG_BYTES && record.length > WORTH_BYTES;
    return isWorthIt ? promisify(gzip)(record, gzipOptions(record)) : gzipRecord(record);
  };
}
