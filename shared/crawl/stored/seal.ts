// Encrypts what a worker must keep where a crawl's readers can look: a site's cookies in the table, a plan or a pack.
// The key lies under `secrets/`. It is made when a run first needs it, and a worker reads it once.

import { createCipheriv, createDecipheriv } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { cachedLoader } from "../../memoize.ts";
import { blobKeys } from "./keys.ts";
import type { Blobs, Ports } from "./ports.ts";

type KeyStore = Pick<Blobs, "get" | "put" | "versions">;
/** The run whose key it is. */
export interface Owner {
  id: string;
  ports: Pick<Ports, "random"> & { blobs: KeyStore };
}

const CIPHER = "aes-256-gcm";
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const KEYS_KEPT = 20;

const keysByStore = new WeakMap<KeyStore, (id: string) => Promise<Buffer>>();

/** Both homes draw `random` from the system's secure source. */
const randomBytes = ({ ports }: Owner, length: number): Buffer =>
  Buffer.from(Array.from({ length }, () => Math.floor(ports.random() * 256)));

async function loadKey(owner: Owner): Promise<Buffer> {
  const { blobs } = owner.ports;
  const name = blobKeys.sealKey(owner.id);
  const stored = await blobs.get(name);
  if (stored?.length === KEY_BYTES) return stored;
  const key = randomBytes(owner, KEY_BYTES);
  // Of workers that make one at the same time, the first wins.
  if (!stored && blobs.versions) return (await blobs.versions.put(name, key, undefined)) ? key : loadKey(owner);
  await blobs.put(name, key, "application/octet-stream");
  return key;
}

function keyOf(owner: Owner): Promise<Buffer> {
  const { blobs } = owner.ports;
  const keys = keysByStore.get(blobs) ?? cachedLoader(KEYS_KEPT, (id: string) => loadKey({ id, ports: owner.ports }));
  keysByStore.set(blobs, keys);
  return keys(owner.id);
}

export async function seal(owner: Owner, value: unknown): Promise<string> {
  const nonce = randomBytes(owner, NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, await keyOf(owner), nonce);
  const data = [cipher.update(deflateRawSync(JSON.stringify(value))), cipher.final()];
  return Buffer.concat([nonce, ...data, cipher.getAuthTag()]).toString("base64");
}

/** Undefined if the key is another, as in a copy of a crawl that was made without its secrets. */
export async function unseal<T>(owner: Owner, sealed: string): Promise<T | undefined> {
  const bytes = Buffer.from(sealed, "base64");
  const decipher = createDecipheriv(CIPHER, await keyOf(owner), bytes.subarray(0, NONCE_BYTES));
  try {
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    const data = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    return JSON.parse(inflateRawSync(data).toString());
  } catch {
    return undefined;
  }
}
