import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { feature } from "../../shared/features/hooks/feature.ts";
import { openCrawl, startCrawl } from "../../shared/index.ts";
import { objectHooks } from "../../shared/threads/object-hooks.ts";
import { scratchFolder } from "../support/cli.ts";
import { html } from "../support/site.ts";

const SITE = "https://a.test";

async function crawl(t, hooks, pages, spec = {}) {
  const asked = [];
  const fetcher = (request) => {
    asked.push(request);
    return pages[request.url.slice(SITE.length)];
  };
  const started = await startCrawl({ seeds: [SITE], ...spec }, { data: scratchFolder(t), fetcher, hooks });
  const [records, items] = [{}, []];
  for await (const page of started) records[page.url.slice(SITE.length)] = page;
  for await (const item of started.items()) items.push(item);
  return { records, items, asked };
}

test("a request hook's error loses the keys in its headers, and half a word where it is cut", async () => {
  const spec = { timeout: 30 };
  const detailOf = async (body, quoted) => {
    const hooks = async () => objectHooks({ request: (request) => Promise.reject(new Error(quoted(request))) });
    const request = { url: SITE, method: "POST", headers: { "x-key": "header-key", accept: "text/html" }, body };
    const send = (await feature.stages({ spec, hooks })).sendLast(() => assert.fail("it was sent"));
    return (await send({ ...request, signal: new AbortController().signal })).detail;
  };
  const whole = ({ headers, body }) => `${Object.values(headers)} ${body}`;
  assert.match(await detailOf("n=1", whole), /^\[secret],text\/html n=1 /);
  assert.match(await detailOf("k=body-secret", ({ body }) => `${"x".repeat(288)} ${body}`), /^x+ … /);
});

