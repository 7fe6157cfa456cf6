// Needs chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startCrawl } from "../../shared/index.ts";
import { scratch, startServe, times } from "../api/support.ts";
import { html, serveSite, waitFor } from "../support/site.ts";
import { figure, hasRows, shows, startBrowser } from "./screen.ts";

const open = await startBrowser();

async function tabTo(page, locator) {
  await locator.waitFor();
  for (let presses = 0; presses < 40; presses++) {
    if (await locator.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`the Tab key does not reach ${locator}`);
}

test("by keyboard alone: start a crawl, watch it grow, filter it, and read why a page failed", async (t) => {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const web = await serveSite(t, {
    "/": html("Home", "/late", "/gone", "/secret"),
    "/late": () => released.then(() => html("Late")),
    "/robots.txt": { type: "text/plain", body: "User-agent: *\nDisallow: /secret" },
  });
  const { page, faults } = await open(t, (await startServe(t, scratch())).origin);
  const { keyboard } = page;

  await tabTo(page, page.getByLabel("URLs"));
  await keyboard.type(`${web.origin}/`);
  await tabTo(page, page.getByLabel(/^Id/));
  await keyboard.type("typed");
  await keyboard.press("Enter");
  await page.getByRole("heading", { name: "typed" }).waitFor();
  await page.getByRole("cell", { name: "Home" }).waitFor();
  assert.equal(await page.locator(".heading .badge").textContent(), "running");

  release();
  await page.locator(".heading .finished").waitFor();
  await hasRows(page, 4);
  await shows(page, "1 hop", "3");
  const names = ["Recorded", "Pending", "ok", "http-error", "skipped", "0 hops"];
  assert.deepEqual(await Promise.all(names.map((name) => figure(page, name))), ["4", "0", "2", "1", "1", "1"]);
  assert.match(await page.locator(".rate h2").textContent(), /peak [1-4]/);

  await tabTo(page, page.getByLabel("Filter by outcome"));
  await keyboard.type("skipped");
  await hasRows(page, 1);
  const row = page.getByRole("button", { name: `${web.origin}/secret` });
  await tabTo(page, row);
  await keyboard.press("Enter");
  assert.match(await page.getByRole("dialog").textContent(), /robots\.txt does not allow it/);
  await keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.ok(await row.evaluate((element) => element === document.activeElement));
  assert.deepEqual(faults, []);
});

test("a wrong spec shows its cause, a running crawl can be cancelled, and a lost server is reported until it is back", async (t) => {
  const web = await serveSite(t, { "/": () => null });
  const data = scratch();
  const server = await startServe(t, data);
  const { page } = await open(t, server.origin);
  const submit = async (spec) => {
    await page.getByLabel("URLs").fill(JSON.stringify({ seeds: [`${web.origin}/`], ...spec }));
    await page.getByRole("button", { name: "Start crawl" }).click();
  };
  await submit({ maxPage: 1 });
  assert.match(await page.getByRole("alert").textContent(), /maxPages/);
  await submit({ id: "endless" });
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Cancel crawl" }).click();
  await page.locator(".heading .cancelled").waitFor();
  assert.equal((await server.get("/crawls/endless")).state, "cancelled");
  server.child.kill("SIGINT");
  await server.ended;
  await page.getByRole("button", { name: "Run again" }).click();
  await waitFor(async () => (await page.getByText("The server does not answer").count()) === 2);
  await startServe(t, data, ["--port", new URL(server.origin).port]);
  await waitFor(async () => (await page.getByRole("alert").count()) === 0);
});

test("crawled text stays text in the pages, the items and the gallery, on a narrow screen too", async (t) => {
  const markup = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";
  const long = `/${"long".repeat(200)}`;
  const routes = {
    "/": `${html(markup.replaceAll("<", "&lt;"), long)}<img src="/picture.svg">`,
    [long]: html("wide".repeat(200)),
    "/data": `[{"id":12345678901234567891,"text":${JSON.stringify(markup)}}]`,
  };
  const web = await serveSite(t, routes);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30">
    <script>fetch("${web.origin}/ran")</script><image href="${web.origin}/ran" width="9" height="9"/></svg>`;
  routes["/picture.svg"] = { type: "image/svg+xml", body: svg };
  const server = await startServe(t, scratch());
  const request = { url: `${web.origin}/data`, items: { each: "$[*]", fields: { id: "$.id", "<b>text": "$.text" } } };
  await server.start({ id: "hostile", images: true, seeds: [`${web.origin}/`, request] });
  await server.finished("hostile");

  const { page, faults } = await open(t, server.origin, "/", { width: 340, height: 700 });
  const assertFits = async () => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
  await page.getByRole("button", { name: `${web.origin}/`, exact: true }).click();
  assert.equal(await figure(page, "title"), markup);
  assert.ok(await page.getByRole("dialog").evaluate((dialog) => dialog.scrollWidth <= dialog.clientWidth));
  await page.getByRole("button", { name: "Close" }).click();
  await assertFits();

  await page.getByRole("link", { name: "Items", exact: true }).click();
  await page.locator("table.items").waitFor();
  assert.deepEqual(await page.locator("th").allTextContents(), ["id", "<b>text", "_url"]);
  assert.deepEqual(await page.locator("td").allTextContents(), ["12345678901234567891", markup, request.url]);
  await assertFits();

  await page.getByRole("link", { name: "Images" }).click();
  const image = page.locator(".gallery img");
  await image.scrollIntoViewIfNeeded();
  await waitFor(() => image.evaluate((element) => element.naturalWidth === 40));
  await assertFits();
  await image.click();
  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download the body" }).click();
  assert.equal((await saved).suggestedFilename(), "picture.svg");
  assert.deepEqual([await page.evaluate(() => window.ran), web.hits("/ran"), faults], [undefined, 0, []]);
});

test("every badge has the contrast that WCAG asks of small text, light and dark", async (t) => {
  const { page } = await open(t, (await startServe(t, scratch())).origin);
  await page.locator("form").waitFor();
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const ratios =
      await page.evaluate(`["running", "finished", "warning", "failed", "cancelled", "changed"].map((tone) => {
      const badge = document.querySelector("main").appendChild(document.createElement("span"));
      badge.className = "badge " + tone;
      const canvas = new OffscreenCanvas(1, 1).getContext("2d");
      const light = (...colours) => {
        for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      const { color, backgroundColor } = getComputedStyle(badge);
      const ratio = light(color) / light(getComputedStyle(document.documentElement).backgroundColor, backgroundColor);
      return Math.max(ratio, 1 / ratio);
    })`);
    assert.ok(Math.min(...ratios) >= 4.5, `${colorScheme}: ${ratios}`);
  }
});

test("a page of another origin can neither start a crawl nor load a body", async (t) => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>';
  const web = await serveSite(t, { "/": html("Other"), "/a.svg": { type: "image/svg+xml", body: svg } });
  const server = await startServe(t, scratch());
  await server.start({ id: "mine", seeds: [`${web.origin}/a.svg`] });
  await server.finished("mine");
  const { page } = await open(t, web.origin);
  const loaded = await page.evaluate(async (api) => {
    await fetch(`${api}/crawls`, { method: "POST", mode: "no-cors", body: location.href }).catch(() => {});
    const image = Object.assign(new Image(), { src: `${api}/crawls/mine/body?url=${location.origin}/a.svg` });
    return image.decode().then(
      () => true,
      () => false,
    );
  }, server.origin);
  assert.deepEqual([loaded, (await server.get("/crawls")).data.length], [false, 1]);
});

// More pages than one call counts.
test("a crawl of 30,000 pages is counted whole, paged and searched, with a hundred rows on screen", async (t) => {
  const data = scratch();
  const fetcher = ({ url }) => {
    const number = Number(url.split("/").at(-1));
    const children = times(10, (digit) => number * 10 + digit).filter((child) => child < 30_000);
    return url.endsWith("robots.txt") ? undefined : html(`Page ${number}.`, ...children);
  };
  const spec = { id: "large", seeds: ["https://site.test/0"], depth: 6, maxPages: 30_000, concurrency: 64 };
  await (await startCrawl(spec, { data, fetcher })).wait();

  const { page, faults } = await open(t, (await startServe(t, data)).origin);
  await hasRows(page, 100);
  await shows(page, "Recorded", "30,000");
  await shows(page, "5 hops", "20,000");
  await page.getByRole("button", { name: "Next pages" }).click();
  await page.getByText("101–200").waitFor();
  await page.getByRole("button", { name: "Previous pages" }).click();
  await page.getByText("1–100", { exact: true }).waitFor();
  await page.getByLabel("Filter by URL or title").fill("page 29999.");
  await hasRows(page, 1);
  assert.match(await page.locator("tbody").textContent(), /site\.test\/29999/);
  assert.deepEqual(faults, []);
});
