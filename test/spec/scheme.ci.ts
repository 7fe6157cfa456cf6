import assert from "node:assert/strict";
import { test } from "node:test";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";

test("an address without a scheme is http on this machine and on a private network's own ports, and else https", async () => {
  const schemes = {
    http: ["localhost", "LOCALHOST:3000/a", "app.localhost", "127.0.0.1:8080", "0.0.0.0:8000", "[::1]", "web:3000"],
    https: ["localhost:8443", "127.0.0.1:443", "10.0.0.5", "wiki.corp", "a.example:8080", "127.0.0.1.example:3000"],
  };
  schemes.http.push("192.168.1.5:8080", "nas.local:5000", "a.example:80");
  for (const [scheme, addresses] of Object.entries(schemes)) {
    for (const url of addresses) {
      const [seed, request] = (await parseSpec({ seeds: [url, { url, form: { a: 1 } }] })).seeds;
      for (const read of [seed, request.url]) assert.equal(new URL(read).protocol, `${scheme}:`, url);
    }
  }
});

test("a local server is crawled and read back by its host and port alone", async (t) => {
  const site = await serveSite(t, { "/": html("Home") });
  const { host } = new URL(site.origin);
  const { results, status } = await crawlSite(t, site, { seeds: [host] });
  assert.deepEqual([status.counts.ok, status.warnings], [1, []]);
  assert.equal((await results.find(host)).record.title, "Home");
});

test("a seed that is https on a port without TLS is told the address to crawl", async (t) => {
  const site = await serveSite(t, { "/": html("Home") });
  const { status } = await crawlSite(t, site, { seeds: [site.origin.replace("http:", "https:")], retries: 0 });
  assert.ok(status.warnings[0].remedy.startsWith(`If the server has no TLS, crawl ${site.origin}/ instead.`));
});
