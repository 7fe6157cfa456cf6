import assert from "node:assert/strict";
import { test } from "node:test";
import { debianSite, pagesOf } from "../../bench/support/sites.ts";
import { decodeText } from "../../shared/web/charset.ts";
import { assertSameTree } from "../support/same-tree.ts";

for (const site of ["python", "postgresql", "sqlite", "handbook"] as const) {
  test(`every page of the ${site} site has the tree that parse5 builds`, async (t) => {
    const pages = await pagesOf(await debianSite(site));
    assert.ok(pages.length > 100);
    for (const page of pages) assertSameTree(decodeText(page).text, page.url);
    t.diagnostic(`${pages.length} pages`);
  });
}
