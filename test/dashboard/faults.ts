// Where the dashboard could say what is not so. `homes.ts` runs these in both homes.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { times } from "../api/support.ts";
import { html, moved, waitFor } from "../support/site.ts";
import { alert, button, download, figure, hasRows, link, PATIENCE_MS, shows, submit } from "./screen.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

export const FAULTS = {
  async "Changes are those since the baseline, and each row has its reason"({ routes, crawl }) {
    const file = (body) => ({ type: "application/zip", body });
    Object.assign(routes, { "/": html("Home", "/same", "/file", "/gone"), "/gone": html("Gone") });
    Object.assign(routes, { "/same": "<p class=a>Same", "/file": file("PK\x03\x04a") });
    await crawl("base");
    Object.assign(routes, { "/same": "<p class=b>Same", "/file": file("PK\x03\x04ab"), "/gone": { status: 410 } });
    await crawl("between");
    const page = await crawl("latest", { since: "base" });
    await link(page, "Changes").click();
    await hasRows(page, 3);
    assert.equal(await page.getByLabel("Compare with").locator(":checked").textContent(), "Since base, its baseline");
    for (const reason of [/same.*text is the same/, /file.*5 bytes before, 6 now/, /gone.*Now: answered 410/])
      await page.getByRole("row", { name: reason }).waitFor();
    await page.getByLabel("Compare with").selectOption("between");
    await page.getByText("No page has changed.").waitFor();
  },

  async "links: what was not checked, and those that lead to a page through redirects"({ routes, origin, crawl }) {
    Object.assign(routes, { "/": html("Home", "/old", "https://other.test/"), "/new": html("New") });
    Object.assign(routes, { "/old": moved("/older"), "/older": moved("/new") });
    const page = await crawl("unchecked");
    await button(page, `${origin}/new`).click();
    await link(page, "Links to it").click();
    await page.getByRole("row", { name: `${origin}/old → ${origin}/new ${origin}/` }).waitFor();
    await link(page, "Broken links").click();
    await page.getByText(/1 outside the scope.*Images, scripts and style sheets were not checked/).waitFor();
    assert.doesNotMatch(await page.locator(".results").textContent(), /No link is broken|--/);
  },

  async "a retry is offered only for what may pass, and leaves the time and the charts right"({ routes, crawl }) {
    Object.assign(routes, { "/": html("Home", "/gone", "/down"), "/down": { status: 500 } });
    const page = await crawl("retried", { retries: 0 });
    await shows(page, "1 hop", "2");
    await alert(page, /“Retry failures” asks/);
    await button(page, "Retry failures").waitFor();
    const seconds = async () => Number.parseInt(await figure(page, "Time"), 10);
    const before = await seconds();
    // Longer than the ten seconds that the chart of the rate shows at least.
    await setTimeout(11_000);
    routes["/down"] = html("Up");
    const began = Date.now();
    await button(page, "Retry failures").click();
    await shows(page, "ok", "2");
    await button(page, "Run again").waitFor();
    await button(page, "Retry failures").waitFor({ state: "detached" });
    const took = (Date.now() - began) / 1000;
    await setTimeout(1500);
    assert.deepEqual([await figure(page, "1 hop"), await figure(page, "http-error")], ["2", "1"]);
    assert.ok((await seconds()) <= before + took + 1.5);
    assert.equal(await button(page, "Retry failures").count(), 0);
    assert.ok((await page.locator(".columns i").count()) <= Math.max(10, before + 3));
  },

  async "a download tells what its file lacks, or why there is none"({ routes, origin, crawl }) {
    routes["/"] = html("Home");
    const page = await crawl("bare");
    await button(page, `${origin}/`).click();
    assert.equal((await download(page, button(page, "Download the body")))[0], "index.html");
    await button(page, "Close").click();
    await link(page, "Export").click();
    await download(page, button(page, "Download the mirror as ZIP"));
    await alert(page, /the copy lacks its styles and scripts/);
    const empty = await crawl("empty", { seeds: [`${origin}/gone`] });
    await link(empty, "Export").click();
    await button(empty, "Download the mirror as ZIP").click();
    await alert(empty, /stored no page, so there is no mirror/);
  },

  async "a crawl opens at its header, and as it was left"({ routes, origin, crawl }) {
    const long = (n) => `/${"x".repeat(400)}/${n}`;
    Object.assign(routes, { "/": html("Home", ...times(105, long)), "/other": html("Other") });
    await crawl("aside", { seeds: [`${origin}/other`] });
    const page = await crawl("filtered");
    await page.getByLabel("Filter by outcome").selectOption("http-error");
    await waitFor(async () => (await page.locator("tbody .http-error").count()) === 100, PATIENCE_MS);
    const urls = page.locator("tbody button");
    assert.equal(new Set(await urls.allInnerTexts()).size, 100);
    assert.ok(await urls.first().evaluate((one) => one.scrollWidth <= one.parentElement.clientWidth));
    await button(page, "Next pages").click();
    await page.getByText("101–105").waitFor();
    await page.evaluate(() => scrollTo(0, 400));
    await page.getByRole("link", { name: /^aside/ }).click();
    await page.getByRole("cell", { name: "Other", exact: true }).waitFor();
    assert.equal(await page.evaluate(() => scrollY), 0);
    await page.getByRole("link", { name: /^filtered/ }).click();
    await page.getByText("101–105").waitFor();
    assert.equal(await page.getByLabel("Filter by outcome").inputValue(), "http-error");
  },

  async "images that are served as bytes are in the gallery, and other files are not"({ routes, crawl }) {
    const bytes = (body) => ({ type: "application/octet-stream", body });
    routes["/"] = `${html("Home", "/linked.png", "/setup.bin")}<img src=/photo><img src=/logo.svg>`;
    Object.assign(routes, { "/photo": bytes(PNG), "/linked.png": bytes(PNG), "/setup.bin": bytes("\0\0") });
    routes["/logo.svg"] = bytes('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>');
    const page = await crawl("bytes", { images: true });
    await link(page, "Images").click();
    await page.locator(".gallery").scrollIntoViewIfNeeded();
    const widths = () =>
      page.locator(".gallery li").evaluateAll((all) => all.map((li) => li.querySelector("img").naturalWidth));
    await waitFor(async () => String(await widths()) === "1,1,1", PATIENCE_MS);
    await button(page, "photo").click();
    assert.equal((await download(page, button(page, "Download the body")))[0], "photo.png");
  },

  async "a crawl that fetched nothing is not green"({ crawl }) {
    const page = await crawl("shallow", { depth: 0 });
    await page.locator(".heading .badge.warning").getByText("finished with no page").waitFor();
  },

  async "a comma parts two seeds, and a space does not"({ origin, server, view }) {
    const page = await view();
    await submit(page, `${origin}/a, ${origin}/b c`, "seeds");
    await hasRows(page, 2);
    assert.deepEqual((await server.get("/crawls/seeds/spec")).seeds, [`${origin}/a`, `${origin}/b%20c`]);
  },
};
