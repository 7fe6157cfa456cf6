// Point and click. `homes.ts` runs these in both homes.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { waitFor } from "../support/site.ts";
import { alert, button, download, hasRows, leadsOn, link, PATIENCE_MS, shows } from "./screen.ts";
import { members, shop } from "./shop.ts";

async function openPage(page, url) {
  await link(page, "Pick values").click();
  await button(page, url).click();
  return page.frameLocator("iframe");
}

/** The ways in which a page may run code, or make its reader's browser call `other`. */
const restless = (other) => `<!doctype html><head>
  <base href="${other}/"><meta http-equiv=refresh content="0; url=${other}/refresh">
  ${["preconnect", "dns-prefetch", "prefetch", "icon", "stylesheet", "manifest"].map((rel) => `<link rel=${rel} href=${other}/${rel}>`).join("")}
  <link rel=preload as=image href=${other}/preload><script src=${other}/script></script>
  <style>@import "${other}/import"; @font-face { font-family: f; src: url(${other}/font) }
    body { font-family: f; background: url(${other}/background); cursor: url(${other}/cursor), auto }</style>
  <body onload="top.ran = 1" background=${other}/old><script>top.ran = 1; document.write("Script" + " ran")</script>
  <h1 onclick="top.ran = 1" style="background: url(${other}/inline)">Kettle</h1>
  <p><a href=${other}/link ping=${other}/ping target=_top>Elsewhere</a> <a href="javascript:top.ran = 1">Code</a>
  <form action=${other}/form><button formaction=${other}/button>Send</button><input type=image src=${other}/input></form>
  <img src=${other}/image srcset="${other}/srcset 2x" onerror="top.ran = 1">
  <picture><source srcset=${other}/source><img></picture><video poster=${other}/poster src=${other}/video autoplay></video>
  <iframe src=${other}/frame></iframe><iframe srcdoc="<link rel=preconnect href=${other}>"></iframe>
  <object data=${other}/object></object><embed src=${other}/embed>
  <noscript><link rel=preconnect href=${other}><img src=${other}/noscript></noscript>
  <div><template shadowrootmode=open><link rel=preconnect href=${other}></template></div>
  <svg onload="top.ran = 1"><script>top.ran = 1</script><image href=${other}/svg /><use href="${other}/use#a" />
    <a xlink:href=${other}/xlink><set attributeName=href to=${other}/set /><text y=20>Drawing</text></a></svg>`;

