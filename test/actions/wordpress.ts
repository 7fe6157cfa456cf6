// Debian's WordPress with some content, served on loopback with its outside calls off.
import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { freePort, phpOptions, serve, unpack } from "../../bench/support/wikis.ts";
import { startMysql } from "../export/databases/servers.ts";

const config = (origin, { host, username, password }) => `<?php
define('DB_NAME', 'shop');
define('DB_HOST', '${host}');
define('DB_USER', '${username}');
define('DB_PASSWORD', '${decodeURIComponent(password)}');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '${origin}');
define('WP_SITEURL', '${origin}');
define('WP_DEFAULT_THEME', 'twentytwentythree');
foreach (['WP_HTTP_BLOCK_EXTERNAL', 'DISABLE_WP_CRON', 'AUTOMATIC_UPDATER_DISABLED'] as $name) define($name, true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';`;

/** The tests' MySQL has awkward settings on purpose. */
const DATABASE = `<?php
$wpdb = new wpdb(DB_USER, DB_PASSWORD, DB_NAME, DB_HOST);
$wpdb->query("SET autocommit = 1, sql_safe_updates = 0, sql_mode = ''");`;

const content = (password, titles) => `<?php
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
wp_install('Bakery', 'ann', 'ann@bakery.example', true, '', '${password}');
wp_set_current_user(1);
wp_create_user('bob', '${password}', 'bob@bakery.example');
$bread = wp_create_category('Bread');
foreach (${JSON.stringify(titles)} as $n => $title) {
  $post = ['post_title' => $title, 'post_content' => 'Text', 'post_status' => 'publish', 'post_category' => [$bread]];
  $id = wp_insert_post($post + ['tags_input' => ['rye']]);
  if ($n < 3) wp_insert_comment(['comment_post_ID' => $id, 'comment_content' => 'Good', 'comment_approved' => ['1', '0', 'spam'][$n]]);
}
wp_trash_post(wp_insert_post(['post_title' => 'Stale', 'post_status' => 'publish']));
wp_insert_post(['post_title' => 'Unfinished']);
update_option('active_plugins', ['oven.php']);`;

/** Its administrator is `ann`. It has a post for each title, comments, a second user, and plugins on and off. */
export async function startWordPress(t, password, titles) {
  const packages = ["wordpress", "wordpress-theme-twentytwentythree", "php-getid3"];
  const [mysql, root, port] = await Promise.all([startMysql(), unpack(packages), freePort()]);
  const [folder, origin] = [`${root}/usr/share/wordpress`, `http://127.0.0.1:${port}`];
  t.after(mysql.stop);
  t.after(await serve(root, folder, port));
  const files = {
    "wp-config.php": config(origin, new URL(mysql.url)),
    "wp-content/db.php": DATABASE,
    "wp-content/plugins/oven.php": "<?php /* Plugin Name: Oven */",
    "fill.php": content(password, titles),
  };
  for (const [name, text] of Object.entries(files)) await writeFile(`${folder}/${name}`, text);
  const run = (file) => promisify(execFile)("php", [...phpOptions(root), file], { cwd: folder });
  await run("fill.php");
  /** Runs PHP as the administrator, with WordPress loaded. */
  async function change(code) {
    await writeFile(`${folder}/change.php`, `<?php require 'wp-load.php'; wp_set_current_user(1); ${code}`);
    await run("change.php");
  }
  return { origin, folder, query: mysql.query, change };
}
