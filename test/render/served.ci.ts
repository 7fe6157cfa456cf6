// What a crawl makes of apps that are served badly: with a 404, with data that fails, or with no browser to run them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { findBrowser } from "../../shared/browser/find.ts";
import { storedLocally } from "../login/stored.ts";
import { scratchCli } from "../support/cli.ts";
import { html, serveSite } from "../support/site.ts";
import { js } from "./support.ts";

const SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>';
const byPath = async (cli, { origin }) =>
  Object.fromEntries((await cli.exported("pages")).map((page) => [page.url.slice(origin.length), page]));

test("an app that comes with a 404 gives the pages that it has, and the others stay not found", async (t) => {
  const web = await serveSite(t, {
    "/": html("root", "/learn/knots", "/learn/tides", "/learn/nonsense", "/said", "/plain"),
    "/app.js":
      js(`const text = { "/learn/knots": "<h1>Knots</h1>The bowline", "/learn/tides": "<h1>Tides</h1>Twice a day" };
      root.innerHTML = text[location.pathname] ?? (location.pathname === "/said" ? "<h1>Page not found</h1>" : "Här finns inget: " + location.pathname);`),
    "/plain": { status: 404, body: '<h1>Oops</h1><p>Nothing here.</p><script src="/count.js"></script>' },
    "*": { status: 404, body: SHELL },
  });
  const cli = scratchCli(t);
  const { stderr } = await cli.ok("crawl", `${web.origin}/`, "--render", "auto");
  const at = await byPath(cli, web);
  assert.deepEqual(
    ["/learn/knots", "/learn/tides", "/learn/nonsense", "/said", "/plain"].map((name) => at[name].outcome),
    ["ok", "ok", "http-error", "http-error", "http-error"],
  );
  assert.match(stderr, /1 page came as an app's shell with status 404.*\/learn\/nonsense/);
  assert.match((await cli.exported("markdown")).map(({ markdown }) => markdown).join(), /The bowline/);
  assert.deepEqual(
    web.asked().filter((url) => /no-such-page|count/.test(url)),
    [],
  );
});

test("a page whose data failed in passing is tried again, and retry takes it up", async (t) => {
  const failures = { "/once": 1, "/long": 9 };
  const web = await serveSite(t, {
    "/": html("root", "/once", "/long"),
    "/app.js": js(`fetch("/api", { method: "POST", body: location.pathname }).then((r) => r.ok ? r.text() : "Sorry")
      .then((text) => (root.innerHTML = "<h1>" + text + "</h1>"))`),
    "/api": ({ body }) => (failures[body]-- > 0 ? { status: 503 } : `data of ${body}`),
    "*": SHELL,
  });
  const cli = scratchCli(t);
  const spec = {
    id: "app",
    seeds: [`${web.origin}/`],
    render: "auto",
    retries: 1,
    extract: [{ each: "#root", fields: { text: "h1" } }],
  };
  const texts = async () => (await cli.exported("items")).map(({ text }) => text).sort();
  assert.match(
    (await cli.ok("crawl", cli.write("spec.json", spec))).stderr,
    /1 rendered page lacked data.*\/long.*503/,
  );
  assert.deepEqual([await texts(), failures["/long"]], [["Sorry", "data of /once"], 7]);
  failures["/long"] = 0;
  assert.doesNotMatch((await cli.ok("retry", "app")).stderr, /Warning/);
  assert.deepEqual(await texts(), ["data of /long", "data of /once"]);
  assert.equal(JSON.parse((await cli.ok("status", "app", "--json")).stdout).items, 2);
  const objects = storedLocally(cli).filter(([name]) => name.includes("/items/"));
  const lines = objects.flatMap(([, data]) => data.toString().match(/.+/g) ?? []);
  assert.deepEqual(lines.map((line) => JSON.parse(line).text).sort(), await texts());
});

test("a crawl whose browser does not start fails soon, and retry finishes it once that is mended", async (t) => {
  const names = Array.from({ length: 6 }, (_, n) => `/${n}`);
  const web = await serveSite(t, {
    "/": html("root", ...names),
    "/app.js": js('root.innerHTML = "<p>Made</p>"'),
    "*": SHELL,
  });
  const cli = scratchCli(t, { ORBWEAVER_BROWSER: "./browser" });
  const program = (script) => writeFileSync(path.join(cli.dir, "browser"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  program("echo no display >&2");
  assert.equal((await cli.run("crawl", `${web.origin}/`, "--render", "auto", "--id", "app")).code, 1);
  const { state, reason, detail } = JSON.parse((await cli.run("status", "app", "--json")).stdout);
  assert.deepEqual([state, reason], ["failed", "browser"]);
  assert.match(detail, /does not start \(no display\)/);
  program(`exec ${findBrowser()} "$@"`);
  await cli.ok("retry", "app");
  assert.equal((await cli.exported("pages")).filter(({ rendered }) => rendered).length, names.length);
});

test("a mirror has the modules that modules import, under names that lead to them", async (t) => {
  const web = await serveSite(t, {
    "/": `<script type="importmap">{ "imports": { "lib": "/vendor/lib.js", "all/": "/vendor/" } }</script>
      <script type="module">import "/js/main.js"; import "lib";</script>`,
    "/js/main.js": js('export * from "/js/a.js?v=1"; import("./late.js"); import(name); // import "./never.js"'),
    "/js/a.js?v=1": js('import "./main.js"'),
    "/js/late.js": js(""),
    "/vendor/lib.js": js(""),
  });
  const cli = scratchCli(t);
  await cli.ok("crawl", `${web.origin}/`, "--assets");
  assert.deepEqual(web.asked().sort(), ["/", "/js/a.js?v=1", "/js/late.js", "/js/main.js", "/vendor/lib.js"]);
  await cli.ok("export", "mirror", "--to", "copy");
  const root = path.join(cli.dir, "copy");
  const files = readdirSync(root, { recursive: true }).map((name) => path.join(root, name));
  const named = files
    .filter((file) => /main\.js$|\d[/\\]index\.html$/.test(file))
    .flatMap((file) =>
      [...readFileSync(file, "utf8").matchAll(/"(\.\/(?!never)[^"]+)"/g)].map(([, href]) =>
        path.join(file, "..", decodeURIComponent(href)),
      ),
    );
  assert.deepEqual([named.length, named.filter((file) => !files.includes(file))], [4, []]);
});
