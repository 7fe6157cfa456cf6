// Remedies, series, search and waits. `homes.ts` runs these in both homes.
import assert from "node:assert/strict";
import { html, waitFor } from "../support/site.ts";
import { alert, badge, button, hasRows, leadsOn, link, PATIENCE_MS, shows } from "./screen.ts";
import { LAMP_RULE, LAMPS, shop } from "./shop.ts";

export const SCREENS = {
  async "a warning's remedy is a button that crawls again with the change"({ routes, server, crawl }) {
    Object.assign(routes, {
      "/": html("Mine"),
      "/robots.txt": { type: "text/plain", body: "User-agent: *\nDisallow: /" },
    });
    const page = await crawl("barred");
    const id = await leadsOn(page, button(page, "Crawl again with robots: false"));
    await shows(page, "ok", "1");
    assert.equal((await server.get(`/crawls/${id}/spec`)).robots, false);
  },

  async "a site that is built in the browser gets a button for rendering"({ routes, home, crawl }) {
    routes["/"] = "<div id=app></div><script src=/app.js></script>";
    routes["/app.js"] = { type: "text/javascript", body: 'document.title = app.textContent = "Drawn"' };
    const page = await crawl("shell", { timeout: 120 });
    assert.doesNotMatch(await page.getByRole("alert").textContent(), /--render/);
    await button(page, "Crawl again with rendering").click();
    // This stack was deployed without a browser.
    await (home.stack
      ? page
          .locator(".warning .alert")
          .getByText(/deploy/)
          .waitFor()
      : page.getByRole("cell", { name: "Drawn" }).waitFor());
  },

  async "Run again adds a night to the series, whose changed items show both values"({ routes, crawl }) {
    Object.assign(routes, shop());
    const page = await crawl("night", { label: "lamps", depth: 1, extract: [LAMP_RULE] });
    const { reading: _, ...kept } = LAMPS;
    Object.assign(routes, shop({ ...kept, desk: ["Desk lamp", "29.00"] }));
    await leadsOn(page, button(page, "Run again"));
    const nights = page.getByRole("navigation", { name: "Series" }).getByRole("link");
    await nights.filter({ hasText: "Items: 1 changed 1 gone" }).click();
    assert.match(await nights.first().textContent(), /3 items/);
    await page.locator("del").waitFor();
    assert.deepEqual(await page.locator("del, ins").allTextContents(), ["$31.00", "$29.00"]);
    await page.getByRole("row", { name: /gone.*Reading lamp/ }).waitFor();
    await page.getByLabel("Compare", { exact: true }).selectOption("pages");
    await page.getByText("What changed").click();
    await page.locator("pre .new").getByText("29.00").waitFor();
  },

  async "a search finds the page and its section, and opens its record"({ routes, origin, crawl }) {
    Object.assign(routes, shop());
    const page = await crawl("searched");
    await link(page, "Search").click();
    await page.getByRole("searchbox").fill('"desk wick" (');
    await page.getByText("1 page", { exact: true }).waitFor();
    assert.match(await page.locator(".hits").textContent(), /Trim the desk wick/);
    assert.ok((await page.locator("mark").allTextContents()).includes("wick"));
    await page.locator(".hits button").click();
    await shows(page, "url", `${origin}/lamps/desk`);
    await button(page, "Close").click();
    await page.getByRole("searchbox").fill("zeppelin");
    await page.getByText("No page has these words.").waitFor();
  },

  async "a running crawl says why it waits and how long it will take, and claims nothing of its links"({
    routes,
    origin,
    server,
    view,
  }) {
    routes["/robots.txt"] = { type: "text/plain", body: "User-agent: *\nCrawl-delay: 2" };
    Object.assign(routes, { "/": html("Home", ...Array.from({ length: 200 }, (_, n) => `/${n}`)), "*": html("Leaf") });
    await server.start({ id: "slow", seeds: [`${origin}/`] });
    const page = await view("slow");
    const progress = page.getByRole("region", { name: "Progress" });
    await progress.getByText(/asks for a Crawl-delay/).waitFor();
    await progress.getByText(/will take about \d+ (min|h)/).waitFor();
    await link(page, "Broken links").click();
    await page.getByText(/None of the checked links is broken\. The crawl has not finished/).waitFor();
    page.once("dialog", (dialog) => dialog.accept());
    await button(page, "Cancel crawl").click();
    await badge(page, "cancelled");
    assert.equal(await progress.count(), 0);
  },

  async "the form's settings apply to a spec, whose lines are numbered"({ routes, origin, server, view }) {
    routes["/"] = html("Home", "/deeper");
    const page = await view();
    await page.getByLabel("URLs").fill(`id: set\nseeds: ${origin}/\ndepth: 5`);
    assert.equal(await page.locator(".editor pre").textContent(), "1\n2\n3");
    await page.getByLabel("Depth").fill("1");
    const sent = page.waitForRequest((request) => request.method() === "POST");
    await page.getByLabel("Render in a browser").selectOption("auto");
    await page.getByLabel("Label").fill("x".repeat(101));
    await button(page, "Start crawl").click();
    assert.equal(JSON.parse((await sent).postData()).settings.render, "auto");
    await alert(page, /^label: /);
    await page.getByLabel("Label").fill("");
    await page.getByLabel("Render in a browser").selectOption("");
    await button(page, "Start crawl").click();
    await hasRows(page, 1);
    await waitFor(async () => (await server.get("/crawls/set/spec")).depth === 1, PATIENCE_MS);
  },
};
