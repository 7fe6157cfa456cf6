// Ten nights of Debian's WordPress, watched and synced through the command line.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import Sqlite from "libsql";
import { startWordPress } from "../actions/wordpress.ts";
import { filesIn } from "../export/fixtures.ts";
import { parseLines, scratchCli } from "../support/cli.ts";

const TITLES = ["Rye", "Spelt", "Oat", "Barley", "Millet", "Emmer", "Kamut", "Teff"];

/** Fails the requests that match the pattern in a file, as a server whose workers are used up does. */
const OUTAGE = `<?php
$pattern = @file_get_contents(ABSPATH . 'outage');
if ($pattern && PHP_SAPI !== 'cli' && preg_match($pattern, $_SERVER['REQUEST_URI'])) { http_response_code(503); exit; }`;

const idOf = (title) => `get_posts(['title' => '${title}'])[0]->ID`;
const edit = (title, text) => `wp_update_post(['ID' => ${idOf(title)}, 'post_content' => '${text}']);`;
const publish = (title) =>
  `wp_insert_post(['post_title' => '${title}', 'post_content' => 'Fresh', 'post_status' => 'publish']);`;

/** `news` is what must be reported that night, of items and of the posts' own pages alike. */
const NIGHTS = [
  { news: [] },
  { php: edit("Rye", "Sour") + publish("Quinoa"), news: ["changed Rye", "new Quinoa"] },
  { php: `wp_trash_post(${idOf("Oat")});`, news: ["gone Oat"], missesExport: true },
  { php: edit("Teff", "Flat"), outage: "/./", isBad: true },
  { news: ["changed Teff"] },
  // Only the list's second page and the archives lead to the older posts.
  {
    php: edit("Spelt", "Nutty") + edit("Quinoa", "Light"),
    outage: "/paged=|cat=|tag=|author=|m=|feed=/",
    news: ["changed Quinoa"],
  },
  { php: `wp_delete_post(${idOf("Barley")}, true);`, news: ["changed Spelt", "gone Barley"] },
  { php: edit("Kamut", "Golden") + edit("Kamut", "Text"), news: [] },
  { news: [] },
];

function rowsOf(file, table) {
  const db = new Sqlite(file);
  const rows = db.prepare(`SELECT * FROM ${table} ORDER BY _key`).raw().all();
  db.close();
  return rows;
}

test("each change of a WordPress is reported once, and what is synced ends as a fresh export", {
  timeout: 600_000,
}, async (t) => {
  const site = await startWordPress(t, "made-up-1234", TITLES);
  mkdirSync(`${site.folder}/wp-content/mu-plugins`, { recursive: true });
  writeFileSync(`${site.folder}/wp-content/mu-plugins/outage.php`, OUTAGE);
  const dated = TITLES.map(
    (title, day) => `wp_update_post(['ID' => ${idOf(title)}, 'post_date' => '2024-03-1${day} 08:00:00']);`,
  );
  await site.change(`update_option('posts_per_page', 4); ${dated.join("")}`);

  const cli = scratchCli(t);
  const post = {
    match: "**/?p=*",
    key: "title",
    fields: { title: "h1.wp-block-post-title", text: ".wp-block-post-content" },
  };
  const spec = { seeds: [site.origin], extract: [post], compare: "content", retries: 0, ignoreParams: ["replytocom"] };
  async function exportTo(name, ...flags) {
    for (const [what, to] of [
      ["items", `${name}.sqlite`],
      ["markdown", `${name}.sqlite`],
      ["markdown", name],
    ])
      await cli.ok("export", what, "--label", "blog", "--to", to, ...flags);
  }
  const titleOf = new Map();
  function posts() {
    const db = new Sqlite(path.join(cli.dir, "synced.sqlite"));
    const rows = db.prepare("SELECT _url, title FROM items").raw().all();
    db.close();
    for (const [url, title] of rows) titleOf.set(url, title);
    return rows.map(([, title]) => title).sort();
  }
  await cli.ok("crawl", cli.write("blog.json", spec), "--label", "blog", "--keep-last", 2, "--quiet");
  await exportTo("synced", "--sync");
  const published = new Set([...TITLES, "Hello world!"]);
  assert.deepEqual(posts(), [...published].sort());

  for (const [at, { php, outage = "", news, isBad, missesExport }] of NIGHTS.entries()) {
    const night = `night ${at + 2}`;
    if (php) await site.change(php);
    writeFileSync(`${site.folder}/outage`, outage);
    const { code, stderr } = await cli.run("again", "--label", "blog", "--fail-on", "change", "--quiet");
    assert.equal(code, isBad || news.length ? 1 : 0, `${night}: ${stderr}`);
    if (isBad) {
      assert.match((await cli.run("export", "items", "--to", "synced.sqlite", "--sync")).stderr, /left as it was/);
      continue;
    }
    const reported = async (...flags) =>
      parseLines((await cli.ok("diff", "--label", "blog", ...flags)).stdout).filter(
        ({ change }) => change !== "unknown",
      );
    assert.deepEqual((await reported("--items")).map(({ change, key }) => `${change} ${key}`).sort(), news, night);
    for (const [change, title] of news.map((one) => one.split(" ")))
      published[change === "gone" ? "delete" : "add"](title);
    if (!missesExport) {
      await exportTo("synced", "--sync");
      assert.deepEqual(posts(), [...published].sort(), night);
    }
    // Lists and feeds change along with a post, and with nothing else.
    const pages = (await reported()).filter(({ url }) => titleOf.has(url) || !news.length);
    assert.deepEqual(pages.map(({ change, url }) => `${change} ${titleOf.get(url) ?? url}`).sort(), news, night);
  }

  await exportTo("fresh");
  const [synced, fresh] = ["synced", "fresh"].map((name) => path.join(cli.dir, name));
  for (const table of ["items", "markdown"])
    assert.deepEqual(rowsOf(`${synced}.sqlite`, table), rowsOf(`${fresh}.sqlite`, table));
  assert.deepEqual(filesIn(synced), filesIn(fresh));
});
