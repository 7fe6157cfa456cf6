import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { limiter, MAX_LAMBDA_BYTES } from "../../shared/api/limits.ts";
import { createApi } from "../../shared/api/operations/routes.ts";
import { SCAN_MS } from "../../shared/api/paging.ts";
import * as schemas from "../../shared/api/schemas.ts";
import { openResults } from "../../shared/crawl/read/results.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { startCrawl } from "../../shared/index.ts";
import { exported } from "../export/fixtures.ts";
import { html, serveSite, waitFor } from "../support/site.ts";
import { scratch, times } from "./support.ts";

const SITE = "https://site.test";
const RUSSIAN = `/100%/${encodeURI("отчёт")}.pdf`;
const leaves = times(210, (i) => `/p${i}`);
const json = (value) => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(value) });

const fetcherOf =
  (version) =>
  ({ url, method, body }) => {
    const path = url.slice(SITE.length);
    if (path === "/") return `${html("Home", ...leaves, "/loop", RUSSIAN, "/p1#no")}<h1>Home</h1>`;
    if (path === "/loop") return { status: 302, headers: { location: "/loop" } };
    if (path === "/search") return json({ asked: `${method} ${body ?? ""}` });
    if (path === "/large") return json(times(5, () => ({ v: "x".repeat(MAX_LAMBDA_BYTES / 4) })));
    if (path === RUSSIAN) return { headers: { "content-type": "application/zip" }, body: "zip" };
    if (leaves.includes(path))
      return `${html(path, "/gone")}<h1>${path} ${/0$/.test(path) ? version : ""}</h1><p>Some more text`;
  };

const data = scratch();
const crawl = async (spec, version) => (await startCrawl(spec, { data, fetcher: fetcherOf(version) })).wait();
const site = { seeds: [`${SITE}/`], anchors: true, extract: [{ fields: { heading: "h1" } }] };
await crawl({ ...site, id: "old" }, "one");
await crawl({ ...site, id: "new" }, "two");
const search = { url: `${SITE}/search`, items: { fields: { asked: "$.asked" } } };
const large = { url: `${SITE}/large`, items: { each: "$[*]", fields: { v: "$.v" } } };
const posts = { ...search, form: { q: "{q}" }, for: { q: ["apple", "pear"] } };
await crawl({
  id: "posts",
  seeds: [posts, search, { ...search, method: "PUT", form: { q: "pear" } }, { ...search, method: "POST" }, large],
});
const home = await openLocalHome(data);
after(() => home.close());
const api = createApi(home);
const results = await openResults(home, await home.catalog.get("new"));

const get = async (route, app = api) => (await app.request(route)).json();
const post = (route, body, type = "application/yaml") =>
  api.request(route, { method: "POST", body, headers: { "content-type": type } });

async function walk(route, app = api) {
  const lists = [await get(route, app)];
  while (lists.at(-1).next) lists.push(await get(`${route}&cursor=${lists.at(-1).next}`, app));
  return lists.flatMap((list) => list.data);
}

async function assertProblem(pending, status, detail) {
  const body = await (await pending).json();
  assert.match(body.detail, detail);
  assert.equal(body.status, status);
}

test("links and Markdown are the rows of their exports, whatever the limit", async () => {
  for (const [what, schema, count] of [
    ["links", schemas.link, 423],
    ["markdown", schemas.markdownRow, 211],
  ]) {
    const { rows } = await exported(results, what);
    assert.equal(rows.map((row) => schema.strict().parse(row)).length, count);
    for (const limit of [70, 1000]) assert.deepEqual(await walk(`/crawls/new/${what}?limit=${limit}`), rows);
  }
});

test("links are filtered, also when time runs out between any two rows", async () => {
  let now = 0;
  const hurried = createApi({ ...home, clock: { ...home.clock, now: () => (now += SCAN_MS) } });
  const targets = async (query, app) =>
    (await walk(`/crawls/new/links?${query}`, app)).map(({ to }) => to.slice(SITE.length));
  assert.deepEqual(await targets("to=site.test/p1", hurried), ["/p1", "/p1#no"]);
  assert.deepEqual(await targets(`to=${SITE}/p1&broken=false`), ["/p1"]);
  assert.deepEqual(await targets("broken=true"), ["/loop", "/p1#no", ...leaves.map(() => "/gone")]);
  const { next } = await get("/crawls/new/links?limit=1");
  await assertProblem(api.request(`/crawls/new/links?broken=true&cursor=${next}`), 400, /"cursor"/);
  await assertProblem(api.request("/crawls/new/links?broken=maybe"), 400, /"broken" must be one of true/);
});

