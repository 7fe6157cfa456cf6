import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createApi } from "../../shared/api/operations/routes.ts";
import { MAX_LIST_BYTES, SCAN_MS } from "../../shared/api/paging.ts";
import * as schemas from "../../shared/api/schemas.ts";
import { StoreError } from "../../shared/errors.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { startCrawl } from "../../shared/index.ts";
import { MAX_SPEC_BYTES } from "../../shared/spec/parse/parse.ts";
import { html } from "../support/site.ts";
import { scratch, times } from "./support.ts";

const SITE = "https://site.test";
const GBK = Buffer.from("<title>\xd6\xd0\xce\xc4</title>", "latin1");
const LARGE = Buffer.alloc(3_200_000, 7);
const json = (body) => ({ headers: { "content-type": "application/json" }, body });
const pages = {
  "/": html("Home", ...times(20, (i) => `/p${i}`), "/gone", "/gbk", "/large", "/图片", "/old"),
  ...Object.fromEntries(times(20, (i) => [`/p${i}`, html(`Leaf ${i}`, ...(i === 3 ? ["/deep"] : []))])),
  "/deep": html("Deep"),
  "/get.php": { headers: { "content-disposition": 'attachment; filename="../a:b.csv"' }, body: "a,b" },
  "/图片": { headers: { "content-type": "image/svg+xml" }, body: "<svg><script>alert(1)</script></svg>" },
  "/old": { status: 301, headers: { location: "/p0" } },
  "/gbk": { headers: { "content-type": "text/html; charset=gbk" }, body: GBK },
  "/large": { headers: { "content-type": "application/zip" }, body: LARGE },
  "/ids": json('[{"v":12345678901234567891},{"v":2},{"v":3}]'),
  "/login": html("Sign in"),
  "/texts": json(JSON.stringify(times(12, (i) => ({ v: `${i}`.padEnd(300_000, "é") })))),
};
const TOTAL = 27;

const data = scratch();
const fetcher = Object.fromEntries(Object.entries(pages).map(([path, reply]) => [SITE + path, reply]));
const request = (name) => ({ url: `${SITE}/${name}`, items: { name, each: "$[*]", fields: { v: "$.v" } } });
await (await startCrawl({ id: "site", seeds: [`${SITE}/`] }, { data, fetcher })).wait();
await (await startCrawl({ id: "data", seeds: ["ids", "texts", "login"].map(request) }, { data, fetcher })).wait();
const home = await openLocalHome(data);
const api = createApi(home);
after(() => home.close());

const get = async (route, app = api) => (await app.request(route)).json();
const post = (route, body) => api.request(route, { method: "POST", body });
const bodyOf = (path, app = api) => app.request(`/crawls/site/body?url=${encodeURIComponent(SITE + path)}`);

async function walk(route, app = api) {
  const lists = [await get(route, app)];
  while (lists.at(-1).next) lists.push(await get(`${route}&cursor=${lists.at(-1).next}`, app));
  return lists.map((list) => list.data);
}

async function assertProblem(pending, status, detail) {
  const reply = await pending;
  assert.equal(reply.headers.get("content-type"), "application/problem+json");
  const body = schemas.problem.parse(await reply.json());
  assert.match(body.detail, detail);
  assert.deepEqual([reply.status, body.status], [status, status]);
}

/** A home whose clock passes the time limit between any two looks at it. */
function hurried() {
  let now = 0;
  return createApi({ ...home, clock: { ...home.clock, now: () => (now += SCAN_MS) } });
}

test("a walk gives every page once, whatever the limit, and ends without an empty list", async () => {
  const [whole] = await walk("/crawls/site/pages?");
  assert.equal(new Set(whole.map((page) => page.url)).size, TOTAL);
  for (const limit of [1, 9, 10, TOTAL]) {
    const lists = await walk(`/crawls/site/pages?limit=${limit}`);
    assert.deepEqual(lists.flat(), whole);
    assert.equal(lists.length, Math.ceil(TOTAL / limit));
  }
});

test("filters narrow the pages, alone and together", async () => {
  for (const [query, paths] of [
    ["outcome=http-error", ["/gone"]],
    ["status=301", ["/old"]],
    ["hops=0", ["/"]],
    ["hops=2", ["/deep"]],
    ["type=IMAGE/", ["/%E5%9B%BE%E7%89%87"]],
    ["q=图片", ["/%E5%9B%BE%E7%89%87"]],
    ["q=leaf+19", ["/p19"]],
    ["q=/g&outcome=ok&cursor=", ["/gbk"]],
    ["change=new", []],
  ]) {
    const found = (await walk(`/crawls/site/pages?${query}`)).flat().map((page) => page.url.slice(SITE.length));
    assert.deepEqual(found, paths, query);
  }
});

