// A series on the synthesised stack, under the functions' real policies.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { deleteCrawl } from "../../shared/crawl/control/commands.ts";
import { CARDS, shelf } from "../changes/support.ts";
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
