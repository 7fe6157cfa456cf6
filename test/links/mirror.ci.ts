// Needs chromium, and Debian's copy of the Python manual.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { debianSite, serveFolder } from "../../bench/support/sites.ts";
import { launchChromium } from "../dashboard/browser.ts";
import { scratchCli } from "../support/cli.ts";
import { serveSite } from "../support/site.ts";

test("a mirror of the Python manual opens from the disk with its styles and images, and its links work", async (t) => {
  const site = await serveFolder(await debianSite("python"));
  const cli = scratchCli(t);
  // The manual loads nothing from other hosts, and a later edition must not make the test do so.
  const foreign = ["--exclude", "https://**", "--exclude", "http://*.*[a-z]/**"];
  await cli
    .ok("crawl", `${site.origin}/index.html`, "--assets", "--depth", 3, "--quiet", ...foreign)
    .finally(site.close);
  await cli.ok("export", "mirror", "--to", "copy");
  const stored = new Set((await cli.exported("pages")).filter(({ outcome }) => outcome === "ok").map(({ url }) => url));

  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ offline: true });
  page.setDefaultTimeout(180_000);
  const failed = new Set();
  page.on("requestfailed", (request) => failed.add(request.url()));
  await page.goto(pathToFileURL(path.join(cli.dir, "copy/index.html")).href);

  for (const name of ["Library Reference", "turtle — Turtle graphics"]) {
    await page.locator(".body").getByRole("link", { name, exact: true }).first().click();
    await page.waitForLoadState();
    const hrefs = await page.evaluate(() => [...document.links].map((link) => link.href.split("#")[0]));
    const local = [...new Set(hrefs)].filter((href) => href.startsWith("file:"));
    assert.ok(local.length > 10);
    assert.deepEqual(
      local.filter((href) => !existsSync(fileURLToPath(href))),
      [],
    );
    assert.deepEqual(
      hrefs.filter((href) => stored.has(href)),
      [],
    );
  }
  assert.match(readFileSync(fileURLToPath(page.url()), "utf8"), /Turtle graphics/);
  const widths = await page.evaluate(() => [...document.images].map((image) => image.naturalWidth));
  assert.ok(widths.length > 1 && widths.every(Boolean), String(widths));
  // Three imports deep.
  assert.equal(await page.locator(".sphinxsidebar").evaluate((bar) => getComputedStyle(bar).width), "230px");
  assert.deepEqual(
    [...failed].filter((url) => url.startsWith("file:") || stored.has(url)),
    [],
  );
});

test("a rendered page is checked and copied as its script left it", async (t) => {
  const script = `document.body.insertAdjacentHTML("beforeend", '<p id=made>Made</p><a href="#made"></a><a href="#no"></a>')`;
  const site = await serveSite(t, {
    "/": '<body><script type="text/javascript" src="/app.js"></script><script>document.body.append("!")</script>',
    "/app.js": { type: "text/javascript", body: script },
  });
  const cli = scratchCli(t);
  const { stderr } = await cli.ok("crawl", site.origin, "--render", "--assets", "--anchors", "--timeout", 120);
  assert.match(stderr, /^1 broken link:\n.*#no \(missing-anchor\)/m);
  await cli.ok("export", "mirror", "--to", "copy");

  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ offline: true });
  await page.goto(pathToFileURL(path.join(cli.dir, "copy/index.html")).href);
  await page.waitForURL(/127/);
  assert.match(await page.locator("body").innerText(), /^Made\s+!$/);
});
