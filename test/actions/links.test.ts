// Links as applications write them, and links that only look like those.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Guard } from "../../shared/crawl/actions/guard.ts";
import { Page } from "../../shared/html/page.ts";
import { linksOf } from "../../shared/html/scan/links.ts";

const HEX = "0123456789abcdef0123456789abcdef";
const rows = (text) => text.trim().split(/\s*\n\s*/);

/** The reason why a link is skipped. A row is markup, or a URL and then the link's content. */
function reasonFor(row, { loggedIn = true, routes = false, encoding = "utf8" } = {}) {
  const markup = row.startsWith("<") ? row : row.replace(/^(\S+) ?(.*)/, '<a href="$1">$2</a>');
  const guard = new Guard({}, loggedIn);
  const page = { url: "https://a.test/in/", contentType: "text/html", body: Buffer.from(markup, encoding) };
  const collector = guard.collector(page.url);
  const read = new Page(page);
  const [own, signs] = [linksOf(read, { images: false, routes }), collector.join(read, routes)];
  read.scan(own, signs);
  signs?.found();
  const { links } = own.found();
  const { actions } = guard.note(collector, (url) => url, links);
  assert.equal(links.length, 1, row);
  return guard.refusalOf({ url: links[0], role: "check", action: actions?.[links[0]] })?.reason;
}

const assertAll = (list, reason, options = {}) =>
  assert.deepEqual(
    list.filter((row) => reasonFor(row, options) !== reason),
    [],
  );

const UNMISTAKABLE = rows(`
  /wp-admin/post.php?post=1&amp;action=trash&amp;_wpnonce=5c1f0a9b7e
  https://ann:p@a.test/posts/7/delete
  /x?_token=9f8e7d6c5b4a
  /x?_token=9f8e7d6c5b4a&page=2&id=7
  /users/ann/kick?_token=9f8e7d6c5b4a&page=2
  /purge?_token=9f8e7d6c5b4a&page=2
  /x?csrfmiddlewaretoken=abcdef12
  /x?authenticity_token=abcdef12
  /course/mod.php?sesskey=AbCdEf1234&hide=7
  /doku.php?id=a&do=revert&sectok=${HEX}
  /index.php?option=com_content&task=x&${HEX}=1
  /index.php?title=A&action=x&token=${HEX}%2B%5C
  /index.php?action=x;sesc=${HEX}
  <a href="/posts/7" data-method="delete">x</a>
  <a href="/posts/7/x" DATA-TURBO-METHOD=POST>x</a>
  <a href="/posts/7" hx-delete="/posts/7">x</a>
  <svg><a xlink:href="/posts/7" data-method="put">x</a></svg>
  <map><area href="/posts/7" data-method="patch"></map>`);

