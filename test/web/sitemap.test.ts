import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { MAX_SITEMAP_BYTES, MAX_SITEMAP_URLS, readSitemap } from "../../shared/web/sitemap.ts";

const A = "http://a.test";
const read = (body, text = false) =>
  readSitemap({ url: `${A}/map`, contentType: "text/html; charset=latin1", body: Buffer.from(body) }, { text });
const entry = (loc) => `<url><loc>${loc}</loc></url>`;
const urlset = (locs) => `<urlset>${locs.map(entry).join("")}</urlset>`;
const pages = (...paths) => ({ urls: paths.map((path) => A + path), sitemaps: [] });
const numbered = (count) => Array.from({ length: count }, (_, n) => `${A}/${n}`);

test("addresses are read through entities, CDATA, padding and stray ampersands", async () => {
  const body = `\n<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><!-- <b> -->${urlset([`${A}/?a&amp;b`, `\n <![CDATA[${A}/?c&amp;d]]> `, `${A}/?e&copy=1#f`, "/中", "/中", "", "mailto:a"])}`;
  assert.deepEqual(await read(body), pages("/?a&b", "/?c&amp;d", "/?e&copy=1", "/%E4%B8%AD"));
});

test("an index lists sitemaps, not pages", async () => {
  assert.deepEqual(
    await read(`<sitemapindex><sitemap><loc>${A}/1.xml</loc><lastmod>2020</lastmod></sitemap></sitemapindex>`),
    { urls: [], sitemaps: [`${A}/1.xml`] },
  );
});

test("a prefix on the sitemap's own elements is fine, and an extension's loc is no page", async () => {
  const body = `<s:urlset xmlns:s="x"><s:url><image:image><image:loc>/i</image:loc><loc>/j</loc></image:image><image:loc>/k</image:loc><s:loc>/p</s:loc></s:url></s:urlset>`;
  assert.deepEqual(await read(body), pages("/p"));
});

test("a sitemap reads the same in any charset, gzipped or not", async () => {
  const xml = urlset(["/中"]);
  const little = Buffer.from(`\ufeff${xml}`, "utf16le");
  const gbk = Buffer.from(`<?xml version="1.0" encoding="GBK"?>${urlset(["/\xd6\xd0"])}`, "latin1");
  for (const body of [`\ufeff${xml}`, little, Buffer.from(little).swap16(), gbk]) {
    for (const sent of [body, gzipSync(body)]) assert.deepEqual(await read(sent), pages("/%E4%B8%AD"));
  }
});

test("whatever follows a sitemap's gzip is passed over, and its members and layers are joined", async () => {
  for (const urls of [numbered(2), numbered(6000)]) {
    for (const text of [urlset(urls), urls.join("\n")]) {
      const packed = gzipSync(text, { level: 1 });
      const trailed = ["\r\n", "\0\0\0", "<!-- cached -->".repeat(9000)].map((tail) => [packed, tail]);
      const members = [gzipSync(""), gzipSync(text.slice(0, 3)), gzipSync(text.slice(3)), "\n"];
      for (const parts of [...trailed, members, [gzipSync(packed), "\n"]]) {
        assert.deepEqual(await read(Buffer.concat(parts.map((part) => Buffer.from(part))), true), {
          urls,
          sitemaps: [],
        });
      }
    }
  }
});

test("a small sitemap whose gzip lacks its end gives its pages, with a warning", async () => {
  const { urls, warning } = await read(gzipSync(urlset(["/a"])).subarray(0, -3));
  assert.deepEqual([urls, /gzip/.test(warning)], [[`${A}/a`], true]);
});

test("a list or a feed counts only where a sitemap was expected", async () => {
  for (const body of [
    `\ufeff# pages\r\n${A}/1\r\n\r\n  ${A}/2`,
    `<rss><channel><link>/home</link><item><link>/1</link></item><item><link>/2</link></item></channel></rss>`,
    `<feed><link href="/home"/><entry><link href="/1"/><link rel="edit" href="/e"/></entry><entry><link rel="alternate" href="/2"></link></entry></feed>`,
  ]) {
    assert.deepEqual([await read(body, true), await read(body)], [pages("/1", "/2"), undefined]);
  }
});

test("other bodies are no sitemaps", async () => {
  for (const body of [
    "",
    "Not found",
    `<!doctype html><html>\n${A}/1\n${urlset(["/a"])}`,
    gzipSync("a tarball"),
    Buffer.from([0x89, 0x50, 0]),
  ]) {
    assert.equal(await read(body, true), undefined);
  }
  assert.equal(await read(Buffer.from([0x1f, 0x8b, 0, 0])), undefined);
});

test("all 50,000 URLs of a full sitemap are read, across chunks", async () => {
  const urls = numbered(50_000);
  assert.deepEqual(await read(gzipSync(urlset(urls), { level: 1 })), { urls, sitemaps: [] });
});

test("a sitemap that is cut short gives only its whole addresses, and says so", async () => {
  assert.deepEqual(await read(`<urlset>${entry("/whole")}<url><loc>/ha`), {
    ...pages("/whole"),
    warning: "the sitemap is cut short",
  });
  const urls = numbered(20_000);
  const packed = gzipSync(urls.join("\n"));
  const cut = await read(packed.subarray(0, packed.length / 2), true);
  assert.match(cut.warning, /gzip/);
  assert.ok(cut.urls.length > 1000);
  assert.deepEqual(cut.urls, urls.slice(0, cut.urls.length));
});

test("each limit stops the reading, keeps what was read, and is named", async () => {
  const start = `<urlset>${entry("/a")}`;
  assert.deepEqual(await read(start + "<a>".repeat(1e5)), {
    ...pages("/a"),
    warning: "the sitemap is nested more than 64 deep",
  });
  const blank = gzipSync(Buffer.alloc(1 << 20, " "));
  const bomb = Buffer.concat([gzipSync(`${A}/a\n`), ...Array((MAX_SITEMAP_BYTES >> 20) * 10).fill(blank)]);
  assert.deepEqual(await read(bomb, true), {
    ...pages("/a"),
    warning: "only the first 100 MiB of the sitemap were read",
  });
  const many = await read(numbered(MAX_SITEMAP_URLS + 1).join("\n"), true);
  assert.deepEqual(
    [many.urls.length, many.warning],
    [MAX_SITEMAP_URLS, "only the first 250000 URLs of the sitemap were read"],
  );
});
