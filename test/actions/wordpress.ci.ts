import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { PASSWORD } from "../login/club.ts";
import { crawlSite } from "../support/local.ts";
import { startWordPress } from "./wordpress.ts";

/** Opening the editor makes an auto-draft, or locks a post. Any admin page caches a suggested privacy policy. */
const KEPT = {
  posts: "SELECT * FROM wp_posts WHERE post_status <> 'auto-draft' ORDER BY ID",
  postMeta: `SELECT m.* FROM wp_postmeta m JOIN wp_posts ON ID = post_id
    WHERE post_status <> 'auto-draft' AND meta_key NOT IN ('_edit_lock', '_wp_suggested_privacy_policy_content') ORDER BY meta_id`,
  comments: "SELECT * FROM wp_comments ORDER BY comment_ID",
  terms: "SELECT * FROM wp_terms JOIN wp_term_taxonomy USING (term_id) ORDER BY term_id",
  users: "SELECT * FROM wp_users JOIN wp_usermeta ON ID = user_id WHERE meta_key = 'wp_capabilities' ORDER BY ID",
  plugins: "SELECT * FROM wp_options WHERE option_name IN ('active_plugins', 'auto_update_plugins', 'stylesheet')",
};

async function stateOf({ query, folder }) {
  const state = { files: readdirSync(`${folder}/wp-content/plugins`) };
  for (const [name, sql] of Object.entries(KEPT)) state[name] = await query(sql);
  // A draft's date is invalid, and so unequal to itself.
  return JSON.parse(JSON.stringify(state));
}

test("WordPress gives its administrator every post, and is left as it was", { timeout: 300_000 }, async (t) => {
  const titles = ["Delete", "Remove a user", "Trash", "Log out of a shared oven", "Rye", "Spelt"];
  const site = await startWordPress(t, PASSWORD, titles);
  const before = await stateOf(site);
  assert.deepEqual([before.comments.length, before.users.length], [4, 2]);

  const { records, status } = await crawlSite(t, site, {
    seeds: [`${site.origin}/wp-admin/`],
    login: { url: `${site.origin}/wp-login.php`, form: { log: "ann", pwd: PASSWORD } },
    // Its lists can be sorted in many ways, and its editors have a page for each file, widget and preview.
    ignoreParams: "orderby order return wp_http_referer file url editwidget addnew num base".split(" "),
  });

  assert.deepEqual(await stateOf(site), before);
  assert.deepEqual([status.state, status.limitedBy], ["finished", []]);
  const got = new Set(records.filter(({ outcome }) => outcome === "ok").map(({ url }) => url));
  const posts = before.posts.filter((post) => post.post_type === "post" && post.post_status === "publish");
  assert.equal(posts.length, titles.length + 1);
  const wanted = posts.flatMap(({ ID }) => [`/?p=${ID}`, `/wp-admin/post.php?post=${ID}&action=edit`]);
  wanted.push("/wp-admin/edit.php?post_status=trash&post_type=post", "/wp-admin/edit-comments.php?comment_status=spam");
  assert.deepEqual(
    wanted.filter((path) => !got.has(site.origin + path)),
    [],
  );
  for (const [word, reason] of Object.entries({ trash: "action", deactivate: "action", logout: "logout" })) {
    const found = records.filter(({ url }) => url.includes(`action=${word}&`));
    assert.deepEqual([...new Set(found.map((record) => record.reason))], [reason], word);
  }
});