const ACTING = rows(`
  /posts/7/delete
  /posts/7/delete/
  /posts/7/delete.html
  /posts/7/archive
  /posts/7/remove_widget
  /posts/delete/7
  /Account/Delete
  /users/ann/deactivate
  /docs/7/delete
  /tags/7/delete
  /wiki/Start/delete
  /delete.php?id=7
  /delete_widget.php?id=7
  /deletePost?postId=7
  /delete-account
  /unsubscribe?email=a@a.test
  /notifications/mark-all-read
  /cart/add/7
  /cart/clear
  /shop/?add-to-cart=7
  /index.php?action=delete&id=8
  /index.php?do=delete_widget
  /index.php?op=del
  /index.php?task=articles.unpublish
  /index.php?r=post/delete&id=7
  /index.php?delete=7
  /index.php?remove_item=abc
  /index.php?title=A&action=watch
  /?_task=mail&_action=purge
  /a.png?action=delete
  /posts/7?_method=DELETE
  /posts/7?_method=put
  /sql.php?sql_query=DROP+TABLE+a
  /viewforum.php?f=2&hash=1a2b3c4d&mark=topics
  /admin/appearance/default?theme=a&token=${"a".repeat(43)}
  /admin/cron/run?token=${HEX}
  /vote.php?id=3
  /vote/118 Pizza with olives
  /vote/118 Cast your vote
  /vote/118 <i class="fa fa-arrow-up"></i>
  /groups/leave/7 Leave this group
  /groups/7/leave Annual leave
  /status.php?id=7&status=0
  /utilities.php?action=purge_data_source_statistics
  /utilities.php?action=rebuild_resource_cache
  /tree.php?action=sortasc
  /rules.php?action=item_movedown&n=7
  /tools/clear_search_index
  /tools/reindexAll.php
  /user.php?id=7&active=1 Ann
  /users.php?id=7&enabled=false
  /order.php?order_id=7&state=shipped
  /index.php?do=set&user=7&role=admin
  /tasks/7/status?new_status=done
  /t.php?id=7&v=0 On
  /x/7/s ✔
  /cart?action=add&id=7
  /users/ann/follow Follow
  /blog/delete/my-first-post
  /articles/unpublish/my-first-post Unpublish
  /admin/faq/delete/shipping
  /admin/tutorials/intro/delete
  /admin/blog/purge
  /kb/vpn-setup/delete Delete
  /docs/annual-report/delete Delete
  /docs/delete/report.pdf
  /uploads/delete/cat.jpg
  /gallery/remove/cat.png Remove
  /posts/7?status=deleted Delete
  /users/7/reset-password Reset password
  /invoices/7/send Send
  /invoices/7/pay Pay now
  /orders/7/ship Ship
  /containers/web/stop Stop
  /index.php?done=7 Done
  /index.php?action=archive&n=7
  /service.php?do=start
  /plugins.php?enable=1
  /ticket.php?id=81 Delete ticket
  /ticket.php?id=81 Delete
  /list?page=2&u=7&hash=1a2b3c4d
  /index.php?view=users&x=7 Delete
  /x?id=7 Delete invoice
  /x/7 🗑
  /x?id=7 Delete
  /x/7 Delete this post
  /x/7 Move to Trash
  /x/7 Mark as read
  /x/7 Add to cart
  /x/7 Cancel order
  /x?id=7 Archive
  /x/7 <i class="material-icons">delete</i>
  /x/7 <i class="fa fa-trash-o"></i>
  /x/7 <img src="/icons/delete.png">
  /x/7 <img src="/a.png" alt="Remove">
  /x/7 <svg><path d="${"M0 ".repeat(999)}"/></svg> <!-- a --> Delete
  /x/7 L&ouml;schen
  /x/7 Beitrag löschen
  /x/7 Supprimer
  /x/7 Удалить запись
  /x/7 删除
  /x/7 記事を削除する
  /x/7 삭제
  /beitrag/7/loeschen
  <a href="/x/7" aria-label="Delete “Rye bread”">×</a>
  <a href="/x/7" class="btn btn-delete">Away</a>
  <a href="/x/7" onclick="return confirm('Sure?')">Go</a>
  <a href="/x/7" data-turbo-confirm="Sure?">Go</a>
  <a href="/x/7" data-confirmation="Sure?">Go</a>
  <a href="/x/7" onclick="return confirmDelete (7)">Go</a>
  <a href="/x/7" onclick="event.preventDefault(); document.forms.x.submit()">Go</a>`);