test("a list of links shows what a retry has mended since the last call", async () => {
  let status = 500;
  const fetcher = ({ url }) => (url.endsWith("/a") ? { status, body: "a" } : html("Home", "/a"));
  const made = await startCrawl({ id: "mended", seeds: [`${SITE}/`], retries: 0 }, { data, fetcher });
  await made.wait();
  const statuses = async () => (await walk("/crawls/mended/links?limit=1")).map((link) => link.status);
  assert.deepEqual(await statuses(), [500]);
  status = 200;
  await made.retry();
  await made.wait();
  assert.deepEqual(await statuses(), [200]);
});

test("each broken URL is listed once, and their number is the report's", async () => {
  const broken = (await walk("/crawls/new/broken?limit=2")).map((link) => schemas.brokenUrl.strict().parse(link));
  assert.deepEqual(
    broken.map(({ url, reason, holders, from }) => [url.slice(SITE.length), reason, holders, from.length]),
    [
      ["/gone", "404", 210, 5],
      ["/loop", "redirect-loop", 1, 1],
      ["/p1#no", "missing-anchor", 1, 1],
    ],
  );
  assert.equal((await get("/crawls/new/broken?limit=1")).count, 3);
  assert.match(await (await api.request("/crawls/new/report")).text(), /Broken links<\/dt><dd class="bad">3</);
});

test("Markdown can be had for one page and one part of it", async () => {
  const rows = await walk(`/crawls/new/markdown?url=${SITE}/p10&select=h1`);
  assert.deepEqual(
    rows.map((row) => row.markdown.trim()),
    ["# /p10 two"],
  );
  const chunks = await walk(`/crawls/new/markdown?url=${SITE}/p10&chunk=20&limit=1`);
  assert.ok(chunks.length > 1);
  assert.deepEqual(chunks, await walk(`/crawls/new/markdown?url=${SITE}/p10&chunk=20`));
  await assertProblem(api.request("/crawls/new/markdown?select=h1["), 400, /select/);
  await assertProblem(api.request(`/crawls/new/markdown?url=${SITE}/never`), 404, /no record/);
});

test("a diff lists what changed since the older crawl", async () => {
  const rows = (await walk("/crawls/new/diff?since=old&limit=8")).map((row) => schemas.difference.strict().parse(row));
  const expected = leaves.filter((path) => path.endsWith("0")).map((path) => `changed ${SITE}${path}`);
  assert.deepEqual(rows.map(({ change, url }) => `${change} ${url}`).sort(), expected.sort());
  await assertProblem(api.request("/crawls/new/diff"), 404, /has no baseline/);
  await assertProblem(api.request("/crawls/new/diff?since=none"), 404, /"none"/);
});

test("a download is the file that the command writes", async () => {
  for (const what of ["pages", "items", "links"]) {
    const reply = await api.request(`/crawls/new/export/${what}?format=csv`);
    assert.equal(reply.headers.get("content-disposition"), `attachment; filename="new-${what}.csv"`);
    const { text } = await exported(results, what, { format: "csv" });
    assert.equal(Buffer.from(await reply.arrayBuffer()).toString(), `\ufeff${text}`);
  }
  await assertProblem(api.request("/crawls/new/export/items?name=none"), 400, /no rule/);
  await assertProblem(api.request("/crawls/new/export/pages?raw=true"), 400, /^"raw" applies only to CSV/);
  await assertProblem(api.request("/crawls/new/export/pages?format=xls"), 400, /"format"/);
});

test("what a Lambda cannot give is refused with the command to run, and serve gives it", async () => {
  const route = "/crawls/posts/export/items";
  const onAws = { ...home, kind: "aws" };
  await assertProblem(createApi(onAws).request(route), 422, /orbweaver export items --crawl posts/);
  assert.ok((await (await createApi(onAws, { streams: true }).request(route)).text()).length > MAX_LAMBDA_BYTES);
  let signal: AbortSignal;
  const endless = limiter(1)("diff a b", (given) => {
    signal = given;
    return new Promise(() => {});
  });
  await assert.rejects(endless, /orbweaver diff a b/);
  assert.ok(signal.aborted);
});

