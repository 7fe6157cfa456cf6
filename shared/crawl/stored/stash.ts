// Reads and removes objects, and stashes values too large for an item:
// they are kept as JSON if short, gzipped if that fits, and otherwise in an object.
import { gunzipSync, gzipSync } from "node:zlib";
import { StoreError } from "../../errors.ts";
import { blobKeys, sha256 } from "./keys.ts";
import type { Blobs } from "./ports.ts";

/** Below this, gzip and base64 save less than they cost. */
const PLAIN_CHARS = 400;
const REMOVE_PAGE = 1000;

export async function stash(
  blobs: Pick<Blobs, "put">,
  run: string,
  value: unknown,
  inlineBytes: number,
): Promise<string> {
  const json = JSON.stringify(value);
  if (json.length <= Math.min(PLAIN_CHARS, inlineBytes)) return `json:${json}`;
  const packed = gzipSync(json, { level: 1 });
  if ((packed.length * 4) / 3 <= inlineBytes) return `gzip:${packed.toString("base64")}`;
  const key = blobKeys.stash(run, sha256(packed).slice(0, 32));
  await blobs.put(key, packed, "application/gzip");
  return `blob:${key}`;
}

export async function unstash<T>(blobs: Pick<Blobs, "get">, stashed: string): Promise<T> {
  const content = stashed.slice(5);
  if (stashed.startsWith("json:")) return JSON.parse(content);
  const packed = stashed.startsWith("gzip:") ? Buffer.from(content, "base64") : await mustGet(blobs, content);
  return JSON.parse(gunzipSync(packed).toString());
}

/** An object is cut or missing. Unlike a store that is out of reach, it will not mend by waiting. */
export class DamageError extends StoreError {
  readonly key: string;

  constructor(key: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.key = key;
  }
}

/** Undefined where the reading meets a damaged object. */
export async function unlessDamaged<T>(
  reading: Promise<T>,
  onDamage?: (error: DamageError) => void,
): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof DamageError)) throw error;
    onDamage?.(error);
    return undefined;
  }
}

export async function mustGet(
  blobs: Pick<Blobs, "get">,
  key: string,
  range?: { offset: number; length: number },
): Promise<Buffer> {
  const data = await blobs.get(key, range);
  if (!data)
    throw new DamageError(key, `the stored object ${key} is missing; was the crawl deleted, or has it expired?`);
  return data;
}

export async function removeAll(blobs: Blobs, keys: AsyncIterable<string> | string[]): Promise<void> {
  const page: string[] = [];
  for await (const key of keys) {
    if (page.push(key) === REMOVE_PAGE) await blobs.remove(page.splice(0));
  }
  if (page.length) await blobs.remove(page);
}
