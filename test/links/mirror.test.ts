import assert from "node:assert/strict";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { rewritePage } from "../../shared/html/copy/rewrite.ts";
import { Page } from "../../shared/html/page.ts";
import { exported, filesIn } from "../export/fixtures.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

async function mirrorOf(t, site, spec = {}, to = scratchFolder(t)) {
  const { results } = await crawlSite(t, site, { assets: true, ...spec });
  const { notices } = await exported(results, "mirror", { to });
  const host = new URL(site.origin).host.replace(":", "_");
  const files = Object.entries(filesIn(to)).map(([name, text]) => [name.replace(`${host}/`, "/"), text]);
  return { files: Object.fromEntries(files), host, notices, results };
}

const hrefsIn = (text) => [...text.matchAll(/(?:href|src)="([^"]*)"/g)].map((match) => match[1]);

test("each URL in a page is rewritten, and nothing else", () => {
  for (const [before, after] of [
    ["<A HREF=a class=x>a</A><a href='b&amp;c'>", '<A HREF="[a]" class=x>a</A><a href="[b&amp;c]">'],
    [
      '<img src=a data-src=b srcset="c 2x,2x 3x" alt=d>',
      '<img src="[a]" data-src="[b]" srcset="[c] 2x,[2x] 3x" alt=d>',
    ],
    ['<script src=a integrity="x" crossorigin>"<a href=b>"</script>', '<script src="[a]"  >"<a href=b>"</script>'],
    [
      `<style>@import 'a'; p{b:url(b)}</style><p style=b:url(c)>`,
      '<style>@import "[a]"; p{b:url("[b]")}</style><p style="b:url(&quot;[c]&quot;)">',
    ],
    [
      '<base href=/x/ target=_top><meta http-equiv=refresh content="5;URL=a">',
      '<base  target=_top><meta http-equiv=refresh content="5; url=[a]">',
    ],
    [
      "<meta charset=gbk><meta http-equiv=Content-Security-Policy content=x>",
      '<meta charset="utf-8"><meta  content=x>',
    ],
    [
      '<svg viewBox="0"><use href="#a"/><image href="b"/></svg><!-- <a href=c> -->',
      '<svg viewBox="0"><use href="#a"/><image href="[b]"/></svg><!-- <a href=c> -->',
    ],
    [
      '<p>чай</p><a title="à" href=é>à</a><style>/*茶*/p{b:url(à)}</style><script>"茶"</script><a href=b>',
      '<p>чай</p><a title="à" href="[é]">à</a><style>/*茶*/p{b:url("[à]")}</style><script>"茶"</script><a href="[b]">',
    ],
  ]) {
    for (const charset of ["utf-8", "utf-16le"] as const) {
      const contentType = `text/html; charset=${charset}`;
      const page = new Page({ url: "https://site.test/", contentType, body: Buffer.from(before, charset) });
      assert.equal(rewritePage(page, (href) => `[${href}]`).toString(), after);
    }
  }
});

test("links lead to the copy where it has the page, and to the site where it has not", async (t) => {
  const site = await serveSite(t, {
    "/": moved("/docs/"),
    "/docs/": `<base href="/docs/v1/">${html("Home", "a#x", "/old", "/gone", "a?utm=1", "/docs/#up", "mailto:a@b", "/list.php?p=2", "/Я (1)")}`,
    "/docs/v1/a": '<link rel="stylesheet" href="/style?v=1"><a href="deep">',
    "/old": moved("/docs/v1/a"),
    "/list.php?p=2": html("List"),
    [encodeURI("/Я (1)")]: html("Odd"),
    "/style?v=1": { type: "text/css", body: "p{background:url(/i/dot),url(lost.png)}" },
    "/i/dot": { type: "image/svg+xml", body: "<svg/>" },
  });
  const { files, host, notices } = await mirrorOf(t, site, { depth: 2, ignoreParams: ["utm"] });
  assert.deepEqual(hrefsIn(files["index.html"]), [`${host}/docs/index.html`]);
  assert.deepEqual(hrefsIn(files["/docs/index.html"]), [
    ...["v1/a.html#x", "v1/a.html", `${site.origin}/gone`, "v1/a.html", "#up", "mailto:a@b"],
    ...["../list_p%3D2.php.html", "../%D0%AF%20%281%29.html"],
  ]);
  assert.deepEqual(hrefsIn(files["/docs/v1/a.html"]), ["../../style_v%3D1.css", `${site.origin}/docs/v1/deep`]);
  assert.equal(files["/style_v=1.css"], `p{background:url("i/dot.svg"),url("${site.origin}/lost.png")}`);
  assert.deepEqual([files["/i/dot.svg"], "/Я (1).html" in files, notices], ["<svg/>", true, []]);
});

test("a page whose charset only its header named still reads right", async (t) => {
  const site = await serveSite(t, {
    "/": { type: "text/html; charset=gbk", body: Buffer.from("<p>\xd6\xd0", "latin1") },
  });
  const { files, notices } = await mirrorOf(t, site, { assets: false });
  assert.equal(files["/index.html"], "\ufeff<p>中");
  assert.match(notices.join(), /without --assets/);
});

test("names that clash on some disk each get a file, and nothing is written outside the folder", async (t) => {
  const paths = [
    "/Page",
    "/page",
    "/page.html",
    "/page.html/in",
    "/con",
    "/a:b*",
    "/..%2f..%2fout",
    "/link/x",
    `/${"n".repeat(400)}`,
  ];
  const site = await serveSite(t, { "/": html("Home", ...paths), "*": ({ url }) => `<p>${url}` });
  const [to, outside] = [scratchFolder(t), scratchFolder(t)];
  const folder = path.join(to, new URL(site.origin).host.replace(":", "_"));
  mkdirSync(folder);
  symlinkSync(outside, path.join(folder, "link"));
  const { files, results } = await mirrorOf(t, site, {}, to);
  const reached = hrefsIn(files["/index.html"]).map((href) => files[`/${decodeURIComponent(href)}`]);
  assert.deepEqual(
    reached,
    paths.map((each) => `<p>${each}`),
  );
  const names = Object.keys(files);
  assert.equal(new Set(names.map((name) => name.toLowerCase())).size, paths.length + 2);
  assert.deepEqual([names.filter((name) => /[:*]|\/con\b|\/\.|[^/]{255}/.test(name)), readdirSync(outside)], [[], []]);

  const first = filesIn(to);
  await exported(results, "mirror", { to });
  assert.deepEqual(filesIn(to), first);
});

test("a crawl that stored nothing gives an error, not an empty mirror", async (t) => {
  await assert.rejects(mirrorOf(t, await serveSite(t, {})), /stored no page/);
});
