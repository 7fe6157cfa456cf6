import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { examples, ROOT, scratch } from "../api/support.ts";
import { html, serveSite } from "../support/site.ts";

/** Runs a user's module against the built package. It must end by itself. */
async function runModule(code) {
  const cwd = scratch();
  mkdirSync(path.join(cwd, "node_modules"));
  symlinkSync(ROOT, path.join(cwd, "node_modules", "orbweaver"), "junction");
  writeFileSync(path.join(cwd, "main.mjs"), code);
  const env = { ...process.env, STACK: process.env.ORBWEAVER_STACK, FORCE_COLOR: "0" };
  return (await promisify(execFile)(process.execPath, ["main.mjs"], { cwd, env, timeout: 90_000 })).stdout;
}

test("each example of the library's page runs", async (t) => {
  const web = await serveSite(t, { "/": `${html("Home", "/a")}<h1>Welcome</h1>`, "/a": html("A") });
  const expected = [
    /\/ Home\n.*\/a A\nfinished\n$/,
    /\/ Welcome\n.*<h1>Welcome/s,
    /^home finished\n$/,
    /^Exported 2 files to copy\.\n$/,
    /200 https:\/\/shop.test\/tea/,
    /ok: 2/,
  ];
  const blocks = examples("guides/library.md", "js");
  assert.equal(blocks.length, expected.length);
  for (const [index, code] of blocks.entries()) {
    assert.match(await runModule(code.replaceAll("https://example.com", web.origin)), expected[index]);
  }
});

test("a program that leaves the loop ends, though a request is still unanswered", async (t) => {
  const web = await serveSite(t, { "/": html("Home", "/never"), "/never": () => null });
  const code = `
    import { startCrawl } from "orbweaver";
    const crawl = await startCrawl({ seeds: ["${web.origin}/"], timeout: 300 });
    for await (const page of crawl) break;
    console.log((await crawl.status()).state);`;
  assert.equal(await runModule(code), "running\n");
});
