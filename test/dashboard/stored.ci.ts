// Needs chromium.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { startCrawl } from "../../shared/index.ts";
import { scratch, startServe } from "../api/support.ts";
import { html, serveSite, waitFor } from "../support/site.ts";
import { hasRows, PATIENCE_MS, shows, startBrowser } from "./screen.ts";

const open = await startBrowser();

test("a rendered page's record shows its screenshot if it has one, and gives its DOM", async (t) => {
  const web = await serveSite(t, { "/": "<body><script>document.body.append('dr' + 'awn')</script>" });
  const server = await startServe(t, scratch());
  for (const screenshot of [true, false]) {
    const id = `screenshot-${screenshot}`;
    await server.start({ id, seeds: [`${web.origin}/`], timeout: 120, render: { screenshot } });
    const { page, faults } = await open(t, server.origin, `/#crawl=${id}`);
    await page.getByRole("button", { name: `${web.origin}/` }).click();
    const image = page.locator("dialog img");
    await waitFor(() => image.evaluate(({ complete }) => complete), PATIENCE_MS);
    const saving = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download the DOM" }).click();
    assert.match(readFileSync(await (await saving).path(), "utf8"), /drawn/);
    assert.deepEqual([await image.isVisible(), faults], [screenshot, []]);
  }
});

test("with a damaged pack the other pages are shown, under its name", async (t) => {
  const data = scratch();
  const fetcher = { "https://site.test/": html("Lost", "/a"), "https://site.test/a": html("Kept") };
  await (await startCrawl("https://site.test/", { data, fetcher })).wait();
  const pack = readdirSync(data, { recursive: true }).find(
    (name) => name.endsWith(".warc.gz") && gunzipSync(readFileSync(path.join(data, name))).includes("<title>Lost"),
  );
  rmSync(path.join(data, pack));
  const { page } = await open(t, (await startServe(t, data)).origin);
  await page.getByRole("alert").getByText(path.basename(pack)).waitFor();
  await hasRows(page, 1);
  await shows(page, "1 hop", "1");
  await shows(page, "Broken", "at least 0");
});

test("a repeat takes no change that decides who gets its secrets, and a finished crawl no other login", async (t) => {
  const web = await serveSite(t, { "/": html("Home") });
  const server = await startServe(t, scratch());
  await server.start({ id: "kept", seeds: [web.origin], headers: { "x-key": "hunter2" } });
  await server.finished("kept");
  const post = async (route, body) =>
    (await server.call(`/crawls/kept/${route}`, { method: "POST", body: JSON.stringify(body) })).status;
  for (const fix of [{ seeds: [web.origin] }, { login: { url: web.origin } }, { scope: "any" }, { maxPages: -1 }])
    assert.equal(await post("again", fix), 400);
  assert.equal(await post("login", { headers: { "x-key": "other" } }), 409);
  assert.equal((await server.get("/crawls")).data.length, 1);
});
