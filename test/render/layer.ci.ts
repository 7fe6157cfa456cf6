// The browser's layer: how it is made with Docker, and how a function runs it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import path from "node:path";
import { test } from "node:test";
import { App, Stack } from "aws-cdk-lib";
import { createBrowserLayer } from "../../infra/browser-layer.ts";
import { lambdaRenderer } from "../../shared/homes/aws/lambda/browser.ts";
import { scratchFolder } from "../support/cli.ts";
import { jobFor } from "./support.ts";

/** Gives the folder of the layer's files. */
function synthesise(t) {
  const app = new App({ outdir: scratchFolder(t), context: { "aws:cdk:disable-asset-staging": true } });
  return path.join(createBrowserLayer(new Stack(app)).node.findChild("Code").assetPath, "browser");
}

test("a layer with no execute bits runs a page that takes over half of a tab's memory", async (t) => {
  const [made, layer] = [synthesise(t), scratchFolder(t)];
  for (const name of fs.readdirSync(made))
    if (name !== "loader") fs.symlinkSync(path.join(made, name), path.join(layer, name));
  fs.writeFileSync(path.join(layer, "loader"), fs.readFileSync(path.join(made, "loader")), { mode: 0o644 });
  const before = process.env.TMPDIR ?? "/tmp";
  process.env.TMPDIR = scratchFolder(t);
  const renderer = lambdaRenderer(layer, 2048);
  const page =
    '<script>held = new Uint8Array(280e6).fill(1); setTimeout(() => (document.title = "held"), 1500)</script>';
  const result = await renderer.render(jobFor(page)).finally(() => renderer.close());
  process.env.TMPDIR = before;
  assert.match(result.failed ?? result.dom.html, /<title>held/);
});

test("Docker's files are copied out of an image, and a layer that came out empty is not kept", (t) => {
  const folder = scratchFolder(t);
  const docker = path.join(folder, "docker");
  // It stands for a daemon on another machine, which sees no folder of this one.
  const daemon = (copy) =>
    fs.writeFileSync(docker, `#!/bin/sh\ncase $1 in create) echo 0123456789abcdef;; cp) ${copy};; run) exit 1;; esac`, {
      mode: 0o755,
    });
  Object.assign(process.env, { CDK_DOCKER: docker, XDG_CACHE_HOME: folder });
  const { existsSync } = fs;
  t.mock.method(fs, "existsSync", (file) => !String(file).startsWith("/usr/lib/chromium") && existsSync(file));
  syncBuiltinESMExports();
  daemon("true");
  assert.throws(() => synthesise(t), /came out empty/);
  daemon('mkdir "$3/browser" && touch "$3/browser/chromium.gz"');
  assert.deepEqual(fs.readdirSync(path.dirname(synthesise(t)), { recursive: true }), [
    "browser",
    "browser/chromium.gz",
  ]);
});
