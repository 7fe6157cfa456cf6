// What a sync does in every target. `open(t, name)` gives an export's options, and a way to read the pages' URLs back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deleteCrawl } from "../../../shared/crawl/control/commands.ts";
import { moved } from "../../support/site.ts";
import { exported } from "../fixtures.ts";
import { DOWN, nights, numbered, ORIGIN } from "./nights.ts";

export function syncSuite(open) {
  async function setUp(t, name, spec) {
    const { options, urls } = open(t, name);
    const held = async () => [...new Set(await urls())].map((url) => url.replace(ORIGIN, "")).sort();
    async function sync(results, more) {
      await exported(results, "markdown", { ...options, sync: true, ...more });
      return held();
    }
    return { ...(await nights(t, spec)), sync, held };
  }

  test("a sync removes what is gone, and keeps what may have been missed or is not the crawl's", async (t) => {
    const { night, sync } = await setUp(t, "sync_fates");
    const links = ["/404", "/moved", "/503", "/login-now", "/astray"];
    const hubs = { "/404": ["/orphan"], "/503": ["/behind", "/both"], "/login-now": ["/members"], "/astray": ["/far"] };
    await sync(await night({}, {}, "https://other.test"));
    await sync(await night({ "/": [...links, "/dropped", "/both", "/private/a"], ...hubs }), { sync: false });
    const faults = { "/404": 404, "/503": 503, "/login-now": moved("/login"), "/astray": moved("/500"), "/500": 500 };
    const second = await night({ "/": links, "/moved": moved("/new"), ...faults }, { exclude: ["**/private/**"] });
    const kept = "/ /503 /astray /behind /both /far /login /login-now /members /new /private/a https://other.test/";
    assert.deepEqual(await sync(second), kept.split(" "));
    assert.deepEqual(await sync(second), kept.split(" "));
  });

  test("a sync is right after a missed export, with --changed and with the earlier crawls deleted", async (t) => {
    const { home, night, sync } = await setUp(t, "sync_missed", { label: "shop", since: "last" });
    const first = await night({ "/": ["/a", "/b", "/hub", "/never"], "/hub": ["/deep"], "/never": 403 });
    await sync(first);
    const site = { "/": ["/b", "/c", "/hub", "/never"], "/hub": ["/deep"], "/never": 403 };
    await night(site);
    await deleteCrawl(home, first.crawl);
    const third = await night({ ...site, "/hub": 503 });
    assert.deepEqual(await sync(third, { changed: true }), ["/", "/b", "/c", "/deep", "/hub"]);
  });

  test("a sync needs --force to remove most of a site, and removes nothing for a crawl that is not good", async (t) => {
    const { night, sync, held } = await setUp(t, "sync_force");
    const all = await sync(await night({ "/": numbered(19) }));
    await assert.rejects(sync(await night({ "/": DOWN })), /left as it was.*Back soon/);
    const few = await night({ "/": numbered(8) });
    await assert.rejects(sync(few), /left as it was. It would lose 11 of its 20 pages/);
    const bad = await night({ "/": numbered(8), "/lost": 404 }, { seeds: [ORIGIN, `${ORIGIN}/lost`] });
    await assert.rejects(sync(bad), /is not good/);
    assert.deepEqual(await held(), all);
    assert.deepEqual(await sync(bad, { force: true }), all);
    assert.equal((await sync(few, { force: true })).length, 9);
  });

  test("a sync that is cut at any of its walks, and run again, ends the same", async (t) => {
    const { night, sync } = await setUp(t, "sync_cut");
    const site = { "/": ["/a", "/b", "/c/d", "/hub"], "/hub": ["/deep"] };
    const [first, second] = [await night(site), await night({ "/": ["/a", "/e", "/hub"], "/hub": 503 })];
    let cuts = 0;
    for (let isCut = true; isCut; cuts++) {
      await sync(first);
      let left = cuts;
      async function* pages(options) {
        yield* second.pages(options);
        if (left-- === 0) throw new Error("cut");
      }
      isCut = await sync({ ...second, pages }).then(
        () => false,
        (error) => assert.match(error.message, /cut/) ?? true,
      );
      assert.deepEqual(await sync(second), ["/", "/a", "/deep", "/e", "/hub"]);
    }
    assert.ok(cuts > 3);
  });
}
