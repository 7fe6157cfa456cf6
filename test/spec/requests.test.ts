import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { extractItems } from "../../shared/extract/items.ts";
import { parseSpec, parseSpecText } from "../../shared/spec/parse/parse.ts";
import { followsLinks, namedOrigins, unfold } from "../../shared/spec/requests.ts";

const ROOT = { place: "seeds.0" };
const urls = ({ requests }) => requests.map(({ url }) => url);
const seedRequests = async (rule, offset = 0, limit = 100) =>
  unfold(await parseSpec({ seeds: [rule] }), ROOT, offset, limit);
const answer = (spec, { url, details }, body) =>
  extractItems(spec, { url, body: Buffer.from(typeof body === "string" ? body : JSON.stringify(body)) }, details);

/** What a nested rule makes of a site's value for {v}. */
async function withValue(child) {
  const spec = await parseSpec({
    seeds: [{ url: "https://a.example/dir/list", items: { fields: { v: "$.v" }, then: [child] } }],
  });
  return async (v) => {
    const { calls } = await answer(spec, unfold(spec, ROOT, 0, 1).requests[0], { v });
    return unfold(spec, calls[0], 0, 100);
  };
}

test("loops multiply, and any window of a billion comes without the rest", async () => {
  const rule = { url: "https://a.example/{kind}/{n}", for: { kind: ["a b", "c"], n: { from: 1, to: 1e9 } } };
  assert.deepEqual(await seedRequests(rule, 1e9 - 1, 2), {
    requests: [{ url: "https://a.example/a%20b/1000000000" }, { url: "https://a.example/c/1" }],
    skipped: 0,
    more: true,
  });
  assert.equal((await seedRequests(rule, 2e9 - 1, 5)).more, false);
  const down = { url: "https://a.example/{n}", for: { n: { from: 5, to: 0, step: -2 } } };
  assert.deepEqual(urls(await seedRequests(down)), [
    "https://a.example/5",
    "https://a.example/3",
    "https://a.example/1",
  ]);
});

test("only {name} is a variable, and a whole JSON value keeps its type", async () => {
  const json = { query: "{ user(n: {n}) {{id}} }", n: "{n}", list: ["{n}", null], "k{n}": "{1} {}" };
  const [{ details }] = (await seedRequests({ url: "a.example", json, for: { n: [7] } })).requests;
  assert.deepEqual(details, {
    ...ROOT,
    method: "POST",
    body: '{"query":"{ user(n: 7) {id} }","n":7,"list":[7,null],"k7":"{1} {}"}',
    contentType: "application/json",
  });
});

test("a spec's own big integers and __proto__ keys reach the request, also after it is stored", async () => {
  const rule = '"url":"a.example/{id}","json":{"__proto__":"{id}","b":-9007199254740993}';
  const spec = await parseSpecText(`{"seeds":[{${rule},"for":{"id":[7234567890123456789]}}]}`);
  const [{ url, details }] = unfold(JSON.parse(JSON.stringify(spec)), ROOT, 0, 1).requests;
  assert.equal(url, "https://a.example/7234567890123456789");
  assert.equal(details.body, '{"__proto__":7234567890123456789,"b":-9007199254740993}');
});

test("a site's text stays text in a path, query, form, JSON body and file name", async () => {
  const form = await withValue({ url: "/p/{v}/x?q={v}&z=1", form: { a: "{v}", z: 1 }, saveAs: "pics/{v}/{v}.jpg" });
  const json = await withValue({ url: "/p", json: { a: "<{v}>" } });
  const piece = fc.constantFrom(..."/\\?#&=%+ .\"'{}@:\n\0é图😀", "..", "%2e", "{v}", "$&");
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 5 }), async (pieces) => {
    const v = pieces.join("");
    assert.deepEqual(JSON.parse((await json(v)).requests[0].details.body), { a: `<${v}>` });
    const { requests, skipped } = await form(v);
    if (v === "." || v === "..") return assert.deepEqual([requests, skipped], [[], 1]);
    const [{ url, details }] = requests;
    const { host, pathname, searchParams } = new URL(url);
    assert.deepEqual([host, pathname.split("/").map(decodeURIComponent)], ["a.example", ["", "p", v, "x"]]);
    assert.deepEqual(Object.fromEntries(searchParams), { q: v, z: "1" });
    assert.deepEqual(Object.fromEntries(new URLSearchParams(details.body)), { a: v, z: "1" });
    assert.match(details.saveAs, /^pics\/(?!\.\.?\/)[^/\\\n]+\/[^/\\\n]*\.jpg$/);
  });
  await fc.assert(property, { seed: 1, numRuns: 400, examples: [[[".."]], [["."]], [[]]] });
});

test("a site's text cannot move a request off the host that the template gives", async () => {
  for (const [url, cases] of Object.entries({
    "https://{v}.a.example/": {
      cdn1: "https://cdn1.a.example/",
      "b.example/": null,
      "b.example#": null,
      "x@b": null,
      "": null,
    },
    "https://a.example{v}": {
      "/p?q=1": "https://a.example/p?q=1",
      ".b.example": null,
      "@b.example": null,
      ":81": null,
    },
    "/{v}/b.example": { "": "https://a.example//b.example" },
    "./{v}": { "https://b.example": "https://a.example/dir/https%3A%2F%2Fb.example" },
    "show.php?id={v}": { "\ud800": "https://a.example/dir/show.php?id=%EF%BF%BD" },
    "img.example/{v}": { 1: "https://img.example/1" },
  })) {
    const fill = await withValue({ url });
    for (const [v, expected] of Object.entries(cases))
      assert.equal(urls(await fill(v))[0] ?? null, expected, `${url} ${v}`);
  }
});

