import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { listCrawls, NotFoundError, openCrawl, startCrawl } from "../../shared/index.ts";
import { all, scratch, times } from "../api/support.ts";
import { html } from "../support/site.ts";

const SITE = "https://site.test";

async function crawlOf(fetcher, spec = {}, data = scratch()) {
  const crawl = await startCrawl({ seeds: [`${SITE}/`], retries: 0, ...spec }, { data, fetcher });
  await crawl.wait();
  return crawl;
}

test("a crawl gives its links, its Markdown, its changes and its files", async () => {
  const data = scratch();
  const site = (text) => ({ [`${SITE}/`]: html("Home", "/a", "/gone"), [`${SITE}/a`]: `<h1>${text}</h1><p>More` });
  const older = await crawlOf(site("Old"), {}, data);
  const crawl = await crawlOf(site("New"), {}, data);
  assert.equal((await all(crawl.links())).length, 2);
  assert.deepEqual(
    (await all(crawl.links({ broken: true }))).map(({ to, reason }) => [to, reason]),
    [[`${SITE}/gone`, "404"]],
  );
  assert.deepEqual(
    (await all(crawl.markdown({ select: "h1" }))).map(({ markdown }) => markdown.trim()),
    ["", "# New"],
  );
  assert.deepEqual(await all(crawl.diff(older.id)), [{ url: `${SITE}/a`, change: "changed" }]);
  assert.match((await all(crawl.diff(older.id, { patch: true })))[0].patch, /^-# Old\n\+# New$/m);

  const to = path.join(scratch(), "pages.csv");
  assert.equal(await crawl.export("pages", { to }), `Exported 3 pages to ${to}.`);
  assert.equal(readFileSync(to, "utf8").trim().split("\n").length, 4);
  await assert.rejects(crawl.export("pages"), /needs "to"/);
  await assert.rejects(crawl.export("pages", { to, formt: "csv" }), /unknown option "formt"/);
  await assert.rejects(all(crawl.markdown({ select: "h1[" })), /select/);
  await assert.rejects(all(crawl.diff("none")), NotFoundError);
});

test("leaving a loop over the Markdown ends the export", async () => {
  const leaves = times(40, (n) => `/${n}`);
  const crawl = await crawlOf(({ url }) =>
    url === `${SITE}/` ? html("Home", ...leaves) : `<p>${"word ".repeat(4000)}`,
  );
  const seen = [];
  for await (const { url } of crawl.markdown()) if (seen.push(url)) break;
  assert.deepEqual(seen, [`${SITE}/`]);
});

test("a body is chosen by its request", async () => {
  const seeds = [{ url: `${SITE}/`, form: { q: "{q}" }, for: { q: ["a", "b"] } }];
  const crawl = await crawlOf(({ body }) => body, { seeds });
  const bodies = await Promise.all(["q=a", "q=b", "q=c"].map((requestBody) => crawl.body(`${SITE}/`, { requestBody })));
  assert.deepEqual(
    bodies.map((body) => body?.toString()),
    ["q=a", "q=b", undefined],
  );
});

test("retry asks again for what failed, and delete leaves nothing to open", async () => {
  const data = scratch();
  let reply = { status: 500 };
  const crawl = await crawlOf(({ url }) => (url === `${SITE}/` ? reply : undefined), {}, data);
  reply = html("Home");
  const { state, counts } = await crawl.retry();
  assert.deepEqual([state, counts.ok, counts.httpError], ["finished", 1, 0]);
  await crawl.delete();
  await assert.rejects(all(crawl.links()), NotFoundError);
  await assert.rejects(openCrawl(crawl.id, { data }), NotFoundError);
});

test("crawls are listed newest first, and items are chosen by their rule", async () => {
  const data = scratch();
  assert.deepEqual(await all(listCrawls({ data })), []);
  const extract = ["title", "h1"].map((name) => ({ name, fields: { text: name } }));
  const first = await crawlOf({ [`${SITE}/`]: "<title>Shop</title><h1>Tea</h1>" }, { extract }, data);
  const second = await startCrawl(SITE, { data, fetcher: {} });
  assert.deepEqual(await all(listCrawls({ data })), [await second.status(), await first.status()]);
  await assert.rejects(all(listCrawls({ folder: data })), /unknown option "folder"/);
  assert.equal((await all(first.items())).length, 2);
  assert.deepEqual(await all(first.items<{ text: string }>({ name: "h1" })), [
    { text: "Tea", _url: `${SITE}/`, _name: "h1" },
  ]);
});

test("an error names the library's option, and no flag", async () => {
  const crawl = await crawlOf({ [`${SITE}/`]: html("Home") });
  const to = path.join(scratch(), "rows.jsonl");
  for (const [call, message] of [
    [() => all(crawl.markdown({ chunk: 1 })), /^"chunk" must be a whole number/],
    [() => all(crawl.markdown({ changed: true })), /^"changed" needs a crawl made with "since"/],
    [() => crawl.export("pages", { to, raw: true }), /^"raw" applies only to CSV/],
    [() => crawl.export("items", { to, key: "id" }), /^"key" needs "to" with/],
    [() => crawl.export("items", { to, name: "cup" }), /^"name": no rule/],
  ]) {
    await assert.rejects(call, { name: "UsageError", message });
  }
});

test("cancel sends the webhook of a crawl that no process is running", async () => {
  const sent = [];
  const fetcher = ({ url, body }) => {
    sent.push([url, JSON.parse(body).state]);
    return "";
  };
  const crawl = await startCrawl({ seeds: [`${SITE}/`], webhook: `${SITE}/done` }, { data: scratch(), fetcher });
  assert.equal((await crawl.cancel()).state, "cancelled");
  assert.deepEqual(sent, [[`${SITE}/done`, "cancelled"]]);
});
