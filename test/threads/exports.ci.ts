// A crawl that is large enough for its mirror and its archive to be made in threads.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { LONG_BYTES } from "../../shared/export/common/spread.ts";
import { warcResponse } from "../../shared/web/warc/record.ts";
import { scratchCli } from "../support/cli.ts";
import { serveSite } from "../support/site.ts";

const FILLER = "é ".repeat(700_000);
const PAGES = Math.ceil(LONG_BYTES / Buffer.byteLength(FILLER));
const pageOf = (n, href = (to) => `/p/${to}?sid=1#part`) => `<a href="${href((n + 1) % PAGES)}">${n}</a>${FILLER}`;

test("threads copy and archive each page, and a damaged record costs only its own", async (t) => {
  const pages = Array.from({ length: PAGES }, (_, n) => [`/p/${n}`, pageOf(n)]);
  const site = await serveSite(t, Object.fromEntries(pages));
  const cli = scratchCli(t);
  const read = (...parts) => readFileSync(path.join(cli.dir, ...parts));
  await cli.ok("crawl", cli.write("spec.json", { seeds: `${site.origin}/p/0`, depth: PAGES, ignoreParams: ["sid"] }));

  await cli.ok("export", "mirror", "--to", "copy");
  const host = new URL(site.origin).host.replace(":", "_");
  for (const n of pages.keys())
    assert.ok(`${read("copy", host, "p", `${n}.html`)}` === `\ufeff${pageOf(n, (to) => `${to}.html#part`)}`, `${n}`);

  function checkArchive(name) {
    const lines = `${read(`${name}.cdxj`)}`.trim().split("\n");
    const archive = read(`${name}.warc.gz`);
    for (const { url, offset, length } of lines.map((line) => JSON.parse(line.slice(line.indexOf("{"))))) {
      const { body } = warcResponse(archive.subarray(+offset, +offset + +length));
      assert.ok(`${body}` === pageOf(Number(url.split("/").at(-1))), url);
    }
    return lines.length;
  }
  await cli.ok("export", "warc", "--to", "whole.warc.gz");
  assert.equal(checkArchive("whole"), PAGES);

  const data = path.join(cli.dir, ".orbweaver");
  const packs = readdirSync(data, { recursive: true }).filter((name) => name.endsWith(".warc.gz"));
  const pack = packs.find((name) => read(".orbweaver", name).includes(`WARC-Target-URI: ${site.origin}/p/3\r\n`));
  writeFileSync(path.join(data, pack), read(".orbweaver", pack).fill(1, 1000, 1100));
  const { code, stderr } = await cli.run("export", "warc", "--to", "rest.warc.gz");
  assert.equal(code, 1);
  assert.match(stderr, /is damaged at byte 0/);
  assert.equal(checkArchive("rest"), PAGES - 1);
});