test("a whole variable is a URL, a list of them is several, and what is none is counted", async () => {
  const fill = await withValue({ url: "{v}" });
  assert.deepEqual(await fill(["../a?b=c#d", "mailto:x@a.example", "//b.example", null, " "]), {
    requests: ["https://a.example/a?b=c", "https://b.example/"].map((url) => ({
      url,
      parent: "https://a.example/dir/list",
    })),
    skipped: 3,
    more: false,
  });
  for (const v of [null, [], {}, "javascript:void(0)"]) assert.equal((await fill(v)).skipped, 1);
});

test("a value that spoils a whole range ends it at once", async () => {
  const fill = await withValue({ url: "/{v}/{n}", for: { n: { from: 1, to: 1e9 } } });
  for (const v of [null, ".."]) assert.deepEqual(await fill(v), { requests: [], skipped: 1e9, more: false });
  assert.equal((await (await withValue({ url: "/", form: { a: "{v}" } }))("x".repeat(200_000))).skipped, 1);
});

test("variables reach every level, resolve against their own page, and travel only where needed", async () => {
  const last = { url: "{photo}", items: { keep: ["page", "note"], fields: { x: "$.x" } } };
  const middle = { url: "https://b.example/{id}", items: { fields: { unused: "$.x" }, then: [last] } };
  const fields = { id: "$.id", photo: "$.photo", note: "$.note", essay: "$.essay" };
  const spec = await parseSpec({
    seeds: [{ url: "a.example/{page}/", for: { page: [3] }, items: { fields, then: [middle] } }],
  });
  const one = await answer(spec, unfold(spec, ROOT, 0, 1).requests[0], { id: 1, photo: "p.json", essay: "lengthy" });
  assert.doesNotMatch(JSON.stringify(one.calls), /lengthy/);
  const two = await answer(spec, unfold(spec, one.calls[0], 0, 1).requests[0], {});
  const three = await answer(spec, unfold(spec, two.calls[0], 0, 1).requests[0], { x: 1 });
  assert.deepEqual(three.items, ['{"page":3,"note":null,"x":1,"_url":"https://a.example/3/p.json"}']);
});

/** Follows a rule's first request through these answers, and gives every request made. */
async function runOf(rule, bodies) {
  const spec = await parseSpec({ seeds: [rule] });
  const { requests } = unfold(spec, ROOT, 0, 100);
  assert.equal(requests.length, 1);
  for (const body of bodies) requests.push(...(await answer(spec, requests.at(-1), body)).following);
  return requests.map(({ url, details }) => details.body ?? url.replace("https://a.example", ""));
}

test("in-order loops stop at an empty page, at the end of the range, and at an empty cursor", async () => {
  const until = (until, items) => ({ url: "a.example/{n}", for: { n: { from: 1, to: 3, until } }, items });
  const each = { each: "$[*]", fields: { a: "$" } };
  assert.deepEqual(await runOf(until("empty", each), [[1], []]), ["/1", "/2"]);
  assert.deepEqual(await runOf(until("empty", each), [[1], [2], [3]]), ["/1", "/2", "/3"]);
  assert.deepEqual(await runOf(until("empty", { fields: { a: "$.a" } }), [{ a: 0 }, {}]), ["/1", "/2"]);
  assert.deepEqual(await runOf(until("missing", each), [[], "<html>", []]), ["/1", "/2", "/3"]);

  const cursor = { url: "a.example", json: { after: "{c}" }, for: { c: { first: null, next: "$.c" } } };
  for (const end of [{}, { c: null }, { c: "" }, { c: false }, { c: [] }]) {
    const bodies = await runOf(cursor, ['{"c":7234567890123456789}', { c: [1, "x"] }, end]);
    assert.deepEqual(bodies, ['{"after":null}', '{"after":7234567890123456789}', '{"after":[1,"x"]}']);
  }
});

test("next repeats the request at another URL, even after a redirect made it a GET", async () => {
  const spec = await parseSpec({
    seeds: [{ url: "a.example/s", form: { q: "{q}" }, for: { q: ["x"] }, next: "a@href" }],
  });
  const [{ details }] = unfold(spec, ROOT, 0, 1).requests;
  const redirected = { url: "https://a.example/r/1", details: { place: details.place, vars: details.vars } };
  const { following } = await answer(spec, redirected, "<a href=2#top>more</a>");
  assert.deepEqual(following, [{ url: "https://a.example/r/2", parent: "https://a.example/r/1", details }]);
});

test("the named origins are those that the spec spells out", async () => {
  const then = [
    { url: "{link}" },
    { url: "https://{link}.site.example/" },
    { url: "https://{lang}.img.example/{link}" },
    { url: "https://files.example{link}" },
    { url: "/relative" },
  ];
  const spec = await parseSpec({
    seeds: [
      "http://a.example:81/x",
      { url: "{site}", for: { site: ["b.example", "http://c.example/x"] } },
      { url: "https://{lang}.d.example/", for: { lang: ["de", "fr"] }, items: { fields: { link: "a@href" }, then } },
    ],
    proxy: "proxy.example:1",
    webhook: "hook.example",
  });
  const secure = ["b", "de.d", "fr.d", "de.img", "fr.img", "files"].map((name) => `https://${name}.example`);
  assert.deepEqual(namedOrigins(spec).sort(), ["http://a.example:81", "http://c.example", ...secure].sort());
  assert.deepEqual(
    [0, 1, 2].map((index) => followsLinks(spec, `seeds.${index}`)),
    [true, true, false],
  );
});
