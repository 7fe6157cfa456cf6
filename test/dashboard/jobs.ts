// Whole jobs in the dashboard, which `homes.ts` runs in both homes.
import assert from "node:assert/strict";
import { examples, times } from "../api/support.ts";
import { html, moved, waitFor } from "../support/site.ts";
import { alert, badge, button, download, figure, hasRows, link, PATIENCE_MS, shows, submit } from "./screen.ts";

const REPORT = encodeURI("/документы/отчёт.pdf");

export const JOBS = {
  async "each request to one URL has its own body and picture"({ routes, origin, crawl }) {
    const svg = (width) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="9"/>`;
    routes["/search"] = ({ body }) => ({ type: "image/svg+xml", body: svg(body.length) });
    const page = await crawl("posts", {
      seeds: [{ url: `${origin}/search`, form: { q: "{q}" }, for: { q: ["apple", "pear"] } }],
    });
    for (const body of ["q=apple", "q=pear"]) {
      await page.getByRole("button", { name: body }).click();
      assert.equal((await download(page, button(page, "Download the body")))[1], svg(body.length));
      await button(page, "Close").click();
    }
    await link(page, "Images").click();
    await page.locator(".gallery").scrollIntoViewIfNeeded();
    const widths = () =>
      page.locator(".gallery img").evaluateAll((all) => all.map((image) => image.naturalWidth).sort());
    await waitFor(async () => String(await widths()) === "6,7", PATIENCE_MS);
  },

  async "broken links are listed with every page that holds them, and counted as in the report"({
    routes,
    origin,
    crawl,
  }) {
    const leaves = times(7, (n) => `/${n}`);
    Object.assign(routes, Object.fromEntries(leaves.map((leaf) => [leaf, html(leaf, "/gone")])));
    Object.assign(routes, { "/": html("Home", ...leaves, "/loop"), "/loop": moved("/loop") });
    const page = await crawl("links");
    await shows(page, "Broken", "2");
    await link(page, "Broken links").click();
    await hasRows(page, 2);
    assert.deepEqual(await page.locator("tbody .badge").allTextContents(), ["404", "redirect-loop"]);
    assert.deepEqual(await page.locator("tbody tr:last-child li").allTextContents(), [`${origin}/`]);
    await link(page, "All 7 pages").click();
    await hasRows(page, 7);
    const holders = await page.locator("td:last-child").allTextContents();
    assert.deepEqual(holders.sort(), leaves.map((leaf) => origin + leaf).sort());
    await link(page, "Export").click();
    assert.equal((await download(page, button(page, "Download the mirror as ZIP")))[0], "links-mirror.zip");
    assert.match(
      (await download(page, button(page, "Download the report as HTML")))[1],
      /Broken links<\/dt><dd class="bad">2</,
    );
  },

  async "the end of a run of requests is no broken link"({ routes, origin, crawl }) {
    routes["/1"] = "one";
    const page = await crawl("run", {
      seeds: [{ url: `${origin}/{n}`, for: { n: { from: 1, to: 9, until: "missing" } } }],
    });
    await shows(page, "http-error", "1");
    await shows(page, "Broken", "0");
  },

  async "Ctrl-C leaves a local crawl interrupted until it is resumed, and one on AWS running"({
    routes,
    origin,
    cli,
    home,
    view,
  }) {
    const held = [];
    routes["/"] = (_, response) => held.push(response) && null;
    const { child, done } = cli.start("crawl", `${origin}/`, "--id", "stopped", "--timeout", 600);
    await waitFor(() => held.length, PATIENCE_MS);
    const page = await view("stopped");
    await badge(page, "running");
    child.kill("SIGINT");
    assert.equal((await done).code, 130);
    routes["/"] = html("Home");
    if (home.stack) held[0].end("Home");
    else {
      await badge(page, "interrupted");
      assert.equal(await figure(page, "Time"), "–");
      await button(page, "Resume").click();
    }
    await badge(page, "finished");
  },

  async "the manual's YAML runs under the typed id, a mistake is named by its line, and the items download"({
    routes,
    origin,
    view,
  }) {
    routes["/products"] =
      '<div class=product><h2>Чай</h2><i class=price>3</i><a href=/tea></a></div><a rel=next href="/2">';
    routes["/2"] = "<p>The end";
    const yaml = examples("guides/items.md", "yaml")[0].replace("https://shop.example", origin);
    const page = await view();
    await submit(page, yaml.replace("    next:", "   next:"));
    await alert(page, /^line 3: /);
    await submit(page, `{\n  "seeds": ["${origin}"],\n  "depth": 1\n  "images": true\n}`);
    await alert(page, /^line [34]: (?!.*indent)/);
    await submit(page, yaml, "typed");
    await page.getByRole("heading", { name: "typed" }).waitFor();
    await badge(page, "finished");
    assert.equal(await page.getByRole("alert").count(), 0);
    await link(page, "Items").click();
    const [name, text] = await download(page, button(page, "Download the items as CSV"));
    assert.equal(name, "typed-items.csv");
    assert.match(text, /^\ufeffname,price,link,_url\r\nЧай,3,/);

    await submit(page, yaml, "typed");
    await alert(page, "Crawl typed exists already, so this is that crawl and not a new one.");
    await page
      .getByRole("navigation", { name: "Crawls" })
      .getByText(`${new URL(origin).host}/products`)
      .waitFor();
  },

  async "a selector that matches nothing and a dead seed are warned of, and a retry mends what has come back"({
    routes,
    origin,
    crawl,
  }) {
    Object.assign(routes, { "/": html("Home"), "/down": { status: 500 } });
    const seeds = ["/", "/gone", "/down"].map((path) => origin + path);
    const page = await crawl("warned", { seeds, retries: 0, extract: [{ each: ".nothing", fields: { a: "a" } }] });
    await badge(page, "finished with warnings");
    assert.equal(await page.locator(".heading .finished").count(), 0);
    await alert(page, /"\.nothing" matched nothing/);
    await alert(page, /\/gone was not crawled: it answers 404/);
    await shows(page, "Broken", "2");
    routes["/down"] = html("Up");
    await button(page, "Retry failures").click();
    await shows(page, "ok", "2");
    await shows(page, "Broken", "1");
  },

  async "a crawl's view goes when it is deleted, here after a confirmation or on the command line"({
    routes,
    crawl,
    cli,
    server,
  }) {
    routes["/"] = html("Home");
    const page = await crawl("doomed");
    page.once("dialog", (dialog) => dialog.dismiss());
    await button(page, "Delete").click();
    assert.equal((await server.get("/crawls/doomed")).state, "finished");
    page.once("dialog", (dialog) => dialog.accept());
    await button(page, "Delete").click();
    await page.getByText("There is no crawl doomed").waitFor();
    assert.equal((await server.get("/crawls/doomed")).status, 404);

    const other = await crawl("other");
    await cli.ok("delete", "other");
    await other.getByText("There is no crawl other").waitFor();
    assert.equal(await other.locator(".figures, [role=alert]").count(), 0);
  },

  async "a path in another script is shown, found and saved in its own letters"({ routes, origin, crawl }) {
    Object.assign(routes, {
      "/": html("Home", REPORT, `/100%${REPORT}`),
      "*": { type: "application/pdf", body: "%PDF" },
    });
    const page = await crawl("russian");
    await hasRows(page, 3);
    await page.getByLabel("Filter by URL or title").fill("отчёт");
    await hasRows(page, 2);
    await button(page, `${origin}/документы/отчёт.pdf`).click();
    assert.equal(await figure(page, "url"), `${origin}/документы/отчёт.pdf`);
    assert.deepEqual(await download(page, button(page, "Download the body")), ["отчёт.pdf", "%PDF"]);
  },

  async "Back and a reload give the view as it was"({ routes, origin, crawl }) {
    routes["/"] = html("Home", "/gone", "/lost");
    const page = await crawl("kept");
    await link(page, "Items").click();
    await link(page, "Pages").click();
    await page.getByLabel("Filter by URL or title").fill("o");
    await page.getByLabel("Filter by outcome").selectOption("http-error");
    await hasRows(page, 2);
    await button(page, `${origin}/gone`).click();
    await page.reload();
    await page.getByRole("dialog").waitFor();
    await page.goBack();
    await page.getByRole("dialog").waitFor({ state: "detached" });

    await link(page, "New crawl").click();
    await page.getByLabel("Check anchors").check();
    await page.getByLabel("URLs").fill("seeds: half");
    await page.goBack();
    await hasRows(page, 2);
    assert.equal(await page.getByLabel("Filter by URL or title").inputValue(), "o");
    await link(page, "New crawl").click();
    assert.deepEqual(
      [await page.getByLabel("URLs").inputValue(), await page.getByLabel("Check anchors").isChecked()],
      ["seeds: half", true],
    );
  },

  async "a page's Markdown and the changes since the last crawl are shown, and nothing overlaps in large text"({
    routes,
    origin,
    crawl,
  }) {
    routes["/"] = "<h1>Monday</h1><p>Tea";
    await crawl("monday");
    routes["/"] = "<h1>Tuesday</h1><p>Tea";
    const page = await crawl("tuesday");
    await button(page, `${origin}/`).click();
    await page.getByRole("dialog").getByText("Markdown", { exact: true }).click();
    await page.getByText("# Tuesday").waitFor();
    await button(page, "Close").click();
    await link(page, "Changes").click();
    await page
      .getByRole("row", { name: `changed ${origin}/` })
      .getByText("What changed")
      .click();
    await page.getByText("+# Tuesday").waitFor();
    assert.equal(await page.getByLabel("Compare with").inputValue(), "monday");

    await page.evaluate(() => document.documentElement.style.setProperty("font-size", "32px"));
    for (const width of [1280, 420]) {
      await page.setViewportSize({ width, height: 800 });
      const [a, b] = await Promise.all([link(page, "New crawl").boundingBox(), page.locator("h1").boundingBox()]);
      assert.ok(a.x + a.width <= b.x || a.y + a.height <= b.y, JSON.stringify([a, b]));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    }
  },
};
