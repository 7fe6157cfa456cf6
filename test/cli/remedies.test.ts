import assert from "node:assert/strict";
import { test } from "node:test";
import { warningLine } from "../../cli/terminal/summary.ts";
import { toStatus } from "../../shared/crawl/read/status.ts";
import { withinLimits } from "../../shared/crawl/warnings/gather.ts";
import { reportPage } from "../../shared/export/report/page.ts";
import { surveyCrawl } from "../../shared/export/report/survey.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";

const warning = (remedy, fix) => ({ code: "x", message: "Odd.", remedy, fix });

test("a remedy's change to the spec is worded as flags", () => {
  const line = (remedy, fix) => warningLine(warning(remedy, fix), { exclude: ["/own"] });
  assert.equal(line("Render it.", { render: "auto" }), "Warning: Odd. Render it: --render auto");
  assert.equal(line("Go on.", { robots: false, maxPages: 9 }), "Warning: Odd. Go on: --no-robots --max-pages 9");
  assert.equal(line("Cut.", { exclude: ["/a/**"] }), "Warning: Odd. Cut: --exclude /own --exclude '/a/**'");
  assert.equal(line("Set `maxPages`; see `detail`."), "Warning: Odd. Set --max-pages; see `detail`.");
  assert.equal(line("Log in.", { login: { url: "https://a.test/" } }), "Warning: Odd. Log in.");
});

test("a change that is too long to store is left out whole", () => {
  const [short, long] = withinLimits([1, 1000].map((size) => warning("Cut.", { exclude: ["a".repeat(size)] })));
  assert.deepEqual([short.fix, "fix" in long], [{ exclude: ["a"] }, false]);
});

test("a warning that an earlier release stored is shown as it was written", () => {
  const stored = warning("If the site is built in the browser, crawl it with --render auto.");
  const { warnings } = toStatus({ createdAt: 0 }, { limitedBy: [], warnings: [JSON.parse(JSON.stringify(stored))] });
  assert.deepEqual(Object.keys(warnings[0]), ["code", "message", "remedy"]);
  assert.equal(warningLine(warnings[0], {}), `Warning: Odd. ${stored.remedy}`);
});

test("the report words a remedy as keys of the spec, marks code, and counts what was not fetched", async (t) => {
  const { results, status } = await crawlSite(t, await serveSite(t, { "/": "Home" }), {});
  const warnings = [warning("Run `orbweaver <retry>`.", { render: "auto" })];
  const report = reportPage(
    { ...status, warnings, counts: { ...status.counts, pending: 7 } },
    await surveyCrawl(results),
  );
  assert.match(report, /Run <code>orbweaver &lt;retry&gt;<\/code>\. In the spec: <code>render: auto</);
  assert.match(report, /Not fetched<\/th>.*?>7</);
  assert.doesNotMatch(report, /`/);
});
