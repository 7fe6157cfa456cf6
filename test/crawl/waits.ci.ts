import assert from "node:assert/strict";
import { test } from "node:test";
import { motionLines } from "../../shared/crawl/read/motion-words.ts";
import { findCrawl } from "../../shared/crawl/read/status.ts";
import { idOfMessage, noteRefusal } from "../../shared/crawl/stored/refused.ts";
import { Crawls } from "../../shared/service/crawls.ts";
import { parseSpec, parseSpecText } from "../../shared/spec/parse/parse.ts";
import { crawlSite, scratchHome } from "../support/local.ts";
import { html, serveSite, waitFor } from "../support/site.ts";

const pause = { status: 429, headers: { "retry-after": "240" } };
const leaves = Array.from({ length: 200 }, (_, n) => `/${n}`);

test("a running crawl's status says which host holds it up, and why", { concurrency: true }, async (t) => {
  const cases = {
    "retry-after": [{ "*": pause }, {}, true],
    "crawl-delay": [{ "/robots.txt": { type: "text/plain", body: "User-agent: *\nCrawl-delay: 30" } }, {}, true],
    outage: [{ "*": () => new Promise(() => {}) }, { timeout: 1, concurrency: 8 }, false],
    delay: [{}, { delay: 0.2 }, false],
    pace: [{ "*": ({ url }) => (Number(url.slice(1)) % 2 ? { status: 429 } : html("leaf")) }, {}, false],
  };
  const check = async (t, reason, [routes, spec, hasEnd]) => {
    const root = { "/": html("root", ...leaves), "/robots.txt": { status: 404 }, "*": html("leaf") };
    const [site, crawls] = [await serveSite(t, { ...root, ...routes }), new Crawls(await scratchHome(t))];
    const { crawl } = await crawls.start(await parseSpec({ seeds: [site.origin], ...spec }), {});
    const stop = new AbortController();
    const driving = crawls.home.drive(crawl, { signal: stop.signal });
    let status: Awaited<ReturnType<Crawls["status"]>>;
    await waitFor(async () => {
      status = await crawls.status(crawl);
      return status.waiting[0]?.reason === reason;
    }).finally(() => stop.abort());
    await driving;
    assert.equal(status.waiting[0].host, new URL(site.origin).host);
    if (hasEnd) assert.ok(Date.parse(status.waiting[0].until) > Date.now() + 10_000);
    await crawls.cancel(crawl);
    assert.equal((await crawls.status(crawl)).waiting, undefined);
  };
  await Promise.all(Object.entries(cases).map(([reason, given]) => t.test(reason, (t) => check(t, reason, given))));
});

test("the time that is left is never less than a host's pause", () => {
  const until = new Date(Date.now() + 600_400).toISOString();
  const status = {
    counts: { pending: 240 },
    pagesPerSecond: 4,
    waiting: [{ host: "a.test", reason: "retry-after", until }],
  };
  const minutes = (seconds) => `${Math.round(seconds / 60)} min`;
  assert.deepEqual(motionLines(status, minutes), [
    "At 4 pages a second, the known URLs will take about 10 min more.",
    "Waiting: a.test has asked for a pause (Retry-After); next request in 10 min.",
  ]);
  assert.match(motionLines({ ...status, waiting: [] }, minutes)[0], /about 1 min/);
});

test("the reason for a refused start names the mistake, and none of the message's values", async (t) => {
  const home = await scratchHome(t);
  for (const [rest, named] of [
    ['"seeds":["https://a.test/"],"maxPage":5', /unknown key "maxPage".*"maxPages"/],
    ['"seeds":["ftp://ann:hunter2@a.test/?key=hunter2"]', /seeds/],
    ['"seeds":["https://a.test/"],"proxy":"hunter2 x"', /proxy/],
    ['"seeds":["https://a.test/"],"headers":{"x-key":"hunter2\\nx"}', /x-key|headers/],
    ['"seeds":["https://a.test/"],"webhookSecret":"hunter2",,', /JSON/],
  ]) {
    const message = `{"id":"mine",${rest}}`;
    const reason = await parseSpecText(message).then(
      () => assert.fail(message),
      (error) => error.message,
    );
    await noteRefusal(home, idOfMessage(message), message, reason);
    const { message: told } = await findCrawl(home, "mine").catch((error) => error);
    assert.match(told, named);
    assert.doesNotMatch(told, /hunter2/);
  }
});

test("a host that asks for a long pause is not asked again, even by a retry, and its URLs fail", async (t) => {
  for (const [status, seconds, busy] of [
    [429, 7200, "/3"],
    [503, 3600, "/3"],
    [429, 7200, "/robots.txt"],
  ]) {
    const refusal = { status, headers: { "retry-after": String(seconds) } };
    const site = await serveSite(t, { "/": html("root", ...leaves), "*": html("leaf"), [busy]: refusal });
    const { home, crawl, records } = await crawlSite(t, site, { concurrency: 1 });
    const unasked = records.filter(({ reason }) => reason === "retry-after");
    assert.equal(unasked.length, busy === "/3" ? 196 : 1);
    const until = Date.parse(/before (\S+):/.exec(unasked[0].detail)[1]);
    assert.ok(until > Date.now() + (seconds - 600) * 1000);
    await new Crawls(home).retry(crawl, {});
    await home.drive(crawl, {});
    assert.deepEqual([site.log.at(-1).url, site.hits(busy)], [busy, 1]);
  }
});
