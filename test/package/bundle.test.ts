// The AWS SDK and the database drivers are inside the bundle, where they must work and stay out of the way.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { BIN, scratchCli, scratchFolder } from "../support/cli.ts";
import { safeEnvironment } from "../support/cloud/environment.ts";
import { html, serveSite } from "../support/site.ts";

/** Text that only the code of each has. */
const HEAVY = {
  "the AWS SDK": "AWS4-HMAC-SHA256",
  mongodb: "MongoServerSelectionError",
  mysql2: "ER_ACCESS_DENIED_ERROR",
  pg: "pg-native",
  Parquet: "DELTA_BINARY_PACKED",
  "PDF.js": "InvalidPDFException",
  esbuild: 'from"esbuild"',
  "the browser's driver": "--remote-debugging-pipe",
};

function heavyIn(files) {
  const code = files.map((file) => readFileSync(file, "utf8")).join("");
  return Object.keys(HEAVY).filter((name) => code.includes(HEAVY[name]));
}

test("a plain crawl loads no library that it does not use", async (t) => {
  const dist = path.join(BIN, "../../dist");
  const chunks = readdirSync(dist).filter((name) => name.endsWith(".js"));
  assert.deepEqual(heavyIn(chunks.map((name) => path.join(dist, name))), Object.keys(HEAVY));

  const site = await serveSite(t, { "/": html("Home") });
  const coverage = scratchFolder(t);
  await scratchCli(t, { NODE_V8_COVERAGE: coverage }).ok("crawl", site.origin);
  const urls = readdirSync(coverage)
    .flatMap((name) => JSON.parse(readFileSync(path.join(coverage, name), "utf8")).result)
    .map(({ url }) => url);
  assert.ok(urls.some((url) => url.startsWith("node:internal/")));
  assert.ok(!urls.includes("node:internal/deps/undici/undici"), "Node's own copy of undici was loaded");
  const loaded = urls.filter((url) => url.startsWith("file:")).map((url) => fileURLToPath(url));
  assert.ok(loaded.includes(path.join(dist, "cli.js")));
  assert.deepEqual(heavyIn(loaded), []);
});

test("the bundled SDK signs with a profile's keys, whose reader it loads lazily", async (t) => {
  const aws = await serveSite(t, {});
  const env = {
    ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])),
    ...safeEnvironment(aws.origin),
  };
  const keys = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined, AWS_PROFILE: "shop" };
  const cli = scratchCli(t, { ...env, ...keys, AWS_SHARED_CREDENTIALS_FILE: "credentials" });
  cli.write("credentials", "[shop]\naws_access_key_id = FROMPROFILE\naws_secret_access_key = emulated\n");
  const { stderr } = await cli.run("status", "--stack", "Shop");
  assert.match(aws.log[0]?.headers.authorization ?? stderr, /Credential=FROMPROFILE\//);
});
