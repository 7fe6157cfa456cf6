import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { UsageError } from "../../shared/errors.ts";
import { specJsonSchema } from "../../shared/spec/parse/json-schema.ts";
import { MAX_SPEC_BYTES, parseSpec, parseSpecText } from "../../shared/spec/parse/parse.ts";
import { specSchema } from "../../shared/spec/schema.ts";
import { splitSecrets } from "../../shared/spec/secrets.ts";

const seeds = ["https://a.example/"];
const seed = (rule) => ({ seeds: [{ url: "https://a.example/", ...rule }] });
const fields = (fields, each) => ({ seeds, extract: [{ each, fields }] });
const nested = (child) => seed({ items: { fields: { id: "$.id" }, then: [child] } });
const refusal = (promise) =>
  promise.then(
    (spec) => assert.fail(`accepted as ${JSON.stringify(spec)}`),
    (error) => (error instanceof UsageError ? error.message : Promise.reject(error)),
  );

test("a bare URL is a whole spec, with the defaults filled in", async () => {
  assert.deepEqual(await parseSpecText(" example.com\n"), {
    seeds: ["https://example.com/"],
    scope: "host",
    external: "ignore",
    images: false,
    sitemaps: false,
    robots: true,
    concurrency: 8,
    delay: 0,
    timeout: 30,
    retries: 3,
    maxBodyBytes: 52428800,
    deadline: 604800,
  });
});

test("seeds become canonical, and one without a scheme is https unless it is near", async () => {
  const typed = [
    "localhost:8080/a",
    "HTTP://A.example:80/B#top",
    "例え.jp/é",
    "10.0.0.1",
    "[::1]:81",
    "\u200ba.example?q=@x ",
  ];
  assert.deepEqual((await parseSpec({ seeds: typed })).seeds, [
    "http://localhost:8080/a",
    "http://a.example/B",
    "https://xn--r8jz45g.jp/%C3%A9",
    "https://10.0.0.1/",
    "http://[::1]:81/",
    "https://a.example/?q=@x",
  ]);
});