export const PICKING = {
  async "values picked on one page give the table of the whole crawl, its file and its spec"({
    routes,
    origin,
    crawl,
  }) {
    Object.assign(routes, shop());
    const page = await crawl("picked", { assets: true });
    const stored = await openPage(page, `${origin}/lamps/desk`);
    await stored.getByRole("heading", { name: "Desk lamp" }).click();
    await stored.getByText("$31.00").press("Enter");
    assert.equal(await stored.getByText("$31.00").evaluate((one) => getComputedStyle(one).color), "rgb(0, 100, 0)");
    await page.getByLabel("Name of column 2").fill("price");
    await page.getByRole("columnheader", { name: "price" }).waitFor();
    await hasRows(page, 3);
    const [, csv] = await download(page, button(page, "Download the items as CSV"));
    const rows = csv
      .trim()
      .split("\r\n")
      .map((row) => row.replace(/,[^,]*$/, ""));
    assert.deepEqual(rows.sort(), ["Desk lamp,$31.00", "Reading lamp,$22.90", "Storm lamp,$48.50", "title,price"]);
    const [name, yaml] = await download(page, button(page, "Download the spec"));
    assert.deepEqual([name, /^extract:/m.test(yaml)], ["picked.yaml", true]);

    await page.getByLabel("Example of column 2").fill("Not there");
    await alert(page, /Not there/);
    await page.getByLabel("Example of column 2").fill("$31.00");
    await page.getByRole("columnheader", { name: "price" }).waitFor();
    await button(page, "Crawl with this spec…").click();
    await leadsOn(page, button(page, "Start crawl"));
    await shows(page, "Items", "3");
  },

  async "one item picked in a list gives all of them, with their links"({ routes, origin, crawl }) {
    Object.assign(routes, shop());
    const page = await crawl("listed", { depth: 1 });
    await (await openPage(page, `${origin}/`)).getByText("Desk lamp").click();
    await button(page, "Take its link too").click();
    await page.getByRole("row", { name: `Storm lamp ${origin}/lamps/storm` }).waitFor();
    await hasRows(page, 3);
    const price = page.frameLocator("iframe").getByText("$31.00");
    await price.evaluate(({ firstChild: text }) => getSelection().setBaseAndExtent(text, 1, text, 6));
    await price.dispatchEvent("click");
    await page.getByRole("cell", { name: /^48\.50?$/ }).waitFor();
  },

  async "what a page folds away or hides can be picked, whatever its form's fields are called"({
    routes,
    origin,
    crawl,
  }) {
    routes["/"] = `<form><input name=childNodes><details name=a><summary>More</summary><b>2 kg</b></details></form>
      <details name=a><i>Brass</i></details><p hidden>Blue</p><p style="display: none">Red</p>`;
    const page = await crawl("folded");
    const stored = await openPage(page, `${origin}/`);
    for (const text of ["2 kg", "Brass"]) await stored.getByText(text).click();
    await page.getByLabel("Its own styles").uncheck();
    for (const text of ["Blue", "Red"]) await stored.getByText(text).click();
    await page.getByRole("row", { name: "2 kg Brass Blue Red" }).waitFor();
  },

  async "a page of XHTML can be picked from"({ routes, origin, crawl }) {
    const head = '<head><title/><script src="a.js"/></head>';
    const body = `<html xmlns="http://www.w3.org/1999/xhtml">${head}<body><h1>Kettle</h1></body></html>`;
    routes["/"] = { type: "application/xhtml+xml", body };
    const page = await crawl("strict");
    await (await openPage(page, `${origin}/`)).getByText("Kettle").click();
    await page.getByRole("cell", { name: "Kettle" }).waitFor();
  },

  async "a page of frames leads to the pages in them"({ routes, origin, crawl }) {
    Object.assign(routes, shop(), {
      "/": "<frameset cols=*,*><frame src=lamps/desk><frame src=lamps/storm></frameset>",
    });
    const page = await crawl("framed");
    const stored = await openPage(page, `${origin}/`);
    await link(page, `${origin}/lamps/storm`).click();
    await stored.getByRole("heading", { name: "Storm lamp" }).click();
    await page.getByRole("cell", { name: "Desk lamp" }).waitFor();
  },

  async "a spec that lacks its crawl's requests is not offered for a new crawl"({ routes, origin, crawl }) {
    Object.assign(routes, shop());
    const page = await crawl("looped", {
      seeds: [{ url: `${origin}/lamps/{key}`, for: { key: ["desk", "storm"] } }],
      depth: 1,
    });
    await (await openPage(page, `${origin}/lamps/desk`)).getByText("$31.00").click();
    await button(page, "Download the spec").waitFor();
    assert.equal(await button(page, "Crawl with this spec…").count(), 0);
  },

  async "a spec that is picked behind a login crawls behind it too"({ routes, origin, crawl }) {
    Object.assign(routes, members());
    const page = await crawl("member", { login: { url: `${origin}/login`, form: { who: "ann", word: "hunter2" } } });
    await (await openPage(page, `${origin}/`)).getByText("Hello, Ann").click();
    const [, yaml] = await download(page, button(page, "Download the spec"));
    assert.match(yaml, /^login:.*\{LOGIN_WORD\}/ms);
    assert.equal(await page.getByText("leaves out").count(), 0);
    await button(page, "Crawl with this spec…").click();
    await page.getByLabel("LOGIN_WHO", { exact: true }).fill("ann");
    await page.getByLabel("LOGIN_WORD", { exact: true }).fill("hunter2");
    await leadsOn(page, button(page, "Start crawl"));
    await link(page, "Items").click();
    await page.getByRole("cell", { name: "Hello, Ann" }).waitFor();
  },

  async "a stored page runs no script, and connects to no other host"({ t, routes, origin, site, crawl }) {
    let connections = 0;
    const second = createServer((socket) => socket.destroy(void connections++));
    await once(second.listen(0, "127.0.0.1"), "listening");
    t.after(() => second.close());
    routes["/"] = restless(`http://127.0.0.1:${second.address().port}`);
    const page = await crawl("restless", { depth: 1 });
    const asked = site.log.length;
    const stored = await openPage(page, `${origin}/`);
    const texts = ["Kettle", "Elsewhere", "Code", "Send", "Drawing"];
    for (const text of texts) await stored.getByText(text).click();
    await waitFor(async () => (await page.getByLabel(/^Example of/).count()) === texts.length, PATIENCE_MS);
    await setTimeout(1000);
    assert.deepEqual([connections, site.log.length, await page.evaluate(() => window.ran)], [0, asked, undefined]);
    assert.equal(await stored.getByText("Script ran").count(), 0);
    // The browser has only told of what it refused.
    page.faults.length = 0;

    // The same page, opened as it is served, does call the second server.
    const live = await page.context().browser().newPage();
    t.after(() => live.close());
    await live.goto(`${origin}/`, { waitUntil: "commit" });
    await waitFor(() => connections > 0, PATIENCE_MS);
  },
};
