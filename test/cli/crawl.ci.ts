import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { pageLine } from "../../cli/terminal/progress.ts";
import { BIN, scratchCli, scratchFolder } from "../support/cli.ts";
import { html, serveSite, waitFor } from "../support/site.ts";

const run = promisify(execFile);
const fan = (count) => html("root", ...Array.from({ length: count }, (_, n) => `/${n}`));

test("a site's text cannot act on the terminal", () => {
  const line = pageLine({ url: "http://a.test/", outcome: "ok", title: '\x1b[2J\x9b"a"\r\u202eb' });
  assert.equal(line, 'found: http://a.test/ "\ufffd[2J\ufffd\\"a\\"\ufffd\ufffdb"');
});

describe("the command line", { concurrency: 3 }, () => {
  test("npm start crawls the bundled site", async (t) => {
    const demo = fileURLToPath(new URL("../../examples/demo.mjs", import.meta.url));
    const { stdout, stderr } = await run(process.execPath, [demo], { cwd: scratchFolder(t) });
    assert.deepEqual(
      stdout
        .replace(/http:[^ ]*\//g, "")
        .trim()
        .split("\n")
        .sort(),
      [
        'found:  "Orb webs"',
        'found: building.html "Building a web"',
        'found: shop-2.html "Shop, page 2"',
        'found: shop.html "Shop"',
        'found: silk.html "Silk"',
        "found: web.svg",
        "not found: mending.html",
      ],
    );
    assert.match(stderr, /7 URLs: 6 ok, 1 HTTP error[\s\S]*Results: .*crawls\.db[\s\S]*orbweaver export pages/);
  });

  test("a crawl can be listed, read and deleted, and its summary names the limit", async (t) => {
    const site = await serveSite(t, { "/": fan(2) });
    const cli = scratchCli(t);
    assert.match(
      (await cli.ok("crawl", site.origin, "--id", "one", "--max-pages", 2)).stderr,
      /Cut short by maxPages \(2\)/,
    );
    assert.match((await cli.ok("list")).stdout, /^one +finished .* 2 +1 +0 +0$/m);
    assert.equal((await cli.ok("cat", site.origin)).stdout, fan(2));
    assert.match((await cli.run("cat", `${site.origin}/0`)).stderr, /no body.*not found/);
    await cli.ok("delete", "one");
    const { code, stderr } = await cli.run("status", "one");
    assert.deepEqual([code, stderr], [2, 'error: there is no crawl "one"\n']);
  });

  test("a seed that robots.txt blocks is named", async (t) => {
    const site = await serveSite(t, { "/robots.txt": "User-agent: *\nDisallow: /" });
    const { code, stderr } = await scratchCli(t).run("crawl", site.origin);
    assert.equal(code, 1);
    assert.match(stderr, /The seed .* was not crawled: robots\.txt disallows it[\s\S]*--no-robots/);
  });

  test("broken links are named, retry is offered only where it may help, and resume repeats no line", async (t) => {
    const site = await serveSite(t, { "/": fan(2), "/0": ({ nth }) => (nth > 1 ? html("back") : { status: 503 }) });
    const cli = scratchCli(t);
    const { code, stderr } = await cli.run("crawl", site.origin, "--retries", 0, "--fail-on", "broken");
    assert.equal(code, 1);
    assert.match(stderr, /orbweaver retry[\s\S]*2 broken links:[\s\S]*\/0 \(503\)/);
    const retried = await cli.ok("retry");
    assert.equal(retried.stdout, `found: ${site.origin}/0 "back"\n`);
    assert.doesNotMatch(retried.stderr, /orbweaver retry/);
    assert.equal((await cli.ok("resume")).stdout, "");
  });

  test("a sitemap alone does not make up for a missing seed", async (t) => {
    const site = await serveSite(t, { "/sitemap.xml": { type: "text/xml", body: "<urlset></urlset>" }, "/a": "a" });
    const cli = scratchCli(t);
    const codeFor = async (seed) => (await cli.run("crawl", site.origin + seed, "--sitemaps")).code;
    assert.deepEqual(await Promise.all(["/typo", "/a"].map(codeFor)), [1, 0]);
  });

  test("two processes on one crawl ask for nothing twice", async (t) => {
    const site = await serveSite(t, { "/": fan(80), "*": { body: html("leaf"), delay: 100 } });
    const cli = scratchCli(t);
    const both = await Promise.all([1, 2].map(() => cli.ok("crawl", site.origin, "--id", "x")));
    for (const { stderr } of both) assert.match(stderr, /81 URLs: 81 ok/);
    assert.deepEqual([site.asked().length, site.hits("/robots.txt")], [81, 1]);
  });

  for (const [signal, code] of [
    ["SIGKILL", null],
    ["SIGINT", 130],
  ]) {
    test(`after ${signal} a crawl resumes to exact counts`, async (t) => {
      const site = await serveSite(t, { "/": fan(100), "*": { body: html("leaf"), delay: 100 } });
      const cli = scratchCli(t);
      const { child, done } = cli.start("crawl", site.origin);
      await waitFor(() => site.log.length > 20);
      child.kill(signal);
      assert.equal((await done).code, code);
      if (code) assert.match((await cli.ok("status")).stdout, /has not finished[\s\S]*orbweaver resume/);
      assert.match((await cli.ok("resume")).stderr, /101 URLs: 101 ok/);
      assert.equal(new Set((await cli.exported("pages")).map(({ url }) => url)).size, 101);
    });
  }

  test("a disk that takes no more gives a clear error, and the crawl resumes whole", async (t) => {
    const site = await serveSite(t, {
      "*": ({ url }) => html(url, ...(url.length < 5 ? [`${url}a`, `${url}b`, `${url}c`] : [])),
    });
    const cli = scratchCli(t);
    // Past this file size, writes fail as they do on a full disk.
    const script = 'ulimit -f 600; exec "$0" "$@"';
    const full = await run("sh", ["-c", script, process.execPath, BIN, "crawl", site.origin, "--data", cli.dir]).catch(
      (error) => error,
    );
    assert.equal(full.code, 1);
    assert.match(full.stderr, /the disk is full[\s\S]*orbweaver resume/);
    assert.match((await cli.ok("resume", "--data", cli.dir)).stderr, /121 URLs: 121 ok/);
    assert.equal((await cli.exported("pages", "--data", cli.dir)).length, 121);
  });

  test("selectors give the same items once they run in threads", async (t) => {
    const rows = "<li><b>tea</b><i>x</i></li>".repeat(3000);
    const site = await serveSite(t, { "/": fan(40), "*": ({ url }) => `<h1>${url}</h1><ul>${rows}</ul>` });
    const cli = scratchCli(t);
    const extract = [{ fields: { name: "h1", last: "li:last-child b" } }];
    await cli.ok("crawl", cli.write("spec.json", { seeds: [site.origin], extract }));
    const items = (await cli.exported("items")).filter(({ name }) => name);
    assert.equal(items.length, 40);
    for (const { name, last, _url } of items) assert.deepEqual([_url, last], [site.origin + name, "tea"]);
  });
});
