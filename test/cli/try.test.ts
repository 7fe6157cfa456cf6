import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { scratchCli } from "../support/cli.ts";
import { html, moved, serveSite } from "../support/site.ts";

test("try fetches the first page of each rule, prints what would follow, and stores nothing", async (t) => {
  const site = await serveSite(t, {
    "/list/1": '[{"name":"no id"},{"id":7,"name":"Tea \\u009b2J"},{"id":8}]',
    "/item/7": moved("/detail/7", 302, { "set-cookie": "seen=1; Path=/" }),
    "/detail/7": ({ headers }) => `<b>${headers.cookie} ${headers["x-key"]}</b>`,
  });
  const detail = { url: "/item/{id}", headers: { "X-Key": "k" }, items: { fields: { price: "b", size: ".size" } } };
  const items = { each: "$[*]", fields: { id: "$.id", name: "$.name" }, then: [detail] };
  const cli = scratchCli(t);
  const file = cli.write("s.json", {
    seeds: [{ url: `${site.origin}/list/{n}`, for: { n: { from: 1, to: 1e9 } }, items }],
  });
  const { stdout, stderr } = await cli.ok("try", file, "--show", 4);
  assert.equal(
    stdout.replaceAll(site.origin, "").replace(/\d+ bytes/g, "n bytes"),
    `seeds[0]: GET /list/1
  ok: 200, n bytes
  3 items:
    {"id":null,"name":"no id","_url":"/list/1"}
    {"id":7,"name":"Tea \ufffd2J","_url":"/list/1"}
    {"id":8,"name":null,"_url":"/list/1"}
  requests that would follow:
    GET /list/2
    GET /list/3
    GET /item/7
    GET /item/8
    …
  1 would be skipped for a variable that is null or does not fit

seeds[0].items.then[0]: GET /detail/7
  ok: 200, n bytes
  1 item:
    {"price":"seen=1 k","size":null,"_url":"/detail/7"}

`,
  );
  assert.equal(
    stderr,
    `seeds[0].items.then[0]: the field "size" (".size") matched nothing in 1 item.
To mend it, fill in what the page shows: orbweaver learn s.json --example price=VALUE --example size=VALUE
`,
  );
  assert.deepEqual([site.asked(), readdirSync(cli.dir)], [["/detail/7", "/item/7", "/list/1"], [file]]);
});

test("try looks for a page that an extract rule matches, within robots.txt", async (t) => {
  const site = await serveSite(t, {
    "/robots.txt": "User-agent: *\nDisallow: /product/1",
    "/": html("home", "/shop", "/about"),
    "/shop": html("shop", "/product/1", "/product/2", "/product/3"),
    "*": html("a product"),
  });
  const cli = scratchCli(t);
  const file = cli.write("s.json", {
    seeds: [site.origin],
    extract: [{ match: "**/product/*", fields: { a: "title" } }],
  });
  assert.match((await cli.ok("try", file)).stdout, /2 links that would be followed.*\{"a":"a product"/s);
  assert.deepEqual(site.asked(), ["/", "/product/2", "/shop"]);
});

test("try reaches no private address that the spec does not name, and fails if no page was ok", async (t) => {
  const other = await serveSite(t, { "*": "secret" }, "127.0.0.2");
  const site = await serveSite(t, { "/": moved(`${other.origin}/`) });
  const { code, stdout } = await scratchCli(t).run("try", site.origin);
  assert.deepEqual([code, other.log], [1, []]);
  assert.match(stdout, /skipped: private-address/);
});
