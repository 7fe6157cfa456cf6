import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { startCrawl } from "../../shared/index.ts";
import { scratchFolder } from "../support/cli.ts";

const SITE = "https://example.com/";
const page = (title, text, head = "") => `<title>${title}</title>${head}<main><h1>${title}</h1><p>${text}</p></main>`;

async function crawlOf(t, pages, spec = {}) {
  const data = scratchFolder(t);
  const seeds = Object.keys(pages).map((name) => SITE + name);
  const fetcher = ({ url }) => pages[url.slice(SITE.length)];
  const crawl = await startCrawl({ seeds, retries: 0, robots: false, ...spec }, { data, fetcher });
  const { run } = await crawl.wait();
  const titles = async (query, options) => (await crawl.search(query, options)).map(({ title }) => title);
  return { crawl, titles, data, folder: (name) => path.join(data, "crawls", run, "derived", name) };
}

test("the index is built at the finish if the spec asks, follows a retry, and goes with its crawl", async (t) => {
  const pages = { a: page("Anchor", "It holds the boat."), b: { status: 503 } };
  const { crawl, titles, folder } = await crawlOf(t, pages, { index: true });
  const first = readdirSync(folder("search"));
  assert.deepEqual(await titles("boat"), ["Anchor"]);
  pages.b = page("Boat", "It floats.");
  await crawl.retry();
  assert.ok(!readdirSync(folder("search")).some((name) => first.includes(name)));
  assert.deepEqual([await titles("boat"), await titles("boat", { limit: 1 })], [["Boat", "Anchor"], ["Boat"]]);
  await assert.rejects(crawl.search("x".repeat(1001)), /may have 1,000 characters/);
  await assert.rejects(crawl.search("boat", { limit: 0 }), /"limit" must be a whole number from 1 to 100/);
  await crawl.delete();
  assert.throws(() => readdirSync(folder("search")), /ENOENT/);
});

test("an index that is damaged or of another version is built again", async (t) => {
  const { titles, folder } = await crawlOf(t, { a: page("Anchor", "It holds the boat.") });
  assert.deepEqual(await titles("boat"), ["Anchor"]);
  const names = readdirSync(folder("search"));
  const harms = {
    manifest: rmSync,
    shard: (file) => writeFileSync(file, Buffer.alloc(readFileSync(file).length)),
    pages: (file) => writeFileSync(file, readFileSync(file).fill(1, 20, 22)),
  };
  for (const [kind, harm] of Object.entries(harms)) {
    harm(
      path.join(
        folder("search"),
        names.find((name) => name.includes(kind)),
      ),
    );
    const notices = [];
    assert.deepEqual(await titles("boat", { onNotice: (text) => notices.push(text) }), ["Anchor"], kind);
    assert.match(notices.join(), /built again/);
  }
  for (const dir of [folder("search"), folder("jobs/search")])
    for (const name of readdirSync(dir)) renameSync(path.join(dir, name), path.join(dir, name.replace(/v\d+/, "v0")));
  assert.deepEqual([await titles("boat"), readdirSync(folder("search"))], [["Anchor"], names]);
});

test("a search reads documents too, and tells of one that it could not", async (t) => {
  const file = (type, body) => ({ headers: { "content-type": type }, body });
  const { crawl } = await crawlOf(t, {
    a: file("text/plain", "Reef early."),
    b: file("application/pdf", "%PDF-1.4 cut"),
  });
  const notices = [];
  const hits = await crawl.search("reef", { onNotice: (text) => notices.push(text) });
  assert.deepEqual([hits.map(({ url }) => url), notices.length], [[`${SITE}a`], 1]);
  assert.match(notices[0], /lacks 1 page that could not be converted/);
});

test("llms.txt lists each page once under its folder, and a crawl that went wrong leaves it", async (t) => {
  const described = (text) => `<meta name="description" content="${text}">`;
  const home = page(
    "Boats",
    '<a href="z/b">b</a> <a href="api/a(1)">a</a> <a href="index.html">top</a>',
    described("All of it"),
  );
  const pages = Object.defineProperties(
    { "docs/": home },
    {
      "docs/index.html": { value: home },
      "docs/z/b": { value: page("B", "Bee.", described("All of it")) },
      "docs/api/a(1)": { value: page("A ](x)", "Ay.", described("First\n# letter")) },
    },
  );
  const { crawl, data } = await crawlOf(t, pages);
  const to = path.join(data, "out");
  mkdirSync(to);
  assert.match(await crawl.export("llms", { to }), /Exported 3 pages/);
  const list = [
    `# Boats\n\n> All of it\n\n## Pages\n\n- [Boats](${SITE}docs/)\n`,
    `## api\n\n- [A \\](x)](${SITE}docs/api/a%281%29): First # letter\n`,
    `## z\n\n- [B](${SITE}docs/z/b)\n`,
  ].join("\n");
  assert.equal(readFileSync(path.join(to, "llms.txt"), "utf8"), list);
  assert.ok(
    readFileSync(path.join(to, "llms-full.txt"), "utf8").endsWith(`---\n\n# B\n\nSource: ${SITE}docs/z/b\n\nBee.\n`),
  );

  const down = await crawlOf(t, { "docs/": { status: 503 } });
  await assert.rejects(down.crawl.export("llms", { to }), /left as it was/);
  assert.equal(readFileSync(path.join(to, "llms.txt"), "utf8"), list);
});
