import assert from "node:assert/strict";
import { test } from "node:test";
import { blobKeys } from "../../../shared/crawl/stored/keys.ts";
import type { Blobs } from "../../../shared/crawl/stored/ports.ts";
import { type Open, times, unique } from "./fixtures.ts";

const TYPE = "application/octet-stream";

async function listed(blobs: Blobs, prefix: string): Promise<string[]> {
  const keys: string[] = [];
  for await (const key of blobs.list(prefix)) keys.push(key);
  return keys.sort();
}

export function blobTests(open: Open): void {
  test("an object comes back byte for byte, whole or by range", async (t) => {
    const { blobs } = await open(t);
    const key = blobKeys.pack(unique(), "b", "a");
    const data = Buffer.from(times(300_000, (i) => (i * 31 + (i >> 8)) % 256));
    assert.equal(await blobs.get(key), undefined);
    assert.equal(await blobs.get(key, { offset: 0, length: 5 }), undefined);
    await blobs.put(key, data, TYPE);
    assert.ok((await blobs.get(key))?.equals(data));
    for (const [offset, length] of [
      [0, 1],
      [1000, 70_000],
      [299_999, 1],
    ] as const) {
      assert.ok((await blobs.get(key, { offset, length }))?.equals(data.subarray(offset, offset + length)));
    }
  });

  test("an empty object and an empty range are empty, not absent", async (t) => {
    const { blobs } = await open(t);
    const key = blobKeys.file(unique(), "hash");
    await blobs.put(key, Buffer.alloc(0), "image/png");
    assert.equal((await blobs.get(key))?.length, 0);
    await blobs.put(key, Buffer.from("replaced"), "image/png");
    assert.equal((await blobs.get(key))?.toString(), "replaced");
    assert.equal((await blobs.get(key, { offset: 3, length: 0 }))?.length, 0);
  });

  test("while puts race, a reader sees one whole object or none", async (t) => {
    const { blobs } = await open(t);
    const run = unique();
    const key = blobKeys.items(run, "b");
    const versions = times(4, (i) => Buffer.alloc(200_000 + i, i));
    const seen = await Promise.all(versions.flatMap((data) => [blobs.put(key, data, TYPE), blobs.get(key)]));
    const last = await blobs.get(key);
    assert.ok(last);
    for (const data of [...seen, last]) assert.ok(!data || versions.some((version) => version.equals(data)));
    assert.deepEqual(await listed(blobs, blobKeys.crawl(run)), [key]);
  });

  test("a listing has every key under its prefix, at any depth, and no other", async (t) => {
    const { blobs } = await open(t);
    const run = unique();
    const packs = [blobKeys.pack(run, "a", "1"), blobKeys.pack(run, "b", "1")];
    const mine = [...packs, blobKeys.spec(run), blobKeys.stash(run, "hash")];
    assert.deepEqual(await listed(blobs, blobKeys.crawl(run)), []);
    for (const key of [...mine, blobKeys.spec(`${run}0`), blobKeys.fetchSecrets(run)]) {
      await blobs.put(key, Buffer.from(key), TYPE);
    }
    assert.deepEqual(await listed(blobs, blobKeys.crawl(run)), mine.toSorted());
    assert.deepEqual(await listed(blobs, blobKeys.packs(run)), packs);
  });

  test("over a thousand objects are listed and removed, and an absent one is no fault", async (t) => {
    const { blobs } = await open(t);
    const run = unique();
    const keys = times(1010, (i) => blobKeys.file(run, `${i}`)).sort();
    for (let i = 0; i < keys.length; i += 20) {
      await Promise.all(keys.slice(i, i + 20).map((key) => blobs.put(key, Buffer.from("x"), TYPE)));
    }
    assert.deepEqual(await listed(blobs, blobKeys.crawl(run)), keys);
    await blobs.remove([]);
    await blobs.remove([blobKeys.spec(run), ...keys.slice(1)]);
    assert.deepEqual(await listed(blobs, blobKeys.crawl(run)), keys.slice(0, 1));
    assert.equal(await blobs.get(keys[1] as string), undefined);
  });
}