test("an export to a disk downloads as a ZIP file, and leaves no folder behind", async (t) => {
  const [temporary, before] = [scratch(), tmpdir()];
  process.env.TMPDIR = temporary;
  t.after(() => Object.assign(process.env, { TMPDIR: before }));
  const zip = Buffer.from(await (await api.request("/crawls/new/export/files")).arrayBuffer());
  // Its files are not compressed, so each follows its name.
  assert.deepEqual(
    zip
      .toString()
      .match(/^PK|site\.test\/100[^\0]*zip(?=PK)/g)
      ?.slice(0, 2),
    ["PK", "site.test/100%/отчёт.pdfzip"],
  );
  await (await api.request("/crawls/posts/export/warc")).body.cancel();
  await api.request("/crawls/posts/export/mirror", { method: "HEAD" });
  await waitFor(() => readdirSync(temporary).length === 0);
  await assertProblem(createApi({ ...home, kind: "aws" }).request("/crawls/new/export/mirror"), 422, /export mirror/);
});

test("each request to one URL has its own body", async () => {
  const body = (query) => api.request(`/crawls/posts/body?url=${SITE}/search&${query}`);
  for (const [query, asked] of [
    ["requestBody=q%3Dapple", "POST q=apple"],
    ["requestBody=q%3Dpear&method=POST", "POST q=pear"],
    ["requestBody=q%3Dpear&method=put", "PUT q=pear"],
    ["method=GET", "GET "],
    ["method=POST&requestBody=", "POST "],
    ["method=PUT&requestBody=", undefined],
  ]) {
    assert.equal((await (await body(query)).json()).asked, asked);
  }
  await assertProblem(body("requestBody=q%3Dplum"), 404, /no record of .* with that request/);
});

test("a name in another script is found despite a bare percent sign, and is its download's name", async () => {
  const [page, ...others] = await walk(`/crawls/new/pages?q=${encodeURIComponent("100%/Отчёт")}`);
  assert.deepEqual([page.url, others], [SITE + RUSSIAN, []]);
  const { headers } = await api.request(`/crawls/new/body?url=${encodeURIComponent(page.url)}`);
  assert.equal(
    headers.get("content-disposition"),
    `attachment; filename="_.pdf"; filename*=UTF-8''${encodeURI("отчёт")}.pdf`,
  );
});

test("a spec in YAML starts, takes the call's id, and is shown again without its secrets", async () => {
  const yaml = `seeds:\r\n  - url: ${SITE}/\r\n    json: { n: 12345678901234567891 }\r\nheaders: { X-Key: s3cret }\r\n`;
  const [first, second] = [await post("/crawls?id=typed", yaml), await post("/crawls?id=typed", `id: other\n${yaml}`)];
  assert.deepEqual(
    [first, second].map((reply) => [reply.status, reply.headers.has("orbweaver-existed")]),
    [
      [202, false],
      [202, true],
    ],
  );
  const text = await (await api.request("/crawls/typed/spec")).text();
  assert.match(text, /"n":12345678901234567891\b.*"x-key":""/i);
  assert.equal((await get("/crawls")).data[0].site, `${SITE}/`);
  await assertProblem(post("/crawls?id=a%20b", yaml), 400, /^id: /);
});

test("a mistake in YAML or JSON is named by its line", async () => {
  await assertProblem(post("/crawls", `seeds: [${SITE}]\n\nmaxPage: 1`), 400, /^line 3: .*maxPages/);
  await assertProblem(post("/crawls", `seeds:\n  - url: ${SITE}\n   next: a`), 400, /^line 3: /);
  await assertProblem(post("/crawls", `{\n"seeds": ["${SITE}"]\n"depth": 1\n}`, "text/yaml"), 400, /^line 3: /);
  await assertProblem(post("/crawls", "# nothing"), 400, /empty/);
});

test("a crawl that nobody runs is interrupted, and can be resumed, retried and deleted", async (t) => {
  const started = [];
  const app = createApi(home, {
    onStart: (each) => started.push(each.id),
    isRunning: (each) => started.includes(each.id),
  });
  const call = async (route, method = "POST") => app.request(`/crawls/steered${route}`, { method });
  const web = await serveSite(t, { "/": html("Home", "/gone") });
  const steered = await startCrawl({ id: "steered", seeds: [web.origin] }, { data });
  assert.equal((await get("/crawls/steered", app)).interrupted, true);
  await assertProblem(call("/retry"), 409, /resume it first/);
  assert.deepEqual([(await call("/resume")).status, started], [202, ["steered"]]);
  assert.equal((await get("/crawls/steered", app)).interrupted, undefined);
  await steered.wait();
  assert.equal((await (await call("/retry")).json()).state, "running");
  assert.deepEqual([(await call("", "DELETE")).status, (await call("", "GET")).status], [204, 404]);
});