test("when time runs out, a list is cut short and its cursor loses nothing", async () => {
  const lists = await walk("/crawls/site/pages?q=deep", hurried());
  assert.deepEqual(lists[0], []);
  assert.deepEqual(
    lists.flat().map((page) => page.title),
    ["Deep"],
  );
});

test("large items are paged by their bytes", async () => {
  const lists = await walk("/crawls/data/items?name=texts");
  assert.deepEqual(
    lists.flat().map((item) => Number.parseInt(item.v, 10)),
    times(12, (i) => i),
  );
  for (const list of lists) assert.ok(Buffer.byteLength(JSON.stringify(list)) <= MAX_LIST_BYTES + 1);
});

test("an item keeps every digit of a big integer", async () => {
  assert.match(await (await api.request("/crawls/data/items?name=ids")).text(), /"v":12345678901234567891\b/);
});

test("histograms add up to the same counts in one call or in many", async () => {
  const whole = schemas.histograms.parse(await get("/crawls/site/histograms"));
  assert.deepEqual([whole.hops, whole.more], [{ 0: 1, 1: 25, 2: 1 }, false]);
  assert.equal(
    Object.values(whole.seconds).reduce((a, b) => a + b),
    TOTAL,
  );
  const hops = {};
  for (let part = { cursor: "", more: true }; part.more; ) {
    part = await get(`/crawls/site/histograms?cursor=${part.cursor}`, hurried());
    for (const [key, count] of Object.entries(part.hops)) hops[key] = (hops[key] ?? 0) + count;
  }
  assert.deepEqual(hops, whole.hops);
});

test("crawls are listed newest first, a page at a time", async () => {
  const ids = (await walk("/crawls?limit=1")).map(([status]) => status.id);
  assert.deepEqual(ids.slice(-2), ["data", "site"]);
});

test("a body comes byte for byte, and a browser may not run it", async () => {
  assert.deepEqual(Buffer.from(await (await bodyOf("/gbk")).arrayBuffer()), GBK);
  const { headers } = await bodyOf("/图片");
  assert.equal(headers.get("content-type"), "image/svg+xml");
  assert.match(headers.get("content-security-policy"), /^sandbox;/);
  assert.match(
    headers.get("content-disposition"),
    /^attachment; filename="_.svg"; filename\*=UTF-8''%E5%9B%BE%E7%89%87.svg$/,
  );
  assert.equal(headers.get("x-content-type-options"), "nosniff");
});

test("a body is downloaded under the name that its site gave it, made safe", async () => {
  await (await startCrawl({ id: "named", seeds: [`${SITE}/get.php`] }, { data, fetcher })).wait();
  const { headers } = await api.request(`/crawls/named/body?url=${SITE}/get.php`);
  assert.equal(headers.get("content-disposition"), 'attachment; filename="a_b.csv"');
});

test("an answer that its rule could not read still has its body", async () => {
  assert.equal(await (await api.request(`/crawls/data/body?url=${SITE}/login`)).text(), pages["/login"]);
});

test("only a large body is presigned, and only where the home can", async () => {
  assert.ok(LARGE.equals(Buffer.from(await (await bodyOf("/large")).arrayBuffer())));
  const blobs = Object.assign(Object.create(home.blobs), { presign: async (key) => `https://bucket.test/${key}` });
  const presigning = createApi({ ...home, blobs });
  const reply = await bodyOf("/large", presigning);
  assert.equal(reply.status, 303);
  assert.ok(LARGE.equals(await home.blobs.get(new URL(reply.headers.get("location")).pathname.slice(1))));
  assert.equal((await bodyOf("/图片", presigning)).status, 200);
});

test("a start can be repeated, another spec under its id is a conflict, and a cancel ends it", async () => {
  const spec = { id: "again", seeds: [`${SITE}/`] };
  const [first, second] = [await post("/crawls", JSON.stringify(spec)), await post("/crawls", JSON.stringify(spec))];
  assert.deepEqual([first.status, second.status, first.headers.get("location")], [202, 202, "/crawls/again"]);
  assert.equal((await first.json()).run, (await second.json()).run);
  await assertProblem(post("/crawls", JSON.stringify({ ...spec, depth: 1 })), 409, /again/);
  assert.equal((await (await post("/crawls/again/cancel")).json()).state, "cancelled");
  assert.equal((await (await post("/crawls/site/cancel")).json()).state, "finished");
});

test("a bare URL is a spec, and so is JSON behind a byte order mark", async () => {
  assert.equal((await post("/crawls", `${SITE}/\n`)).status, 202);
  assert.equal((await post("/crawls", `\uFEFF{"seeds":["${SITE}/"]}`)).status, 202);
});

