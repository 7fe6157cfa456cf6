import assert from "node:assert/strict";
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { createApi } from "../../../shared/api/operations/routes.ts";
import { cancelCrawl } from "../../../shared/crawl/control/commands.ts";
import { startCrawl } from "../../../shared/crawl/control/start.ts";
import { statusOf } from "../../../shared/crawl/read/status.ts";
import { getFetchSettings } from "../../../shared/crawl/stored/fetch-settings.ts";
import { openLocalHome } from "../../../shared/homes/local/home.ts";
import { parseSpec } from "../../../shared/spec/parse/parse.ts";
import { scratchFolder } from "../../support/cli.ts";
import { crawlSite, scratchHome } from "../../support/local.ts";
import { html, serveSite } from "../../support/site.ts";

const modeOf = (...parts) => statSync(path.join(...parts)).mode & 0o777;
const openIn = (dir) => readdirSync(dir, { recursive: true }).filter((name) => modeOf(dir, name) & 0o077);

async function crawlInto(t, dir) {
  const home = await openLocalHome(dir);
  const { crawl } = await crawlSite(t, await serveSite(t, { "/": html("Salaries") }), {}, { home });
  await home.close();
  return crawl;
}

test("all that is written in an existing folder is private, and the user's own things stay as they are", async (t) => {
  const dir = scratchFolder(t);
  const [folders, files] = [
    ["deleted", "parts"],
    ["deleted/draft", "parts/gear.stl", "reserve"],
  ];
  for (const name of folders) mkdirSync(path.join(dir, name));
  for (const name of files) writeFileSync(path.join(dir, name), "mine");
  for (const name of ["", ...folders, ...files]) {
    chmodSync(path.join(dir, name), 0o755);
    utimesSync(path.join(dir, name), 0, 0);
  }
  await crawlInto(t, dir);
  assert.deepEqual([modeOf(dir), openIn(dir).sort()], [0o755, [...folders, ...files].sort()]);
  for (const name of files) assert.equal(readFileSync(path.join(dir, name), "utf8"), "mine");
});

test("crawls that lie open are closed when their folder is next used", async (t) => {
  const dir = scratchFolder(t);
  const { run } = await crawlInto(t, dir);
  mkdirSync(path.join(dir, "crawls", "my-notes"));
  for (const name of readdirSync(dir, { recursive: true })) chmodSync(path.join(dir, name), 0o755);
  await crawlInto(t, dir);
  for (const name of ["crawls.db", `crawls/${run}`, `secrets/fetch/${run}.json`])
    assert.equal(modeOf(dir, name), 0o700);
  for (const name of ["crawls", "crawls/my-notes"]) assert.equal(modeOf(dir, name), 0o755);
});

test("a crawl with a fetcher of its own never reaches the network, not even with its webhook", async (t) => {
  const [home, web] = [await scratchHome(t), await serveSite(t, { "/": html("Real") })];
  const spec = { id: "mocked", seeds: [web.origin], webhook: `${web.origin}/done` };
  const crawl = await startCrawl(home, await parseSpec(spec), { ownFetcher: true });
  await assert.rejects(home.drive(crawl, {}), /only openCrawl with the option "fetcher"/);
  for (const route of ["", "/mocked/resume", "/mocked/retry"]) {
    const reply = await createApi(home).request(`/crawls${route}`, { method: "POST", body: JSON.stringify(spec) });
    assert.deepEqual([reply.status, /"fetcher"/.test((await reply.json()).detail)], [409, true]);
  }
  await cancelCrawl(home, crawl);
  await home.drive(crawl, {});
  assert.equal((await statusOf(home, crawl)).state, "cancelled");
  assert.deepEqual(["/", "/robots.txt", "/done"].map(web.hits), [0, 0, 0]);
});

test("starting a spec as it is shown, without its secrets, keeps the stored ones", async (t) => {
  const home = await scratchHome(t);
  const api = createApi(home);
  const start = (spec) => api.request("/crawls", { method: "POST", body: JSON.stringify(spec) });
  const login = (password) => ({ url: "https://club.test/in", form: { user: "ann", password } });
  const spec = { id: "club", seeds: ["https://club.test/"], headers: { "X-Key": "k" } };
  for (const password of ["wrong", "right"]) await start({ ...spec, login: login(password) });
  const shown = await (await api.request("/crawls/club/spec")).json();
  for (const again of [shown, { ...shown, login: login("right") }]) {
    assert.equal((await start(again)).status, 202);
    const stored = await getFetchSettings(home.blobs, (await home.catalog.get("club")).run);
    assert.deepEqual([stored.login.form.password, stored.headers], ["right", { "x-key": "k" }]);
  }
});
