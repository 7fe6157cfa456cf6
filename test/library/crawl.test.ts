import assert from "node:assert/strict";
import { test } from "node:test";
import * as library from "../../shared/index.ts";
import { all, scratch, times } from "../api/support.ts";
import { html } from "../support/site.ts";

const { startCrawl, openCrawl, UsageError, NotFoundError } = library;
const SITE = "https://site.test";
const local = (fetcher, more) => ({ data: scratch(), fetcher, ...more });

/** A home page with two leaves, which answer only once `open` is set. */
function slowSite() {
  const site = { open: false, waiting: [], asked: [] };
  site.fetcher = ({ url, signal }) => {
    site.asked.push(url);
    if (url.endsWith("/robots.txt")) return undefined;
    if (url === `${SITE}/`) return html("Home", "/a", "/b");
    return site.open ? html("Leaf") : new Promise(() => site.waiting.push(signal));
  };
  return site;
}

test("the library exports only what it promises", () => {
  const promised = [
    "ConflictError",
    "LearnError",
    "NotFoundError",
    "StoreError",
    "UsageError",
    "learn",
    "listCrawls",
    "openCrawl",
    "startCrawl",
  ];
  assert.deepEqual(Object.keys(library).sort(), promised);
});

test("a map of pages is crawled, and its records, bodies and items can be read", async () => {
  const fetcher = new Map([
    [SITE, html("首页", "/old", "/gone")],
    [`${SITE}/old`, { status: 302, headers: { Location: "/新" } }],
    [`${SITE}/新`, new Response("<title>New</title>", { headers: { "content-type": "text/html" } })],
    [`${SITE}/ids`, '[{"id":12345678901234567891,"near":[9007199254740991,0.1234567890123456]}]'],
  ]);
  const ids = { url: `${SITE}/ids`, items: { each: "$[*]", fields: { id: "$.id", near: "$.near" } } };
  const crawl = await startCrawl({ seeds: [SITE, ids] }, local(fetcher));
  const pages = (await all(crawl)).map((page) => [decodeURI(page.url.slice(SITE.length)), page.status]);
  assert.deepEqual(Object.fromEntries(pages), { "/": 200, "/old": 302, "/gone": 404, "/新": 200, "/ids": 200 });
  assert.equal((await crawl.status()).state, "finished");
  assert.equal(String(await crawl.body(SITE)), fetcher.get(SITE));
  assert.deepEqual([await crawl.body(`${SITE}/gone`), await crawl.body(`${SITE}/never`)], [undefined, undefined]);
  assert.deepEqual(await all(crawl.items()), [
    { id: 12345678901234567891n, near: [9007199254740991, 0.1234567890123456], _url: `${SITE}/ids` },
  ]);
  assert.equal((await all(crawl)).length, 5);
});

test("an answer that its rule could not read still has its body", async () => {
  const seeds = [{ url: `${SITE}/list`, items: { fields: { id: "$.id" } } }];
  const crawl = await startCrawl({ seeds }, local({ [`${SITE}/list`]: "<h1>Sign in</h1>" }));
  assert.equal((await crawl.wait()).counts.failed, 1);
  assert.equal(String(await crawl.body(`${SITE}/list`)), "<h1>Sign in</h1>");
});

test("a page comes while the crawl still runs; leaving the loop stops it, and a later wait resumes it", async () => {
  const site = slowSite();
  const options = local(site.fetcher);
  const crawl = await startCrawl(SITE, options);
  for await (const page of crawl) {
    assert.equal(page.title, "Home");
    break;
  }
  assert.ok(site.waiting.every((signal) => signal.aborted));
  assert.equal((await crawl.status()).state, "running");

  site.open = true;
  const status = await (await openCrawl(crawl.id, options)).wait();
  assert.deepEqual([status.state, status.counts.ok], ["finished", 3]);
  assert.equal(site.asked.filter((url) => url === `${SITE}/`).length, 1);
});

test("a cancel from inside the loop ends it", async () => {
  const crawl = await startCrawl(SITE, local(slowSite().fetcher));
  for await (const _ of crawl) await crawl.cancel();
  const { state, counts } = await crawl.status();
  assert.deepEqual([state, counts.ok], ["cancelled", 1]);
});

test("a signal ends the loop with its reason", async () => {
  const controller = new AbortController();
  const crawl = await startCrawl(SITE, local(slowSite().fetcher, { signal: controller.signal }));
  await assert.rejects(async () => {
    for await (const _ of crawl) controller.abort(new Error("enough"));
  }, /enough/);
});

test("a fetcher's faults become records, and the spec's limits hold for it", async () => {
  const replies = {
    "/throws": () => Promise.reject(new Error("no route")),
    "/hangs": () => new Promise(() => {}),
    "/endless": () => new Response(new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(100)) })),
    "/number": () => 7,
    "/json": () => ({ title: "not a reply" }),
    "/status": () => ({ status: 42 }),
    "/header": () => ({ headers: { a: "b\r\nc: d" } }),
    "/private": () => "never asked",
    "/robots.txt": () => "User-agent: *\nDisallow: /private",
  };
  const seeds = times(8, (i) => SITE + Object.keys(replies)[i]);
  const spec = { seeds, retries: 0, timeout: 0.3, maxBodyBytes: 1000 };
  const crawl = await startCrawl(
    spec,
    local(({ url }) => replies[url.slice(SITE.length)]()),
  );
  const pages = await all(crawl);
  assert.deepEqual(Object.fromEntries(pages.map((page) => [page.url.slice(SITE.length), page.reason])), {
    "/throws": "network",
    "/hangs": "timeout",
    "/endless": "too-large",
    "/number": "bad-response",
    "/json": "bad-response",
    "/status": "bad-response",
    "/header": "bad-response",
    "/private": "robots",
  });
  assert.equal(pages.find((page) => page.reason === "network").detail, "no route");
});

test("a wrong call is refused with its cause", async () => {
  for (const [spec, options, cause] of [
    [SITE, { stack: "prod", fetcher: {} }, /fetcher.*only locally/],
    [SITE, { stack: "prod", allowPrivate: true }, /only locally/],
    [SITE, { stack: "prod", data: "here" }, /not both/],
    [SITE, { fetch: {} }, /unknown option "fetch"/],
    [SITE, local({ "/a": "relative" }), /"\/a"/],
    [SITE, local("pages"), /function, or a map/],
    [{ seeds: [SITE], depth: "deep" }, local({}), /depth/],
  ]) {
    await assert.rejects(
      startCrawl(spec, options),
      (error) => error instanceof UsageError && cause.test(error.message),
    );
  }
  await assert.rejects(openCrawl("none", local({})), NotFoundError);
  await assert.rejects(openCrawl("none", local({}, { allowPrivate: true })), /when a crawl starts/);
});