const HARMLESS = rows(`
  /manual/sql-delete.html DELETE
  /docs/15/delete.html DELETE
  /docs/api/users/delete Delete user
  /reference/Operators/delete delete
  https://docs.a.test/users/delete Delete
  /help/how-to-remove-a-user Remove a user
  /hilfe/konto-loeschen Konto löschen
  /delete.html Delete
  /hr/leave/7 Annual leave
  /hr/leave/7 Leave request of Ann
  /hr/leave/7 Ann, 3 to 7 May 2026
  /hr/leave/7 View
  /vote/118 Vote 118
  /vote.php?id=118 Final vote on the budget
  /status.php?id=7 Status
  /utilities.php?action=view_poller_cache
  /index.php?action=sync_log
  /index.php?action=build_details&n=7
  /docs/api/remove_listener
  /w/Clear_Lake
  /algorithms/merge-sort
  /orders.php?customer_id=7&status=1 Active
  /forum.php?id=7&status=1&page=2
  /view.php?id=7&status=0
  /users?active=1 Active
  /users/7 Yes
  /exit.php?url=https://b.test/ Partner
  /docs/functions/exit exit
  /wiki/Exit Exit
  /man/exit.html exit
  /posts Exit
  /docs/sql/delete DELETE
  /docs/admin/delete.html Delete
  /docs/delete/index.html Delete
  /docs/git/clone clone
  /tag/delete/page/2 2
  /admin/img/delete.png
  /js/plugins/remove/plugin.js
  /admin/auth/user/7/change/ Change
  /projects/7?status=done Done
  /listings?mode=buy Buy
  /index.php?action=archive Archive
  /index.php?do=start Start
  /airports/DEL Delhi
  /api/list?page=2&hash=1a2b3c4d Next
  /report?page=2&token=${"a".repeat(43)} Next
  /?_token=9f8e7d6c5b4a&q=lamp&page=2 2
  /ticket.php?id=81 Reset server
  /de/artikel.php?id=4 Flecken entfernen
  /api/users?disable_cache=1
  /api/list?enable=1
  /wiki/Delete Delete
  /Delete Delete
  /index.php/Delete Delete
  /index.php?title=Delete Delete
  /index.php?title=Delete&action=history Delete
  /doku.php?id=sql:delete delete
  /pages/viewpage.action?pageId=7 Delete
  /?p=7 Delete
  /post.php?post=7&action=edit Delete
  /issues/7 Delete user
  /questions/7/remove-duplicates Remove duplicates
  /blog/remove-stains-from-wool Remove stains from wool
  /folders/7 Trash
  /c3ref/reset.html reset
  /orders?id=7 Cancel
  /?_task=mail&_action=show&_uid=7 Delete me
  /list?start=50&stop=100 Next
  /es/7/historia_del_arte Historia del arte
  /articles/delete-your-account Delete your account
  /tag/delete delete
  /search?q=delete delete
  /posts?status=trash Trash (3)
  /posts?deleted=1 Deleted
  /comments?spam=1 Spam
  /trash <i class="fa fa-trash"></i> Trash
  /archive Archive
  /archive/2020 Archive
  /blog/2020/archive
  /watch?v=7 Watch
  /users/mark Mark
  /posts Cancel
  /posts/7/edit Edit
  /admin/auth/user/add/ Add user
  /index.php?action=add
  /report.csv?token=a81f Download
  /download?token=${"a".repeat(43)} Download
  /list?page_token=${HEX} Next
  /doku.php?do=login&sectok=
  /authorize?client_id=a&nonce=${HEX}
  /img/delete.png
  /js/auth/logout.js
  /x/7 如何删除
  <a href="/posts/7" data-method="get">x</a>
  <a href="/posts/7" class="remove-underline">x</a>
  <a href="/orders/7" data-confirmation-number="A1" onclick="track(order_confirmation)">Order 7</a>
  <a href="/posts/7">Show</a><a href="/posts/7" data-method="delete" data-confirm="Sure?">Destroy</a>
  <a href="/a"><a name="b">Delete</a>
  <a href="/a">A</a><template><a href="/a">Delete</a></template>
  /blog/how-to-logout How to log out
  /x Logout page redesign
  /blog/logout-problems Logout problems
  /manual/logout.html Log out
  /imaplib.html#IMAP4.logout logout()
  /src/delete.c delete.c
  /180/2/archive/a.pdf
  /catalogout Outlet
  /search?q=logout
  /design-outlet
  /login Sign in
  /%E0`);

const LOGOUTS = rows(`
  /logout
  /admin/logout/
  /exit.php
  /index.php?do=quit
  /x.php Exit
  /users/sign_out
  /LogOff.aspx
  /doku.php?id=a&do=logout&sectok=${HEX}
  /?logout
  /index.php?title=Special:UserLogout
  /index.php?route=account/logout
  /index.php?task=user.logout
  /auth/log-out;jsessionid=1
  /d%C3%A9connexion
  bye Sign out
  bye Log&nbsp;Out (ann)
  bye <i>logout</i> <b>Sign</b> out →
  bye <i class="fa fa-sign-out"></i>
  bye <img alt=Logout>
  bye Se d&eacute;connecter
  bye 退出登录
  bye <span>Log</span> <span>out</span>
  bye Sign&#x2011;out
  bye Sign out, Ann
  bye Log out ann
  bye Log out Ann Lee
  bye Log out ann@a.test
  bye Not Ann? Log out
  bye Ann abmelden
  <a href=/x title="Log out"></a>
  <a href=/session data-method=delete>Sign out</a>`);

test("a CSRF token, a method or a command with its own password marks a link in every crawl", () => {
  assertAll(UNMISTAKABLE, "action");
  assertAll(UNMISTAKABLE, "action", { loggedIn: false });
});

test("a logged-in crawl knows a link that acts by its URL, its text or its attributes", () =>
  assertAll(ACTING, "action"));