describe("hooks as an object", () => {
  test("see each try but robots.txt, and each page but images and sitemaps", async (t) => {
    const seen = { request: [], page: [] };
    const hooks = {
      request({ url, headers }) {
        seen.request.push(url.slice(SITE.length));
        headers["User-Agent"] = "mine";
      },
      page: ({ url }) => void seen.page.push(url.slice(SITE.length)),
    };
    const png = { headers: { "content-type": "image/png" }, body: "png" };
    const map = { headers: { "content-type": "application/xml" }, body: "<urlset></urlset>" };
    const pages = {
      "/": `${html("", "/b.png", "/busy")}<img src=/a.png>`,
      "/a.png": png,
      "/b.png": png,
      "/sitemap.xml": map,
      "/busy": { status: 500 },
    };
    const { asked } = await crawl(t, hooks, pages, { images: true, sitemaps: true, retries: 1 });
    assert.deepEqual(seen.request.sort(), ["/", "/a.png", "/b.png", "/busy", "/busy", "/sitemap.xml"]);
    assert.deepEqual([seen.page, asked.at(-1).headers["user-agent"]], [["/"], "mine"]);
  });

  test("give links to which scope, globs and depth apply", async (t) => {
    const page = ({ url }) => ({ links: [`${url}x/#top`, "/no", "https://b.test/", "mailto:a@b.test", undefined] });
    const { records } = await crawl(
      t,
      { page },
      { "/": html("", "/dropped"), "/x/": html("") },
      { depth: 2, exclude: ["**/no"] },
    );
    assert.deepEqual(Object.keys(records), ["/", "/x/"]);
  });

  test("get the rules' items, and give items that are stored exactly", async (t) => {
    const hooks = {
      page: ({ $, items, text }) => ({ items: [...items, { html: $("p").html(), text }, { drop: true }] }),
      item: ({ _url, _name, ...item }) => (item.drop ? null : { ...item, big: 2n ** 70n, at: new Date(0) }),
    };
    const { items } = await crawl(t, hooks, { "/": "<p>é<br>" }, { extract: [{ name: "n", fields: { p: "p" } }] });
    const added = { big: 2n ** 70n, at: "1970-01-01T00:00:00.000Z", _url: `${SITE}/` };
    assert.deepEqual(items, [
      { p: "é", ...added, _name: "n" },
      { html: "é<br>", text: "<p>é<br>", ...added },
    ]);
  });

  const loop = {};
  loop.self = loop;
  const faults = [
    [{ page: () => JSON.parse("{") }, /JSON.* \(hooks\.test\.ts:\d+\)$/],
    [{ page: () => [{ a: 1 }] }, /must return \{ links, items \}/],
    [{ page: () => ({ links: "/a" }) }, /links must be a list/],
    [{ page: () => ({ items: [loop] }) }, /holds itself/],
    [{ page: () => ({ items: [{ a: Promise.resolve() }] }) }, /await missing/],
    [{ item: () => {} }, /must return an item or null, not undefined/],
    [{ page: () => new Promise(() => {}) }, /did not end within 0\.5 s/],
    [
      {
        page() {
          for (;;);
        },
      },
      /did not end within 0\.5 s/,
    ],
  ];
  for (const [hooks, detail] of faults) {
    test(`fail their page, and leave its links: ${detail.source}`, async (t) => {
      const { records, items } = await crawl(
        t,
        hooks,
        { "/": html("t", "/a") },
        { timeout: 0.5, extract: [{ fields: { t: "title" } }] },
      );
      assert.deepEqual(
        [records["/"].outcome, records["/"].reason, records["/a"].status, items],
        ["failed", "hook", 404, []],
      );
      assert.match(records["/"].detail, detail);
    });
  }

  test("send nothing if `request` fails", async (t) => {
    for (const [request, detail] of [
      [(request) => Object.assign(request, { url: "https://b.test/" }), /read only property 'url'/],
      [({ headers }) => Object.assign(headers, { x: "a\r\nb: c" }), /"x" has a line break/],
    ]) {
      const { records, asked } = await crawl(t, { request }, { "/": "" }, { robots: false });
      assert.deepEqual([records["/"].reason, asked], ["hook", []]);
      assert.match(records["/"].detail, detail);
    }
  });

  test("are checked, and a crawl does not go on without them", async (t) => {
    const options = { data: scratchFolder(t), fetcher: {} };
    await assert.rejects(
      startCrawl(SITE, { ...options, hooks: { items() {} } }),
      /"items" is no hook \(did you mean "item"/,
    );
    const hooks = { page() {} };
    const { id } = await startCrawl(SITE, { ...options, hooks });
    await assert.rejects((await openCrawl(id, options)).wait(), /only openCrawl with the option "hooks"/);
    assert.equal((await (await openCrawl(id, { ...options, hooks })).wait()).state, "finished");
  });
});

test("a request hook's key follows no redirect or image to another host, and is not stored", async (t) => {
  const KEY = "k-0123456789abcdef";
  const asked = [];
  const fetcher = ({ url, headers }) => {
    asked.push([url, headers["x-key"]]);
    if (url === `${SITE}/`) return `${html("", "/out")}<img src="https://cdn.test/a.png">`;
    const location = `https://b.test/?key=${headers["x-key"]}`;
    return url === `${SITE}/out` ? { status: 302, headers: { location } } : html("other");
  };
  const hooks = {
    request({ url, headers }) {
      if (url.startsWith(SITE)) headers["x-key"] = KEY;
    },
  };
  const spec = { seeds: [SITE], scope: "any", images: true, robots: false };
  const started = await startCrawl(spec, { data: scratchFolder(t), fetcher, hooks });
  const records = [];
  for await (const page of started) records.push(page);
  assert.deepEqual(asked.map(([url, key]) => `${new URL(url).host} ${key}`).sort(), [
    `a.test ${KEY}`,
    `a.test ${KEY}`,
    "b.test undefined",
    "cdn.test undefined",
  ]);
  assert.doesNotMatch(JSON.stringify(records), new RegExp(KEY));
});
