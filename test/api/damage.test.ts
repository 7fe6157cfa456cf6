import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { createApi } from "../../shared/api/operations/routes.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { StoreError, startCrawl } from "../../shared/index.ts";
import { html } from "../support/site.ts";
import { scratch } from "./support.ts";

const SITE = "https://site.test";
// Each page of a chain lies in a pack of its own.
const fetcher = {
  [`${SITE}/`]: html("First", "/a"),
  [`${SITE}/a`]: html("Lost", "/b"),
  [`${SITE}/b`]: html("Last", "/gone"),
};
const data = scratch();
const spec = { id: "hurt", seeds: [`${SITE}/`], extract: [{ fields: { title: "title" } }] };
const crawl = await startCrawl(spec, { data, fetcher });
await crawl.wait();
const pack = readdirSync(data, { recursive: true }).find(
  (name) => name.endsWith(".warc.gz") && gunzipSync(readFileSync(path.join(data, name))).includes("<title>Lost"),
);
rmSync(path.join(data, pack));
const namesPack = (text) => text.includes(path.basename(pack));
const pathOf = (row) => (row.from?.[0].length > 1 ? row.from[0] : (row.from ?? row.url ?? row._url)).slice(SITE.length);

test("the library's streams give the rest, and then fail with the pack's name", async () => {
  for (const [stream, expected] of [
    [crawl, ["/", "/b", "/gone"]],
    [crawl.items(), ["/", "/b"]],
    [crawl.links(), ["/", "/b"]],
    [crawl.markdown(), ["/", "/b"]],
  ]) {
    const seen = [];
    await assert.rejects(
      async () => {
        for await (const row of stream) seen.push(pathOf(row));
      },
      (error) => error instanceof StoreError && namesPack(error.message),
    );
    assert.deepEqual(seen, expected);
  }
  assert.equal((await crawl.wait()).state, "finished");
});

test("a list of the API is an error that names the pack, and holds the rest", async () => {
  const home = await openLocalHome(data);
  after(() => home.close());
  const api = createApi(home);
  const lists = { pages: ["/", "/b", "/gone"], items: ["/", "/b"], links: ["/", "/b"], markdown: ["/", "/b"] };
  for (const [route, expected] of Object.entries({ ...lists, broken: ["/b"], "diff?since=hurt": [] })) {
    const reply = await api.request(`/crawls/hurt/${route}`);
    const { detail, damaged, data, next } = await reply.json();
    assert.deepEqual([reply.status, namesPack(detail), namesPack(damaged[0]), next], [503, true, true, null], route);
    assert.deepEqual(data.map(pathOf), expected, route);
  }
  assert.deepEqual((await (await api.request("/crawls/hurt/histograms")).json()).hops, { 0: 1, 2: 1, 3: 1 });
  assert.equal((await api.request(`/crawls/hurt/markdown?url=${SITE}/b`)).status, 200);
});
