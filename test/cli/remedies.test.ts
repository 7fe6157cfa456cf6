import assert from "node:assert/strict";
import { test } from "node:test";
import { warningLine } from "../../cli/terminal/summary.ts";
import { withinLimits } from "../../shared/crawl/warnings/gather.ts";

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
