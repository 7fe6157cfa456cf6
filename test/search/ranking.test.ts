import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { mergeShard, planShards } from "../../shared/features/search/build/merge.ts";
import { SegmentBuilder } from "../../shared/features/search/build/segment.ts";
import { MANIFEST, packJson } from "../../shared/features/search/format/layout.ts";
import { openIndex, searchIndex } from "../../shared/features/search/query/search.ts";
import { toPlacedMarkdown } from "../../shared/markdown/places.ts";

const SITE = "https://example.com/";

/** Indexes `{ path: text }`, so many to a segment, and gives a search for the hits' paths. */
async function indexOf(pages, { each = Infinity, volume, shardBytes } = {}) {
  const [objects, segments, entries] = [new Map(), [], Object.entries(pages)];
  const blobs = { get: async (key, { offset, length }) => objects.get(key)?.subarray(offset, offset + length) };
  while (entries.length) {
    const [builder, name] = [new SegmentBuilder(), String(segments.length)];
    for (const [path, text] of entries.splice(0, each)) {
      const document = { url: SITE + path, contentType: "text/html; charset=utf-8", body: Buffer.from(text) };
      builder.add(SITE + path, text[0] === "<" ? await toPlacedMarkdown(document, {}) : { markdown: text });
    }
    const { pages, terms, counts } = builder.finish();
    objects.set(`pages-${name}`, pages).set(`terms-${name}`, terms);
    segments.push({ name, ...counts, bytes: terms.length });
  }
  const manifest = { segments, shards: planShards(segments, volume, shardBytes) };
  for (const [at, shard] of manifest.shards.entries())
    objects.set(`shard-${at}`, await mergeShard({ ports: { blobs }, key: String }, segments, shard));
  objects.set(MANIFEST, packJson(manifest));
  const index = await openIndex(blobs, String);
  const hits = (query) => searchIndex(index, query, 100);
  return { hits, paths: async (query) => (await hits(query)).map(({ url }) => url.slice(SITE.length)) };
}

test("a word is found in its other forms and spellings, in any script, and nothing else is", async () => {
  const cases = [
    ["impeller", "Drain both impellers."],
    ["run", "It keeps running."],
    ["library", "Two libraries."],
    ["make", "Making it."],
    ["cafe creme", "Un café crème."],
    ["Straße", "Die Strasse ist lang."],
    ["Haus", "Die Häuser am See."],
    ["книга", "Он дал нам книгу."],
    ["ΆΝΘΡΩΠΟΣ", "Τα δικαιώματα του ανθρώπου."],
    ["istanbul", "İstanbul'da yaşıyor."],
    ["kitap", "Kitaplarımız burada."],
    ["مدرسة", "ذهب إلى المَدْرَسَة"],
    ["ספר", "קראתי את הספר"],
    ["लड़का", "लड़कों ने खेला।"],
    ["학교", "학교에서 공부한다"],
    ["软件", "请先更新导航软件再出港。"],
    ["猫", "我的猫很胖。"],
    ["データ", "このデータベースは速い。"],
    ["โรงเรียน", "เด็กไปโรงเรียนทุกวัน"],
    ["trường", "Một trường học."],
    ["wifi", "On the Wi-Fi."],
    ["element", "Call `getElementById`."],
    ["path.join", "Use `os.path.join()`."],
    ["C++", "Written in C++."],
    ["404", "Ｅｒｒｏｒ ４０４"],
  ];
  const decoys = {
    a: "The front of a pipeline in C.",
    b: "事件很多。Đội trưởng.",
    c: "[here](https://example.com/zeppelin)",
  };
  const { paths } = await indexOf({ ...cases.map(([, text]) => text), ...decoys });
  for (const [at, [query]] of cases.entries()) assert.deepEqual(await paths(query), [String(at)], query);
  for (const query of ["frost", "zeppelin", "", '"', "*()"]) assert.deepEqual(await paths(query), [], query);
});

test("the page about a thing comes before those that mention it, with the anchor of its place", async () => {
  const mentions =
    "<p>Call <code>json.dumps</code>, as json.dumps is quick. Mind the pool_size of a schema.</p>".repeat(5);
  const { paths } = await indexOf({
    tutorial: `<title>Tutorial</title><main><h1>Tutorial</h1>${mentions}</main>`,
    api: '<title>API</title><main><h1>API</h1><dl><dt id="json.dumps">dumps(obj)</dt><dd>Writes it.</dd></dl></main>',
    ddl: '<title>5.9. Schemas</title><main><h1 id="é f">5.9. Schemas</h1><p>They hold tables.</p></main>',
    keys: "<main><table><tr><th>key<th>is<tr><td><code>pool_size</code><td>how many</table></main>",
  });
  assert.deepEqual(await paths("json.dumps"), ["api#json.dumps", "tutorial"]);
  assert.deepEqual(await paths("schema"), ["ddl#%C3%A9%20f", "tutorial"]);
  assert.deepEqual(await paths("pool_size"), ["keys", "tutorial"]);
});

test("a snippet is plain text, and shows the words that matched however deep they lie", async () => {
  const filler = "Some other words follow here. ".repeat(400);
  const { hits } = await indexOf({
    a: `# Top\n\n${filler}\n\n## Low\n\n${filler}Grease the **[winch](https://example.com/w)** &amp; wait. ${filler}`,
    b: `${"字".repeat(5000)}绞盘${"字".repeat(5000)}`,
  });
  const [{ snippet, headings }] = await hits("winches");
  assert.match(snippet, /^Grease the winch & wait\. Some.{200,300}$/);
  assert.deepEqual(headings, ["Top", "Low"]);
  assert.match((await hits("绞盘"))[0].snippet, /^…字+绞盘字+…$/);
});

test("a phrase finds just the pages that have it, and scores do not depend on how the index was cut", async () => {
  const words = (minLength, maxLength) =>
    fc
      .array(fc.constantFrom("to", "be", "or", "not", "猫", "狗"), { minLength, maxLength })
      .map((all) => all.join(" "));
  const property = fc.asyncProperty(fc.array(words(1, 30), { minLength: 1 }), words(1, 3), async (texts, phrase) => {
    const [whole, cut] = await Promise.all([
      indexOf(texts),
      indexOf(texts, { each: 2, volume: { bytes: Infinity, segments: 2 }, shardBytes: 3000 }),
    ]);
    const holders = texts.flatMap((text, at) => (` ${text} `.includes(` ${phrase} `) ? String(at) : []));
    assert.deepEqual((await cut.paths(`"${phrase}"`)).sort(), holders.sort());
    assert.deepEqual(await cut.hits(phrase), await whole.hits(phrase));
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});

test("a phrase is found behind hundreds of pages that have its words more often", async () => {
  const pages = {
    ...Array.from({ length: 450 }, () => "blue blue red red"),
    last: "A long line that has red blue in it.",
  };
  assert.deepEqual(await (await indexOf(pages)).paths("“red blue”"), ["last"]);
});
