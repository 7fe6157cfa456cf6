// Rendering on the emulated cloud: the real bundle, the layer's browser and Lambda's flags.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PRICES, X86_SURCHARGE } from "../../shared/homes/aws/calls/prices.ts";
import { scratchCli, scratchFolder } from "../support/cli.ts";
import { crawlOnCloud } from "../support/cloud/client.ts";
import { startCloud } from "../support/cloud/cloud.ts";
import { html, serveSite } from "../support/site.ts";

const SHELL = '<div id="app"></div><script>document.title = app.textContent = "made"</script>';

test("a stack with no browser refuses render before anything is fetched", async (t) => {
  const cloud = await startCloud();
  t.after(() => cloud.stop());
  const web = await serveSite(t, { "/": SHELL });
  const { code, stderr } = await scratchCli(t, cloud.variables).run("crawl", `${web.origin}/`, "--render");
  assert.deepEqual([code, web.log], [2, []]);
  assert.match(stderr, /browser: true/);
});

test("only a crawl that renders runs in the browser's function, whose time counts towards maxCost", async (t) => {
  const cloud = await startCloud({ context: { allowPrivateNetworks: "true", browser: "true" } });
  t.after(() => cloud.stop());
  const links = Array.from({ length: 60 }, (_, n) => `/${n}`);
  const web = await serveSite(t, { "/": html("root", ...links), "*": SHELL });
  const billed = () => cloud.meter.counts["lambda.seconds.render"] ?? 0;

  const plain = await crawlOnCloud(cloud, web, { maxCost: 0.0005 });
  assert.deepEqual([plain.status.counts.ok, plain.status.limitedBy, billed()], [61, [], 0]);

  const { status, records } = await crawlOnCloud(cloud, web, { render: "auto", maxCost: 0.0005 }, 300_000);
  assert.deepEqual(status.limitedBy, ["maxCost"]);
  const made = records.filter(({ rendered, title }) => rendered && title === "made");
  assert.ok(made.length > 0 && made.length === records.length - 1);
  const cost = billed() * 2 * PRICES.lambdaGbSecond * (process.arch === "x64" ? X86_SURCHARGE : 1);
  assert.ok(
    cost > 0 && status.estimatedCost > cost * 0.8,
    `$${status.estimatedCost} is estimated, and $${cost} billed`,
  );
});

test("a function whose browser does not start fails the crawl, with the reason", async (t) => {
  const [before, tmp] = [process.env.TMPDIR ?? "/tmp", scratchFolder(t)];
  process.env.TMPDIR = tmp;
  const cloud = await startCloud({ context: { allowPrivateNetworks: "true", browser: "true" } });
  process.env.TMPDIR = before;
  t.after(() => cloud.stop());
  // The function finds its browser unpacked already, and broken.
  const own = readdirSync(tmp, { recursive: true }).find((name) => /(^|\/)tmp-\w+$/.test(name));
  mkdirSync(path.join(tmp, own, "chromium-layer"));
  writeFileSync(path.join(tmp, own, "chromium-layer/loader"), "#!/bin/sh\necho wrong processor >&2", { mode: 0o755 });
  const web = await serveSite(t, { "/": SHELL });
  const { code, stderr } = await scratchCli(t, cloud.variables).run("crawl", `${web.origin}/`, "--render");
  assert.equal(code, 1);
  assert.match(stderr, /failed.*does not start \(wrong processor\)/s);
});
