import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { scratchCli } from "../support/cli.ts";
import { html, serveSite } from "../support/site.ts";

const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
const ENDLESS = `${"spade ".repeat(20)}(new)`;
const words = { each: "$.rows[?match(@, '([a-z]+ ?)*')]", fields: { name: "$" } };
const timeout = 2;

describe("what a user wrote runs where it can be stopped", { concurrency: true }, () => {
  test("a pattern that never ends costs its page's items, the run goes on, and retry asks again", async (t) => {
    const site = await serveSite(t, {
      "/1": ({ nth }) => json({ rows: [nth === 1 ? ENDLESS : "hoe"], next: "/2" }),
      "/2": json({ rows: ["rake"] }),
    });
    const cli = scratchCli(t);
    await cli.ok(
      "crawl",
      cli.write("spec.json", { seeds: [{ url: `${site.origin}/1`, items: words, next: "$.next" }], timeout }),
    );
    const { outcome, reason, detail } = (await cli.exported("pages")).find(({ url }) => url.endsWith("/1"));
    assert.deepEqual(
      [outcome, reason, detail, site.hits("/1")],
      ["failed", "too-slow", "the rules did not end within 2 s", 1],
    );
    await cli.ok("retry");
    assert.deepEqual((await cli.exported("items")).map(({ name }) => name).sort(), ["hoe", "rake"]);
    assert.equal(site.hits("/2"), 1);
  });

  test("try and export items --spec name the page and go on", async (t) => {
    const site = await serveSite(t, { "/a": json({ rows: [ENDLESS] }), "/b": json({ rows: ["rake"] }) });
    const cli = scratchCli(t);
    const seeds = [`${site.origin}/a`, `${site.origin}/b`];
    const spec = cli.write("spec.json", { seeds, extract: [words], timeout });
    await cli.ok("crawl", ...seeds, "--timeout", timeout);
    const [tried, exported] = await Promise.all([cli.run("try", spec), cli.ok("export", "items", "--spec", spec)]);
    assert.match(tried.stdout, /failed: 200, too-slow/);
    assert.equal(JSON.parse(exported.stdout).name, "rake");
    assert.match(exported.stderr, /\/a: the rules did not end within 2 s/);
  });

  test("the pages that wait beside one that never ends each give their item once", async (t) => {
    const names = Array.from({ length: 40 }, (_, n) => "x".repeat(n + 1));
    const pages = Object.fromEntries(names.map((name, n) => [`/${n}`, json({ rows: [n === 20 ? ENDLESS : name] })]));
    const site = await serveSite(t, pages);
    const cli = scratchCli(t);
    const seeds = Object.keys(pages).map((path) => site.origin + path);
    await cli.ok("crawl", cli.write("spec.json", { seeds, extract: [words], timeout, concurrency: 40 }));
    const failed = (await cli.exported("pages")).filter(({ outcome }) => outcome !== "ok");
    assert.deepEqual(
      failed.map(({ url, reason }) => [url, reason]),
      [[`${site.origin}/20`, "too-slow"]],
    );
    assert.deepEqual((await cli.exported("items")).map(({ name }) => name).sort(), names.toSpliced(20, 1));
  });

  test("a rule that is stopped leaves the page's links", async (t) => {
    const site = await serveSite(t, { "/": `${html("root", "/a")}<li>${ENDLESS}</li>`, "/a": html("leaf") });
    const cli = scratchCli(t);
    await cli.ok(
      "crawl",
      cli.write("spec.json", {
        seeds: [site.origin],
        extract: [{ fields: { x: { select: "li", regex: "^([a-z]+ ?)*$" } } }],
        timeout,
      }),
    );
    const pages = await cli.exported("pages");
    assert.deepEqual(pages.map(({ reason }) => reason).sort(), ["too-slow", undefined]);
  });
});
