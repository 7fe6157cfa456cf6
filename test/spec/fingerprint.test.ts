import assert from "node:assert/strict";
import { test } from "node:test";
import { shortHash } from "../../shared/crawl/stored/keys.ts";
import { fingerprintText } from "../../shared/spec/fingerprint.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { splitSecrets } from "../../shared/spec/secrets.ts";

const seeds = ["https://a.test/"];
const stored = async (spec) => splitSecrets(await parseSpec(spec)).spec;

const RELEASED = [
  ["dcd3790244fe95b8a1de55ae", { seeds }],
  [
    "2909f64487bd1212d092b917",
    {
      extract: [{ name: "n", match: "**/a", each: "li", fields: { b: "b", all: ["i@href"] } }],
      seeds: [
        "b.test/x#/route",
        {
          url: "https://a.test/{n}/{m}",
          headers: { "X-Key": "secret" },
          json: { q: "{c}" },
          for: { n: { from: 1, to: 9, step: 2 }, m: ["a", 1], c: { first: null, next: "$.cursor" } },
          items: {
            name: "row",
            each: "$[*]",
            fields: { u: "$.u" },
            keep: ["n"],
            then: [{ url: "{u}", saveAs: "{n}.jpg" }],
          },
        },
        { url: "https://a.test/list", form: { a: [1, 2] }, next: "a.next@href" },
      ],
      ...{ depth: 2, maxPages: 3, scope: "domain", external: "check", images: true, sitemaps: true, robots: false },
      ...{ concurrency: 2, delay: [1, 2], timeout: 5, retries: 1, maxBodyBytes: 9, deadline: 60, id: "x", label: "l" },
      ...{ since: "last", maxCost: 1, include: ["**"], exclude: ["**/b"], ignoreParams: ["utm_*"], encoding: "gbk" },
      ...{ headers: { Accept: "a" }, proxy: "http://p.test", webhook: "https://h.test/", webhookSecret: "s" },
    },
  ],
];

test("the fingerprints that the first release gave are given still", async () => {
  for (const [hash, spec] of RELEASED) assert.equal(shortHash(fingerprintText(await stored(spec), 1)), hash);
});

test("a later key counts when it is set, and not at its default", async () => {
  const plain = await stored({ seeds });
  assert.notEqual(fingerprintText(await stored({ seeds, nofollow: true }), 3), fingerprintText(plain, 3));
  assert.equal(fingerprintText(await stored({ seeds, nofollow: false }), 3), fingerprintText(plain, 3));
});

test("a spec without a depth is the same as one of depth 5 only for a crawl that began under that default", async () => {
  const [plain, five] = [await stored({ seeds }), await stored({ seeds, depth: 5 })];
  assert.equal(fingerprintText(plain, 2), fingerprintText(five, 2));
  assert.notEqual(fingerprintText(plain, 3), fingerprintText(five, 3));
});
