import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { ensureJob, jobRunOf } from "../../shared/crawl/control/jobs.ts";
import { blobKeys } from "../../shared/crawl/stored/keys.ts";
import { PARTLY_CHECKED } from "../../shared/crawl/warnings/gather.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { collect } from "../export/fixtures.ts";
import { parseLines, scratchCli } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";
import { CARDS, FAILS, shelf } from "./support.ts";

test("a label stands for the latest good crawl in every command, and again goes on after a bad first night", async (t) => {
  const pages = { "/": FAILS };
  const [site, cli] = [await serveSite(t, pages), scratchCli(t)];
  const spec = cli.write("shop.json", { seeds: [site.origin], label: "shop", retries: 0, extract: [CARDS] });
  await cli.run("crawl", spec, "--id", "bad");
  assert.match((await cli.run("status", "--label", "shop")).stderr, /no good crawl. Its newest is "bad"/);
  pages["/"] = shelf({ Storm: 1 });
  await cli.ok("again", "--label", "shop", "--fail-on", "change");
  pages["/"] = shelf({ Storm: 2 });
  const changed = await cli.run("again", "--label", "shop", "--fail-on", "change", "--id", "good");
  assert.equal(changed.code, 1);
  assert.match(changed.stderr, /Pages: 1 changed\. Items: 1 changed\..*diff good --items/s);
  pages["/"] = FAILS;
  await cli.run("again", "--label", "shop");

  const printed = async (...args) => (await cli.ok(...args, "--label", "shop")).stdout;
  assert.equal((await cli.status("--label", "shop")).id, "good");
  assert.equal(parseLines(await printed("export", "items"))[0].price, 2);
  assert.match(
    (await cli.ok("diff", "--label", "shop")).stderr,
    /This is crawl good: the series' newest, \S+, is not good/,
  );
  assert.equal(await printed("cat", site.origin), shelf({ Storm: 2 }));
  assert.match(await printed("report", "--to", "-"), /Items: 1 changed/);
  assert.deepEqual(
    parseLines(await printed("diff", "--items")).map(({ fields }) => fields),
    [["price"]],
  );
  assert.match((await cli.run("diff", "bad")).stderr, /has no baseline/);
  assert.match((await cli.run("crawl", spec, "--id", "bad")).stderr, /nothing was fetched.* orbweaver again bad/);
});

test("a crawl too large for its finish is read for its losses by its own job, and not again each night", async (t) => {
  const site = await serveSite(t, { "/": shelf({ Storm: 1 }) });
  for (const spec of [{ since: "last" }, { keepLast: 2 }]) {
    const cli = scratchCli(t);
    const home = await openLocalHome(path.join(cli.dir, ".orbweaver"));
    const { crawl } = await crawlSite(t, site, { label: "shop", ...spec }, { home });
    await home.store(crawl.run).note(0, { warnings: [PARTLY_CHECKED] });
    await ensureJob(home, await jobRunOf(home, crawl, spec.since ? "changes" : "keep-last"), { again: true });
    // Whoever read the packs now would take the crawl for a damaged one.
    await home.blobs.remove(await collect(home.blobs.list(blobKeys.packs(crawl.run))));
    await home.close();
    assert.equal((await cli.status("--label", "shop")).id, crawl.id);
  }
});

test("a key that is no field, and a series' settings without what they need, are refused", async (t) => {
  const cli = scratchCli(t);
  const spec = { seeds: ["http://127.0.0.1/"], keepLast: 2, webhookOn: "change", extract: [{ ...CARDS, key: "nme" }] };
  const { code, stderr } = await cli.run("crawl", cli.write("shop.json", spec));
  assert.equal(code, 2);
  for (const cause of [/no field "nme".*"name"/, /needs a label/, /no webhook to call/]) assert.match(stderr, cause);
});
