// Two real applications from Debian, crawled behind their own login forms.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dokuWiki } from "../../bench/support/wikis.ts";
import { scratchCli } from "../support/cli.ts";
import { PASSWORD } from "./club.ts";
import { startDjango } from "./django.ts";
import { holdersOf, storedLocally } from "./stored.ts";

const range = (count) => Array.from({ length: count }, (_, n) => n);

/** With a wrong password and then the right one, under one id. */
async function crawlTwice(t, spec, passwordField) {
  const cli = scratchCli(t);
  const file = (password) => {
    const login = { ...spec.login, form: { ...spec.login.form, [passwordField]: password } };
    return cli.write("spec.json", { id: "site", ...spec, login });
  };
  const wrong = await cli.run("crawl", file("wrong horse"));
  assert.deepEqual([wrong.code, await cli.exported("pages")], [1, []]);
  assert.match(wrong.stderr, /The login at \S+ failed: the form came back/);
  assert.doesNotMatch(wrong.stderr, /Next:/);
  await cli.ok("crawl", file(PASSWORD));
  await cli.ok("export", "warc", "--to", "out.warc");
  return { cli, pages: await cli.exported("pages"), items: await cli.exported("items") };
}

test("Django's admin gives all of its 250 users, though the session ends half way", async (t) => {
  const { origin, log } = await startDjango(t);
  const spec = {
    seeds: [`${origin}/admin/`],
    login: { url: `${origin}/admin/login/`, form: { username: "ann" } },

    exclude: ["**/history/", "**/password/"],
    // Its lists can be sorted and filtered in thousands of ways.
    ignoreParams: ["o", "_changelist_filters", "*__exact"],
    extract: [{ match: "**/user/*/change/", fields: { name: "#id_username@value" } }],
  };
  const { cli, pages, items } = await crawlTwice(t, spec, "password");
  const names = range(250).map((n) => (n ? `user${n}` : "ann"));
  assert.deepEqual(items.map(({ name }) => name).sort(), names.sort());
  assert.equal(pages.find(({ url }) => url === `${origin}/admin/logout/`).reason, "logout");
  const skipped = pages.filter(({ reason }) => reason === "action");
  assert.deepEqual([skipped.length, skipped.filter(({ url }) => !url.endsWith("/delete/"))], [250, []]);
  assert.deepEqual(
    log.filter((line) => /^POST|logout/.test(line)),
    Array(3).fill("POST /admin/login/"),
  );
  assert.deepEqual(holdersOf(storedLocally(cli), /horse|sessionid/), ["secrets/fetch", "secrets/session"]);
});

test("a closed DokuWiki gives every page", async (t) => {
  const wiki = await dokuWiki({ ann: PASSWORD });
  t.after(wiki.close);
  const notes = range(30).map((n) => `notes:n${n}`);
  await wiki.edit("start", "====== start ======\n[[notes:n0]]");
  for (const [n, name] of notes.entries()) {
    const links = notes.slice(2 * n + 1, 2 * n + 3).map((next) => `[[${next}]]`);
    await wiki.edit(name, `====== ${name} ======\n${links.join(" ")}`);
  }
  assert.doesNotMatch(await (await fetch(wiki.url)).text(), /notes:n0/, "a stranger sees nothing");

  const spec = {
    seeds: [wiki.url],
    depth: 6,
    login: { url: `${wiki.url}&do=login`, form: { u: "ann" } },
    // Each page links to its editor, its history and so on. The link that logs out is left to the crawler.
    exclude: ["edit", "revisions", "backlink", "media", "index", "recent", "profile"].map((name) => `**do=${name}**`),
    extract: [{ match: "**/doku.php?id=**", fields: { name: ".page h1" } }],
  };
  const { cli, pages, items } = await crawlTwice(t, spec, "p");
  assert.deepEqual(items.map(({ name }) => name).sort(), [...notes, "start"].sort());
  const logouts = pages.filter(({ url }) => url.includes("do=logout"));
  assert.deepEqual([...new Set(logouts.map(({ reason }) => reason))], ["logout"]);
  assert.deepEqual(holdersOf(storedLocally(cli), /horse|\bDW[0-9a-f]{32}/), ["secrets/fetch", "secrets/session"]);
});
