import assert from "node:assert/strict";
import { test } from "node:test";
import { debianSite, pagesOf } from "../../bench/support/sites.ts";
import { scanHtml } from "../../shared/html/scan/links.ts";
import { decodeText } from "../../shared/web/charset.ts";
import { comparable, parse5Scan } from "../support/parse5-scan.ts";

for (const site of ["python", "postgresql", "sqlite", "handbook"]) {
  test(`every page of the ${site} site has the title, links and images that parse5 finds`, async (t) => {
    const pages = await pagesOf(await debianSite(site));
    assert.ok(pages.length > 100);
    for (const page of pages) {
      const expected = parse5Scan(decodeText(page).text, page.url);
      assert.deepEqual(
        { url: page.url, ...comparable(scanHtml(page, { images: true })) },
        { url: page.url, ...expected },
      );
    }
    t.diagnostic(`${pages.length} pages`);
  });
}
