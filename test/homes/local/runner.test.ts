import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import Sqlite from "libsql";
import { deleteCrawl } from "../../../shared/crawl/control/commands.ts";
import { startCrawl } from "../../../shared/crawl/control/start.ts";
import { findCrawl, statusOf } from "../../../shared/crawl/read/status.ts";
import { openLocalHome } from "../../../shared/homes/local/home.ts";
import { parseSpec } from "../../../shared/spec/parse/parse.ts";
import { scratchFolder } from "../../support/cli.ts";
import { crawlSite, scratchHome } from "../../support/local.ts";
import { html, serveSite, waitFor } from "../../support/site.ts";

test("a slow page holds back neither its batch's records nor their links, and is asked for once", async (t) => {
  const site = await serveSite(t, {
    "/": html("root", "/slow", "/a"),
    "/slow": () => waitFor(() => site.hits("/c")).then(() => html("slow")),
    "/a": html("a", "/b"),
    "/b": html("b", "/c"),
    "/c": html("c"),
  });
  const { status } = await crawlSite(t, site);
  assert.deepEqual([site.asked(), status.counts.ok], [["/", "/a", "/b", "/c", "/slow"], 5]);
});

test("overlapping batches of one host share its concurrency", async (t) => {
  const links = Array.from({ length: 600 }, (_, n) => `/${n}`);
  // No leaf is answered before the limit is reached, so too few at once would hang.
  const leaf = () => waitFor(() => site.load.peak >= 20).then(() => ({ body: "leaf", delay: 10 }));
  const site = await serveSite(t, { "/": html("root", ...links), "*": leaf });
  const { status } = await crawlSite(t, site, { concurrency: 20 });
  assert.deepEqual([status.counts.ok, site.asked().length], [601, 601]);
  assert.equal(site.load.peak, 20);
});

test("the webhook is signed, tried again, and not repeated once it is delivered", async (t) => {
  const site = await serveSite(t, { "/": html("root"), "/hook": ({ nth }) => ({ status: nth === 1 ? 503 : 204 }) });
  const { home, crawl, status } = await crawlSite(t, site, { webhook: `${site.origin}/hook`, webhookSecret: "sesame" });
  await home.drive(crawl, {});
  const { body, headers } = site.log.at(-1);
  const [, time, signature] = /^t=(\d+),sha256=(\w+)$/.exec(headers["orbweaver-signature"]);
  assert.equal(signature, createHmac("sha256", "sesame").update(`${time}.${body}`).digest("hex"));
  assert.deepEqual([JSON.parse(body), site.hits("/hook")], [status, 2]);
});

test("deleting a running crawl stops it, leaves no file, and frees its id", async (t) => {
  const dir = scratchFolder(t);
  const [home, other] = [await openLocalHome(dir), await openLocalHome(dir)];
  const site = await serveSite(t, { "*": ({ url }) => ({ body: html(url, `${url}a/`, `${url}b/`), delay: 20 }) });
  const crawl = await startCrawl(home, await parseSpec({ id: "x", seeds: [site.origin], depth: 99 }));
  const driven = home.drive(crawl, {});
  await waitFor(async () => (await statusOf(other, crawl)).counts.ok > 2);
  await Promise.all([deleteCrawl(other, crawl), driven]);
  const files = readdirSync(dir, { recursive: true }).filter((name) => name.includes(crawl.run));
  assert.deepEqual(files, []);
  assert.equal((await crawlSite(t, site, { id: "x", depth: 1 }, { home })).status.counts.total, 1);
});

test("looking into a folder without crawls creates nothing", async (t) => {
  const dir = scratchFolder(t);
  await assert.rejects(findCrawl(await openLocalHome(path.join(dir, "data"))), /no crawl yet/);
  assert.deepEqual(readdirSync(dir), []);
});

test("a database that is newer, or is none, is refused with the cause", async (t) => {
  const [newer, broken] = [scratchFolder(t), scratchFolder(t)];
  new Sqlite(path.join(newer, "crawls.db")).exec("PRAGMA user_version = 999");
  writeFileSync(path.join(broken, "crawls.db"), "not a database, but long enough to be taken for one".repeat(9));
  await assert.rejects(findCrawl(await openLocalHome(newer)), { name: "StoreError", message: /format 999.*upgrade/ });
  await assert.rejects(findCrawl(await openLocalHome(broken)), { name: "StoreError", message: /damaged/ });
});

test("starting again with a fresh token is the same crawl, and uses that token", async (t) => {
  const site = await serveSite(t, { "/": html("root") });
  const home = await scratchHome(t);
  const first = await startCrawl(
    home,
    await parseSpec({ id: "x", seeds: [site.origin], headers: { authorization: "old" } }),
  );
  const { crawl, results } = await crawlSite(t, site, { id: "x", headers: { Authorization: "fresh-token" } }, { home });
  assert.deepEqual([crawl.run, site.log.at(-1).headers.authorization], [first.run, "fresh-token"]);
  assert.doesNotMatch(JSON.stringify(results.spec), /old|fresh-token/);
});
