// A series on the synthesised stack, under the functions' real policies.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { deleteCrawl } from "../../shared/crawl/control/commands.ts";
import { eachCrawl } from "../../shared/crawl/read/status.ts";
import { readRefusal } from "../../shared/crawl/stored/refused.ts";
import { CARDS, FAILS, shelf, together } from "../changes/support.ts";
import { collect } from "../export/fixtures.ts";
import { crawlOnCloud, finishEvent, sendStart } from "../support/cloud/client.ts";
import { startCloud } from "../support/cloud/cloud.ts";
import { line, pdf } from "../support/documents.ts";
import { serveSite, waitFor } from "../support/site.ts";

const cloud = await startCloud();
cloud.states.waitScale = 0.1;
after(() => cloud.stop());

test("a schedule's message and the API repeat a crawl with its secrets, which outlive the crawl that had them", async (t) => {
  let price = 1;
  const site = await serveSite(t, { "/": () => shelf({ Storm: price++ }), "/hook/token": "" });
  const notices = () => site.log.filter(({ url, body }) => url === "/hook/token" && body);
  const first = await crawlOnCloud(cloud, site, {
    label: "shop",
    keepLast: 2,
    extract: [CARDS],
    headers: { authorization: "the-header-secret" },
    webhook: `${site.origin}/hook/token`,
    webhookOn: "change",
    webhookFormat: "chat",
  });
  await sendStart(cloud, JSON.stringify({ again: "shop" }));
  await waitFor(() => notices().length === 1, 90_000);
  const second = await (await cloud.api("/series?label=shop")).json();
  assert.deepEqual([second.changes.since, second.changes.items.changed], [first.crawl.id, 1]);

  assert.equal((await cloud.api(`/crawls/${second.id}/again?as=third`, { method: "POST" })).status, 202);
  assert.equal((await finishEvent(cloud, "third")).changes.since, second.id);
  assert.equal(await first.home.catalog.get(first.crawl.id), undefined);
  const { data } = await (await cloud.api("/crawls/third/diff?items=true")).json();
  assert.deepEqual(
    data.map(({ key, before, after }) => [key, before.price, after.price]),
    [["Storm", 2, 3]],
  );

  await cloud.api("/crawls/third/again?as=fourth", { method: "POST" });
  await deleteCrawl(first.home, await first.home.catalog.get("third"));
  assert.equal((await finishEvent(cloud, "fourth")).counts.ok, 1);
  await waitFor(() => notices().some(({ body }) => body.includes("fourth")));
  const asked = site.log.filter(({ url }) => url === "/").map(({ headers }) => headers.authorization);
  assert.deepEqual(asked, Array(4).fill("the-header-secret"));
  assert.deepEqual(cloud.gateway.refusals, []);
});

test("a message may name its repeat, and is told what else it may not have", async (t) => {
  const { home } = await crawlOnCloud(cloud, await serveSite(t, { "/": "home" }), { id: "named", label: "named" });
  await sendStart(cloud, JSON.stringify({ again: "named", id: "named-2" }));
  assert.equal((await finishEvent(cloud, "named-2")).changes.since, "named");
  for (const [id, more, reason] of [
    ["deeper", { depth: 2 }, /only an id beside it: remove "depth"/],
    ["flagged", { again: true }, /label of a series/],
  ]) {
    await sendStart(cloud, JSON.stringify({ again: "named", id, ...more }));
    await waitFor(() => readRefusal(home, id), 90_000);
    assert.match(await readRefusal(home, id), reason);
  }
});

test("two repeats that end at the same moment tell a change once", async (t) => {
  const pages = { "/": shelf({ Storm: 1 }) };
  const site = await serveSite(t, pages);
  const { crawl } = await crawlOnCloud(cloud, site, { label: "twice", extract: [CARDS] });
  pages["/"] = together(2, shelf({ Storm: 2 }));
  const ids = ["twice-a", "twice-b"];
  for (const id of ids) await cloud.api(`/crawls/${crawl.id}/again?as=${id}`, { method: "POST" });
  const events = await Promise.all(ids.map((id) => finishEvent(cloud, id)));
  assert.deepEqual(events.map(({ changes }) => changes.items.changed).sort(), [0, 1]);
  assert.deepEqual(cloud.gateway.refusals, []);
});

test("the fetch function reads a PDF's words, and a spec from the start queue deletes no crawl of another spec", async (t) => {
  let size = 10;
  const file = () => ({
    type: "application/pdf",
    body: pdf([line("A night costs 18 crowns.", 700, { size: size++ })]),
  });
  const site = await serveSite(t, { "/": file });
  const { home, crawl } = await crawlOnCloud(cloud, site, { label: "prices" });
  const spec = { seeds: [site.origin], label: "prices", since: "last", compare: "content", keepLast: 2 };
  for (const id of ["one", "two"]) {
    await sendStart(cloud, JSON.stringify({ ...spec, id }));
    assert.equal((await finishEvent(cloud, id)).changes.pages.changed, 0);
  }
  assert.equal((await (await cloud.api("/crawls/two/pages")).json()).data[0].change, "unchanged");
  assert.ok(await home.catalog.get(crawl.id));
});

test("kills and duplicates leave the counts of changes exact, and keepLast's work whole", async (t) => {
  // Above 2,500, each crawl is compared in several shares.
  const count = Number(process.env.SERIES_PAGES ?? 40);
  const { fields } = CARDS;
  let night = 0;
  const product = ({ url }) => {
    const n = Number(url.slice(2));
    if (night && n === 20 + night) return FAILS;
    return shelf({ [`item ${n}`]: n % 10 ? 1 : night + 1 });
  };
  const paths = () => Array.from({ length: count }, (_, n) => `/p${n + 3 * night}`);
  const site = await serveSite(t, { "/": () => shelf({}, ...paths()), "*": product });
  const spec = {
    id: "night-0",
    label: "killed",
    keepLast: 2,
    retries: 0,
    maxPages: 2 * count,
    extract: [{ match: "**/p*", fields }],
  };
  const { home, crawl: first } = await crawlOnCloud(cloud, site, spec, 600_000);
  t.after(() => (cloud.faults.rates = {}));
  cloud.faults.rates = { duplicate: 0.3 };
  for (night = 1; night <= 2; night++) {
    const id = `night-${night}`;
    await cloud.api(`/crawls/night-${night - 1}/again?as=${id}`, { method: "POST" });
    // Only the jobs are killed, since a page whose worker dies three times counts as failed.
    const store = home.store((await home.catalog.get(id)).run);
    await waitFor(async () => (await store.counter()).pending === 0, 600_000);
    cloud.faults.rates.kill = 0.2;
    const { changes, warnings } = await finishEvent(cloud, id, 600_000);
    cloud.faults.rates.kill = 0;
    const changed = paths()
      .slice(0, -3)
      .filter((path) => path.endsWith("0")).length;
    assert.deepEqual(changes.pages, { new: 3, changed: changed + 1, gone: 3, unknown: 1 });
    assert.deepEqual(changes.items, { new: 3, changed, gone: 3, unknown: 1 });
    assert.ok(!warnings.some(({ code }) => code.endsWith("-failed")));
  }
  assert.ok(cloud.meter.counts["fault.kill"] > 0);
  const kept = (await collect(eachCrawl(home))).filter(({ label }) => label === "killed");
  assert.deepEqual(
    kept.map(({ id }) => id),
    ["night-2", "night-1"],
  );
  assert.deepEqual(await collect(home.blobs.list(`crawls/${first.run}/`)), []);
});