test("a wrong spec is refused with the key and the cause", async () => {
  const paged = (page) => seed({ url: "https://a.example/{page}", for: { page } });
  for (const [spec, expected] of [
    [{ seeds, maxPage: 3 }, /^unknown key "maxPage" \(did you mean "maxPages"\?\)$/],
    [{ seeds, max_depth: 3 }, /did you mean "depth"/],
    [{ seed: seeds }, /^unknown key "seed" \(did you mean "seeds"\?\)$/],
    [seed({ itmes: {} }), /^seeds\[0\]: unknown key "itmes" \(did you mean "items"/],
    [JSON.parse('{"seeds":["a.example"],"__proto__":{"depth":1}}'), /unknown key "__proto__"/],
    [{}, /"seeds" is missing/],
    [[], /expected a mapping/],
    [{ seeds: [] }, /^seeds: expected at least one entry/],
    [{ seeds, depth: -1 }, /^depth: expected a whole number from 0 to 100,000, but got -1$/],
    [{ seeds, depth: 1.5 }, /^depth: expected a whole number/],
    [{ seeds, retries: null }, /^retries: .* got nothing/],
    [{ seeds, exclude: ["htps://a.test/**"] }, /^exclude: the glob "htps.*can match no http or https URL/],
    [{ seeds, timeout: 601 }, /^timeout: .* from 0.001 to 600/],
    [{ seeds, concurrency: 1001 }, /^concurrency/],
    [{ seeds, maxBodyBytes: 2 ** 28 + 1 }, /^maxBodyBytes/],
    [{ seeds, delay: [1, 3601] }, /^delay\[1\]/],
    [{ seeds, delay: [2, 1] }, /smaller number first/],
    [{ seeds, delay: [1] }, /range of two/],
    [{ seeds, scope: "site" }, /one of host, domain, prefix, any/],
    [{ seeds, id: "../x" }, /^id: /],
    [{ seeds, id: "last" }, /^id: /],
    [{ seeds, include: Array(1001).fill("*") }, /^include: expected at most 1,000 entries/],
    [{ seeds, encoding: "klingon" }, /"klingon" is not a charset/],
    [{ seeds, webhookSecret: "k" }, /no webhook/],
    [{ seeds: ["ftp://a.example/"] }, /"ftp:\/\/a.example\/" is not an http or https URL/],
    [{ seeds: ["docs"] }, /"docs" is not a URL/],
    [{ seeds: ["https://a.example/ https://b.example/"] }, /more than one URL/],
    [{ seeds: ["https://a.example,b.example"] }, /is not a URL/],
    [{ seeds: ["https://me:pw@a.example/"] }, /Authorization header/],
    [{ seeds: ["\u001b[2J"] }, /^seeds\[0\]: "\\u001b\[2J"/],
    [{ seeds, headers: { "Content-Length": "1" } }, /set by the HTTP client/],
    [{ seeds, headers: { a: "1", A: "2" } }, /given twice/],
    [seed({ url: "https://a.example/{pgae}", for: { page: [1] } }), /^[^\n]*\{pgae\} \(did you mean "page"[^\n]*$/],
    [seed({ for: { page: [1] }, saveAs: "{page}" }), /neither the URL nor the body/],
    [seed({ url: "https://a.example/#{page}", for: { page: [1] } }), /neither the URL nor the body/],
    [paged({ from: 5, to: 1 }), /never gets from 5 to 1/],
    [paged({ from: 1, to: 5, step: 0 }), /step cannot be 0/],
    [paged({ from: 1 }), /"to" is missing/],
    [paged({ from: 1, to: 5, until: "empty" }), /needs items/],
    [paged({ from: 1, to: 2 ** 52 }), /over 10\^15/],
    [paged([".."]), /URL is not valid/],
    [seed({ url: "https://a.example/{p}", next: "$.n", for: { p: { first: 1, next: "$.p" } } }), /only one of/],
    [seed({ url: "{site}/x", for: { site: ["a.example"] } }), /only where it stands alone/],
    [seed({ url: "/relative" }), /is not a URL/],
    [seed({ method: "GET", form: { a: 1 } }), /GET has no body/],
    [seed({ form: {}, json: {} }), /not both/],
    [seed({ json: { a: Array(3).fill("x".repeat(50_000)) } }), /larger than 128 KB/],
    [seed({ json: { at: new Date(0) } }), /expected a JSON value/],
    [seed({ saveAs: "../up.jpg" }), /inside the export's folder/],
    [seed({ saveAs: "/etc/x" }), /inside the export's folder/],
    [nested({ url: "/x", headers: { "X-Id": "{id}" } }), /not filled in headers/],
    [nested({ url: "/x", items: { keep: ["di"], fields: { a: "b" } } }), /keep\[0\]: nothing defines "di"/],
    [seed({ items: { fields: { "a.id": "a" }, then: [{ url: "/{a.id}" }] } }), /then\[0\]: rename the field "a.id"/],
    [fields({}), /at least one entry/],
    [fields({ a: "h2[" }), /^extract\[0\].fields.a: "h2\[" is not a CSS selector/],
    [fields({ a: "li:first :bogus" }), /not a CSS selector/],
    [fields({ a: "li:nth-child(x)" }), /not a CSS selector/],
    [fields({ a: "ul >" }), /combinator/],
    [fields({ a: "a::text" }), /selector alone gives the text/],
    [fields({ a: "$.a[" }), /not a JSONPath/],
    [fields({ a: "title" }, "$[*]"), /either JSON or markup/],
    [fields({ a: "b" }, "a@href"), /not an attribute/],
    [fields({ a: ["b", "c"] }), /list of one/],
    [fields({ _url: "b" }), /have this key already/],
  ]) {
    assert.match(await refusal(parseSpec(spec)), expected);
  }
});

test("an error never repeats a secret", async () => {
  for (const spec of [
    { seeds, headers: { Authorization: "Bearer s3cret\r\nX: y" } },
    { seeds, headers: { Authorization: "s3cret 密" } },
    { seeds, headers: { "Authorization: s3cret": null } },
    { seeds, headers: { "Authorization s3cret": "" } },
    { seeds, headers: "Authorization: s3cret" },
    { seeds, headers: { Cookie: "s3cret".repeat(20_000) } },
    { seeds, proxy: "socks4://me:s3cret@p.example" },
    { seeds, proxy: ["http://me:s3cret/x@p.example"] },
    { seeds, "proxy:http://me:s3cret@p.example": null },
    { seeds, webhook: "htp://hooks.example/s3cret" },
    { seeds: ["https://me:s3cret@a.example"] },
    { seeds: ["https://s3cret@a.example"] },
    { seeds: ["me:s3cret@a.example"] },
    seed({ url: "https://me:s3cret@a.example/" }),
    seed({ headers: { Cookie: "s3cret\0" } }),
  ]) {
    assert.doesNotMatch(await refusal(parseSpec(spec)), /s3cret/);
  }
  for (const text of ['{"headers":{"a":s3cret}}', "headers:\n  a: s3cret", "{a: s3cret}"]) {
    assert.doesNotMatch(await refusal(parseSpecText(text)), /s3cret/);
  }
});

test("the same spec, written another way, comes out the same", async () => {
  const items = { fields: { z: "$.z", a: "$.a" }, each: "$[*]" };
  const one = await parseSpec({
    $schema: "./spec.schema.json",
    headers: { B: "2", a: 1 },
    include: [],
    delay: [1, 1],
    proxy: "p.example:8080",
    seeds: [{ items, for: { q: [1], p: { step: 1, to: 2, from: 1 } }, json: ["{p}", "{q}"], url: "a.example/" }],
  });
  const rule = {
    url: "https://a.example/",
    method: "post",
    json: ["{p}", "{q}"],
    for: { p: { from: 1, to: 2 }, q: [1] },
  };
  const other = await parseSpec({
    seeds: [{ ...rule, items: { each: items.each, fields: items.fields } }],
    delay: 1,
    proxy: ["http://p.example:8080/"],
    headers: { a: "1", B: "2" },
  });
  assert.equal(JSON.stringify(one), JSON.stringify(other));
  assert.deepEqual(Object.keys(one.seeds[0].items.fields), ["z", "a"]);
  assert.deepEqual(await parseSpecText(JSON.stringify(one)), one);
});

test("a spec that arrives as data reads no environment, and its input is left unchanged", async () => {
  const input = { seeds: [{ url: "a.example" }], headers: { A: `$\{PATH}` } };
  const before = structuredClone(input);
  assert.deepEqual((await parseSpec(input)).headers, { A: `$\{PATH}` });
  assert.deepEqual(input, before);
});

test("size, nesting and cycles are refused", async () => {
  const cycle = { url: "https://a.example/", items: { fields: { a: "b" }, then: [] } };
  cycle.items.then.push(cycle);
  assert.match(await refusal(parseSpec({ seeds: [cycle] })), /nested more than 64/);
  assert.match(await refusal(parseSpecText("[".repeat(100_000))), /nested more than/);
  assert.match(await refusal(parseSpecText(" ".repeat(MAX_SPEC_BYTES + 1))), /larger than 4 MB/);
  assert.match(await refusal(parseSpec(seed({ json: Array(2000).fill("x".repeat(60_000)) }))), /more than 64 MB/);
  assert.equal((await refusal(parseSpec({ seeds: Array(50).fill("?") }))).split("\n").length, 10);
});

test("any value under any key is refused as a wrong spec, or gives one that zod accepts and that is stable", async () => {
  const under = (keys) => fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const inputs = fc.oneof(
    under(Object.keys(specSchema.shape)).map((keys) => ({ seeds, ...keys })),
    under(["url", "method", "headers", "form", "json", "for", "next", "items", "saveAs"]).map(seed),
  );
  const property = fc.asyncProperty(inputs, async (input) => {
    const spec = await parseSpec(input).catch((error) => assert.ok(error instanceof UsageError, error));
    if (!spec) return;
    assert.equal(specSchema.safeParse(spec).error, undefined);
    assert.equal(JSON.stringify(await parseSpecText(JSON.stringify(spec))), JSON.stringify(spec));
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
});

test("secrets are split off at every level, and changing them leaves the same spec", async () => {
  const split = async (secret) =>
    splitSecrets(
      await parseSpec({
        ...nested({ url: "/{id}", headers: { "X-Key": secret } }),
        headers: { Cookie: secret },
        proxy: `http://me:${secret}@p.example`,
        webhook: "hooks.example/done",
        webhookSecret: secret,
      }),
    );
  const { spec, ...hidden } = await split("s3cret");
  assert.deepEqual(spec, (await split("other")).spec);
  assert.deepEqual(hidden, {
    secrets: {
      headers: { cookie: "s3cret" },
      requestHeaders: { "seeds.0.items.then.0": { "x-key": "s3cret" } },
      spellings: { "": ["Cookie"], "seeds.0.items.then.0": ["X-Key"] },
      proxies: ["http://me:s3cret@p.example"],
    },
    webhookSecret: "s3cret",
  });
});

test("spec.schema.json is current (`npm run schema` writes it)", () => {
  const read = (file) => readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
  assert.deepEqual(JSON.parse(read("spec.schema.json")), specJsonSchema());
});
