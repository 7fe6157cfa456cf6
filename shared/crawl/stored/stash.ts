// Values too large for an item: kept as JSON if short, gzipped if that fits, and otherwise in an object.
import { gunzipSync, gzipSync } from "node:zlib";
import { StoreError } from "../../errors.ts";
import { blobKeys, sha256 } from "./keys.ts";
import type { Blobs } from "./ports.ts";

/** Below this, gzip and base64 save less than they cost. */
const PLAIN_CHARS = 400;

export async function stash(blobs: Blobs, run: string, value: unknown, inlineBytes: number): Promise<string> {
  const json = JSON.stringify(value);
  if (json.length <= Math.min(PLAIN_CHARS, inlineBytes)) return `json:${json}`;
  const packed = gzipSync(json, { level: 1 });
  if ((packed.length * 4) / 3 <= inlineBytes) return `gzip:${packed.toString("base64")}`;
  const key = blobKeys.stash(run, sha256(packed).slice(0, 32));
  await blobs.put(key, packed, "application/gzip");
  return `blob:${key}`;
}

export async function unstash<T>(blobs: Blobs, stashed: string): Promise<T> {
  const content = stashed.slice(5);
  if (stashed.startsWith("json:")) return JSON.parse(content);
  const packed = stashed.startsWith("gzip:") ? Buffer.from(content, "base64") : await mustGet(blobs, content);
  return JSON.parse(gunzipSync(packed).toString());
}

export async function mustGet(blobs: Blobs, key: string, range?: { offset: number; length: number }): Promise<Buffer> {
  const data = await blobs.get(key, range);
  if (!data) throw new StoreError(`the stored object ${key} is missing; was the crawl deleted, or has it expired?`);
  return data;
}