test("a spec that arrives by API cannot read the environment", async () => {
  const variable = ["$", "{PATH}"].join("");
  await post("/crawls", JSON.stringify({ id: "env", seeds: [`${SITE}/`], headers: { "x-leak": variable } }));
  const sent = new Set();
  const fetcher = async ({ headers }) => {
    sent.add(headers["x-leak"]);
    return { status: 404, headers: [], body: Buffer.alloc(0) };
  };
  await home.drive(await home.catalog.get("env"), { fetcher });
  assert.deepEqual([...sent].filter(Boolean), [variable]);
});

test("each wrong call gets a problem that names its cause", async () => {
  const { next } = await get("/crawls/site/pages?limit=1");
  for (const [route, status, detail] of [
    ...["0", "1001", "-1", "1.5", "1e2", "ten"].map((limit) => [`/crawls/site/pages?limit=${limit}`, 400, /"limit"/]),
    ["/crawls/site/pages?cursor=nonsense", 400, /"cursor"/],
    [`/crawls/site/pages?cursor=${next.slice(1)}`, 400, /"cursor"/],
    [`/crawls/data/pages?cursor=${next}`, 400, /"cursor"/],
    [`/crawls/site/items?cursor=${next}`, 400, /"cursor"/],
    [`/crawls?cursor=${next}`, 400, /"cursor"/],
    ["/crawls/site/pages?outcome=bad", 400, /"outcome" must be one of ok, redirect/],
    ["/crawls/site/pages?outcom=ok", 400, /"outcom".*outcome/],
    ["/crawls/site/pages?q=a&q=b", 400, /twice/],
    ["/crawls/site/body", 400, /"url" is required/],
    [`/crawls/site/body?url=${SITE}/never`, 404, /no record/],
    [`/crawls/site/body?url=${SITE}/gone`, 404, /http-error/],
    ["/crawls/none/items", 404, /"none"/],
    ["/crawls/%ff%00", 404, /no crawl/],
    [`/crawls/${"x".repeat(5000)}`, 404, /no crawl/],
    ["/crawls/site/cancel", 405, /POST/],
    ["/nowhere", 404, /no route/],
  ]) {
    await assertProblem(api.request(route), status, detail);
  }
  await assertProblem(post("/crawls", "{"), 400, /JSON/);
  await assertProblem(post("/crawls", Buffer.from([0x7b, 0xff])), 400, /UTF-8/);
  await assertProblem(post("/crawls", JSON.stringify({ seeds: [SITE], maxPage: 1 })), 400, /maxPages/);
  await assertProblem(post("/crawls", " ".repeat(MAX_SPEC_BYTES + 1)), 413, /at most/);
});

test("a store's fault is a 503, and any other fault shows its cause only to the log", async () => {
  const logged = [];
  const failing = (error) =>
    createApi({ ...home, catalog: { get: () => Promise.reject(error) } }, { onError: (e) => logged.push(e.message) });
  await assertProblem(failing(new StoreError("disk full")).request("/crawls/site"), 503, /disk full/);
  await assertProblem(failing(new Error("inner")).request("/crawls/site"), 500, /^(?!.*inner)/);
  assert.deepEqual(logged, ["disk full", "inner"]);
});

test("real answers hold nothing that their schemas leave out", async () => {
  const crawls = (await get("/crawls")).data.map((status) => schemas.status.strict().parse(status).id);
  assert.deepEqual(crawls.slice(-2), ["data", "site"]);
  const records = (await get("/crawls/site/pages")).data.map((page) => schemas.page.strict().parse(page));
  assert.equal(records.length, TOTAL);
  const items = (await get("/crawls/data/items?name=ids")).data.map((item) => schemas.item.parse(item)._name);
  assert.deepEqual(items, ["ids", "ids", "ids"]);
});

test("the OpenAPI document has the router's routes, and each of its references resolves", async () => {
  const document = await get("/openapi.json");
  const documented = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace("{id}", ":id")}`),
  );
  const routed = api.routes.filter(({ method }) => method !== "ALL").map(({ method, path }) => `${method} ${path}`);
  assert.deepEqual(documented.sort(), routed.sort());
  const references = [...JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]*)"/g)].map((match) => match[1]);
  assert.ok(references.includes("components/schemas/Spec"));
  for (const reference of references) {
    assert.ok(
      reference.split("/").reduce((node, key) => node?.[key], document),
      reference,
    );
  }
  const limit = document.paths["/crawls/{id}/pages"].get.parameters.find(({ name }) => name === "limit");
  assert.deepEqual(
    [limit.required, limit.schema],
    [false, { type: "integer", minimum: 1, maximum: 1000, default: 100 }],
  );
});
