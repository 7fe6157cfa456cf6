// Real software from Debian, scraped as a user would, with no selector typed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { debianSite, serveFolder } from "../../bench/support/sites.ts";
import { startWordPress } from "../actions/wordpress.ts";
import { PASSWORD } from "../login/club.ts";
import { startDjango } from "../login/django.ts";
import { scratchCli } from "../support/cli.ts";
import { times } from "./support.ts";

const examples = (values) => Object.entries(values).flatMap(([name, value]) => ["--example", `${name}=${value}`]);
const column = (items, name) => items.map((item) => item[name]).sort();

async function scrape(cli, ...args) {
  const { stdout } = await cli.ok("learn", ...args);

  await cli.ok("crawl", cli.write("learnt.yaml", stdout));
  return cli.exported("items");
}

test("WordPress's posts, from its front page, its admin and its API", { timeout: 300_000 }, async (t) => {
  const titles = times(24, (n) => `Loaf number ${n}`);
  const [{ origin }, cli] = [await startWordPress(t, PASSWORD, titles), scratchCli(t)];
  const all = ["Hello world!", ...titles].sort();
  const posts = await scrape(cli, `${origin}/`);
  assert.deepEqual(column(posts, "title"), all);

  const { title, link } = posts.find(({ _url }) => _url === `${origin}/`);
  const shown = await scrape(cli, `${origin}/`, ...examples({ title, link }));
  assert.deepEqual([column(shown, "title"), new Set(column(shown, "link")).size], [all, all.length]);
  assert.deepEqual(
    column(await scrape(cli, `${origin}/?rest_route=/wp/v2/posts`, ...examples({ title })), "title"),
    all,
  );

  const login = { url: `${origin}/wp-login.php`, form: { log: "ann", pwd: PASSWORD } };
  const admin = cli.write("admin.json", { seeds: [`${origin}/wp-admin/edit.php`], login });
  const rows = await scrape(cli, admin, ...examples({ title, author: "ann", category: "Bread" }));
  assert.deepEqual(column(rows, "title"), [...all, "Unfinished"].sort());
  assert.deepEqual([...new Set(column(rows, "category"))], ["Bread", "Uncategorized"]);
});

test("Django's list of users, behind its login", async (t) => {
  const [{ origin }, cli] = [await startDjango(t), scratchCli(t, { PASSWORD })];
  const login = `login:\n  url: ${origin}/admin/login/\n  form:\n    username: ann\n    password: \${PASSWORD}\n`;
  const spec = cli.write("users.yaml", `seeds: [${origin}/admin/auth/user/]\n${login}`);
  const names = times(250, (n) => (n ? `user${n}` : "ann")).sort();
  const users = await scrape(cli, spec, ...examples({ name: "user10", staff: false }));
  assert.deepEqual(
    [
      column(users, "name"),
      column(
        users.filter(({ staff }) => staff),
        "name",
      ),
    ],
    [names, ["ann"]],
  );
  assert.deepEqual(column(await scrape(cli, spec), "Username"), names);
});

test("a table of the PostgreSQL manual", async (t) => {
  const [site, cli] = [await serveFolder(await debianSite("postgresql")), scratchCli(t)];
  t.after(site.close);
  const url = `${site.origin}/datatype-numeric.html`;
  const names = [
    "bigint",
    "bigserial",
    "decimal",
    "double precision",
    "integer",
    "numeric",
    "real",
    "serial",
    "smallint",
    "smallserial",
  ];
  const table = await scrape(cli, url);
  assert.deepEqual([column(table, "Name"), table[0]["Storage Size"]], [names, "2 bytes"]);
  const types = await scrape(cli, url, ...examples({ type: "bigint", size: "8 bytes" }));
  assert.deepEqual([column(types, "type"), types[0].size], [names, "2 bytes"]);
});