test("a crawl without credentials follows the links that only may act", () =>
  assertAll([...ACTING, "/logout Log out"], undefined, { loggedIn: false }));

test("pages that only speak of deleting or of logging out are fetched", () => assertAll(HARMLESS, undefined));

test("a link logs out by a whole name, its text, its title or its picture", () => assertAll(LOGOUTS, "logout"));

test("a route is judged as a path is", () => {
  assertAll(["#/logout", "#!/sign-out?next=a", "#/bye Sign out"], "logout", { routes: true });
  assertAll(["#/posts/7/delete", "#/posts?action=delete"], "action", { routes: true });
  assertAll(["#/find?q=logout", "# Log out"], undefined, { routes: true });
});

test("a link's text is read in its page's charset", () => {
  assertAll(['<meta charset=latin1><a href="/x/7">Löschen</a>'], "action", { encoding: "latin1" });
});

test("a rendered page may read, and may not write", () => {
  const refuses = (loggedIn, request) =>
    new Guard({}, loggedIn).refusalOfOwn({
      ...{ method: "GET", headers: {}, kind: "data", ...request },
      url: `https://a.test${request.url ?? "/api/7"}`,
    }) !== undefined;
  const always = [
    ...["PUT", "PATCH", "DELETE"].map((method) => ({ method })),
    { method: "POST", headers: { "x-http-method-override": "delete" } },
    { method: "POST", url: "/api/7?_method=PUT" },
    { method: "POST", body: "a=1&_method=patch" },
    { method: "POST", body: '{"_method": "DELETE"}' },
    { method: "POST", body: 'Content-Disposition: form-data; name="_method"\r\n\r\nDELETE\r\n' },
    { url: "/ajax?action=trash&_wpnonce=5c1f0a9b7e" },
    { method: "POST", body: "action=trash&_wpnonce=5c1f0a9b7e" },
    ...[
      '{"query":"mutation { archive(id: 7) { id } }"}',
      '[{"query":"{a}"},{"query":"# x\\nfragment F on P {id} mutation M($a: I = {b: 1}) { a: refreshToken b: pay(s: \\"}\\") {...F} }"}]',
      '{"query":"query A {a} mutation B {b}","operationName":"B"}',
      '{"operationName":"MarkThreadRead","extensions":{"persistedQuery":{"sha256Hash":"ab"}}}',
      "mutation{b}",
      "query=mutation+%7Bb%7D",
      '--b\r\nContent-Disposition: form-data; name="operations"\r\n\r\n{"query":"mutation{b}"}\r\n--b--',
    ].map((body) => ({ method: "POST", body })),
    { url: "/graphql?query=mutation%7Bb%7D" },
    { url: "/pixel?_wpnonce=5c1f0a9b7e", kind: "asset" },
  ];
  const asMember = [
    { url: "/logout" },
    { url: "/vote/118", method: "POST" },
    { url: "/posts/7/delete", method: "POST" },
    { method: "POST", body: "action=delete&id=7" },
    { method: "POST", body: '{"action":"delete"}' },
    { method: "POST", body: '--b\r\nContent-Disposition: form-data; name="op"\r\n\r\nremove\r\n--b--' },
  ];
  const never = [
    { method: "POST", body: "draw=1&start=20&length=10&_token=9f8e7d6c5b4a" },
    { method: "POST", body: '{"q":"delete","remove":false,"filter":{"action":"delete"}}' },
    { url: "/js/auth/logout.js", kind: "asset" },
    { url: "/graphql", method: "POST", body: '{"query":"{posts{id}}"}' },
    ...[
      '{"query":"query A {a} mutation B {b}","operationName":"A"}',
      '{"query":"{ mutation(gene: \\"mutation {x}\\") { id } }"}',
      '{"query":"mutation R($t: String) { tokenRefresh(token: $t) { token } }"}',
      '{"operationName":"Posts"}',
      '{"query":"mutation rates"}',
    ].map((body) => ({ method: "POST", body })),
    { url: "/ajax?action=load_more&_wpnonce=5c1f0a9b7e" },
  ];
  const all = [...always, ...asMember, ...never];
  assert.deepEqual(
    all.filter((request) => refuses(false, request)),
    always,
  );
  assert.deepEqual(
    all.filter((request) => refuses(true, request)),
    [...always, ...asMember],
  );
});
