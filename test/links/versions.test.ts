import assert from "node:assert/strict";
import { test } from "node:test";
import { linkSummary } from "../../shared/crawl/read/unchecked.ts";
import { checkLinks } from "../../shared/export/links/links.ts";
import { exported } from "../export/fixtures.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";

test("a plain crawl lists canonical URLs and translations as links, and asks for none of them", async (t) => {
  const site = await serveSite(t, {
    "/": `<link rel=canonical href=/old><link rel=alternate hreflang=en href=/><link rel=alternate href=/feed>
      <link rel=alternate hreflang=fr href=/fr><a href=/fr>French</a>`,
    "/fr": "<link rel=canonical href=/fr><link rel=alternate hreflang=en href=/>",
  });
  const { results } = await crawlSite(t, site);
  assert.deepEqual(site.asked(), ["/", "/fr"]);
  const { rows } = await exported(results, "links");
  assert.deepEqual(
    rows.map(({ from, to, status, reason }) => `${from} ${to} ${reason ?? status}`.replaceAll(site.origin, "")).sort(),
    ["/ /fr 200", "/ /old not-followed", "/fr / 200"],
  );
  const { broken, unchecked } = await checkLinks(results);
  assert.match(
    linkSummary(broken.length, unchecked, {}),
    /^None of the checked links is broken. 1 link was not checked/,
  );
});
