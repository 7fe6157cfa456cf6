// Crawls that a release from before format 3 began.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Guard } from "../../shared/crawl/actions/guard.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { putJson, readDefinition } from "../../shared/crawl/stored/definition.ts";
import { blobKeys } from "../../shared/crawl/stored/keys.ts";
import { adaptFetcher } from "../../shared/library/fetcher.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { createFetcher } from "../../shared/web/http/fetcher.ts";
import { runSteps } from "../stored/crawls.ts";
import { readBack, scratchHome } from "../support/local.ts";
import { serveSite } from "../support/site.ts";

const ROOT = '<a href="/a">A</a> <a href="/x/7">Delete</a> <a href="/y/7" data-method="post">Go</a>';

/** Has fetched its seed, and noted nothing of the links, as those releases did. */
async function begin(t, origin, fetcher, v = 2) {
  const home = await scratchHome(t);
  const started = await startCrawl(home, await parseSpec({ seeds: [`${origin}/`], headers: { Cookie: "sid=1" } }));
  const crawl = { ...started, v };
  await putJson(home.blobs, blobKeys.spec(crawl.run), { ...(await readDefinition(home.blobs, crawl.run)), crawl });
  const note = t.mock.method(Guard.prototype, "note", () => ({}));
  await runSteps(home, crawl, fetcher, { steps: 2 });
  note.mock.restore();
  assert.deepEqual(Object.keys((await readBack(home, crawl, origin)).pages), ["/"]);
  return { home, crawl };
}

test("its waiting links are judged by the stored page that has them", async (t) => {
  const site = await serveSite(t, { "/": ROOT, "*": "page" });
  const network = createFetcher();
  t.after(() => network.close());
  const { home, crawl } = await begin(t, site.origin, network.fetch);
  await home.drive(crawl, {});
  // A page is asked for as a guest too.
  assert.deepEqual(["/a", "/x/7", "/y/7"].map(site.hits), [2, 0, 0]);
});

test("in format 3 too, where only a link's text tells a vote's page from a vote", async (t) => {
  const root = '<a href="/vote/7"><img src="/up.png"></a> <a href="/vote/8">Vote 8</a>';
  const site = await serveSite(t, { "/": root, "*": "page" });
  const network = createFetcher();
  t.after(() => network.close());
  const { home, crawl } = await begin(t, site.origin, network.fetch, 3);
  await home.drive(crawl, {});
  assert.deepEqual(["/vote/7", "/vote/8"].map(site.hits), [0, 2]);
});

test("one whose answers came from a program's fetcher goes on only with a fetcher", async (t) => {
  const site = await serveSite(t, {});
  const fetcher = adaptFetcher(() => ROOT);
  const { home, crawl } = await begin(t, site.origin, fetcher);
  await assert.rejects(home.drive(crawl, {}), /openCrawl with the option "fetcher"/);
  await home.drive(crawl, { fetcher });
  assert.deepEqual([(await readBack(home, crawl)).status.state, site.log], ["finished", []]);
});
