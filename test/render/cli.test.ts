import assert from "node:assert/strict";
import { chmodSync, mkdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { findBrowser } from "../../shared/browser/find.ts";
import { scratchCli, scratchFolder } from "../support/cli.ts";
import { serveSite } from "../support/site.ts";
import { withBrowser } from "./support.ts";

const SHELL = '<div id="app"></div><script>app.innerHTML = "<h1>Made</h1>" + "word ".repeat(30)</script>';
const unix = { skip: process.platform === "win32" && "needs a shell script" };

test("with no browser, render is refused before anything is fetched, and a plain crawl names it", async (t) => {
  const web = await serveSite(t, { "/": SHELL });
  const cli = scratchCli(t, { ORBWEAVER_BROWSER: "no-such-browser" });
  const { code, stderr } = await cli.run("crawl", `${web.origin}/`, "--render", "auto");
  assert.deepEqual([code, web.log], [2, []]);
  assert.match(stderr, /ORBWEAVER_BROWSER is "no-such-browser"/);
  assert.match(
    (await cli.ok("crawl", `${web.origin}/`)).stderr,
    /1 page had a script and almost no text.*--render auto/s,
  );
  if (process.platform === "linux")
    assert.throws(() => findBrowser({ PATH: cli.dir }), /install Chromium, Chrome or Edge/);
});

test("a URL or a file right after --render is a seed", async (t) => {
  const web = await serveSite(t, { "/": SHELL });
  const cli = scratchCli(t, { ORBWEAVER_BROWSER: "no-such-browser" });
  const file = cli.write("app.yaml", `seeds: [${web.origin}/]`);
  assert.match((await cli.run("crawl", "--render", `${web.origin}/`)).stderr, /ORBWEAVER_BROWSER is/);
  assert.match((await cli.run("try", "--render", file)).stderr, /ORBWEAVER_BROWSER is/);
});

test("a browser that does not start fails the crawl with its own words", unix, async (t) => {
  const web = await serveSite(t, { "/": SHELL });
  const cli = scratchCli(t, { ORBWEAVER_BROWSER: "./broken" });
  chmodSync(path.join(cli.dir, cli.write("broken", "#!/bin/sh\necho libnss3 is missing >&2\n")), 0o755);
  const { code, stderr } = await cli.run("crawl", `${web.origin}/`, "--render", "auto");
  assert.equal(code, 1);
  assert.match(stderr, /failed.*does not start \(libnss3 is missing\)/s);
});

test("a shell is rendered, and both its bodies are kept", withBrowser, async (t) => {
  const web = await serveSite(t, { "/": SHELL });
  const TMPDIR = path.join(scratchFolder(t), "too-long-for-a-socket".repeat(3));
  mkdirSync(TMPDIR);
  const cli = scratchCli(t, { TMPDIR });
  await cli.ok("crawl", `${web.origin}/`, "--render", "auto");
  assert.equal((await cli.ok("cat", `${web.origin}/`)).stdout, SHELL);
  assert.match((await cli.ok("cat", `${web.origin}/`, "--rendered")).stdout, /<div id="app"><h1>Made<\/h1>/);
});
