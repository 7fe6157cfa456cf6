import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { CDXIndexer, WARCParser } from "warcio";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { collect, exported, packedResponses, warcRecords } from "./fixtures.ts";

const sha256 = (data) => `sha256:${createHash("sha256").update(data).digest("hex")}`;

test("an archive", async (t) => {
  const root = `${html("root", "/B?z=1&a=2", "/old", "/lost")}<img src="/i.png">`;
  const image = Buffer.from([0x89, 0, 13, 10, 13, 10, 255]);
  const site = await serveSite(t, {
    "/": { headers: { "content-encoding": "gzip", "set-cookie": "session=s3cret" }, body: gzipSync(root) },
    "/B?z=1&a=2": "b",
    "/old": moved("/"),
    "/lost": { status: 404, body: "no such page" },
    "/i.png": { type: "image/png", body: image },
    "/search": ({ body }) => `found ${body}`,
  });
  const search = { url: `${site.origin}/search`, method: "POST", headers: { "x-key": "s3cret" } };
  const seeds = [`${site.origin}/`, { ...search, form: { q: "tea" } }, { ...search, json: { q: "茶 pot" } }];
  const spec = { seeds, images: true, headers: { authorization: "Bearer s3cret" } };
  const { results, home, crawl } = await crawlSite(t, site, spec);
  const dir = scratchFolder(t);
  await exported(results, "warc", { to: path.join(dir, "site.warc.gz") });
  const file = readFileSync(path.join(dir, "site.warc.gz"));
  const records = await warcRecords(file);
  const short = ({ record }) => record.warcTargetURI.replace(site.origin, "");

  await t.test("has a warcinfo record, then a response and a request for each answer", () => {
    const [info, ...rest] = records.map(({ record }) => record);
    assert.deepEqual([info.warcType, info.warcHeaders.statusline, rest.length], ["warcinfo", "WARC/1.1", 14]);
    for (let at = 0; at < rest.length; at += 2) {
      assert.deepEqual([rest[at].warcType, rest[at + 1].warcType], ["response", "request"]);
      assert.equal(rest[at + 1].warcHeader("WARC-Concurrent-To"), rest[at].warcHeader("WARC-Record-ID"));
    }
    assert.deepEqual(readdirSync(dir), ["site.cdxj", "site.warc.gz"]);
  });

  await t.test("holds each body, images too, under digests that match", async () => {
    const responses = records.filter(({ record }) => record.warcType === "response");
    const bodies = Object.fromEntries(responses.map((response) => [short(response), response.body]));
    assert.deepEqual([String(bodies["/"]), bodies["/i.png"], String(bodies["/lost"])], [root, image, "no such page"]);
    for (const { record, body } of responses) assert.equal(record.warcPayloadDigest, sha256(body));
    for await (const record of new WARCParser([file], { parseHttp: false })) {
      assert.equal(record.warcBlockDigest, sha256(await record.readFully()));
    }
  });

  await t.test("has no header of the spec and no cookie", () => {
    assert.ok(site.log.some(({ headers }) => headers.cookie === "session=s3cret" && headers.authorization));
    assert.doesNotMatch(String(gunzipSync(file)), /s3cret/);
  });

  await t.test("has a sorted index that finds each response under warcio's key, in pywb's lower case", async () => {
    const lines = readFileSync(path.join(dir, "site.cdxj"), "utf8").trimEnd().split("\n");
    assert.deepEqual(lines, lines.toSorted());
    const ours = lines.map((line) => {
      const [, key, timestamp, json] = /^(\S+) (\d{14}) (.*)$/.exec(line);
      const { url, offset, length, status } = JSON.parse(json);
      return [key, timestamp, url, offset, length, status].join(" ");
    });
    const theirs = await collect(new CDXIndexer().iterIndex([{ reader: [file], filename: "site.warc.gz" }]));
    const told = theirs.map((cdx) =>
      [cdx.urlkey.toLowerCase(), cdx.timestamp, cdx.url, cdx.offset, cdx.length, cdx.status].join(" "),
    );
    assert.deepEqual(ours, told.sort());
  });

  await t.test("is not compressed under the name .warc", async () => {
    await exported(results, "warc", { to: path.join(dir, "plain.warc") });
    const plain = readFileSync(path.join(dir, "plain.warc"));
    assert.equal((await warcRecords(plain)).length, records.length);
    const { offset, length } = JSON.parse(/\{.*/.exec(readFileSync(path.join(dir, "plain.cdxj"), "utf8"))[0]);
    assert.match(String(plain.subarray(+offset, +offset + +length)), /^WARC\/1\.1\r\n.*<img src="\/i\.png">\r\n\r\n$/s);
  });

  await t.test("is not needed to read the pages: warcio reads the packs as they are stored", async () => {
    const responses = await packedResponses(home, crawl);
    assert.equal(responses.length, 7);
    assert.equal(String(responses.find((response) => short(response) === "/").body), root);
  });
});
