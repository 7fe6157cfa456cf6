// Needs Linux, where `ulimit -v` holds.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BIN, scratchFolder } from "../support/cli.ts";
import { html, serveSite } from "../support/site.ts";

/** Runs Node with 4 GB of addresses. */
const limited = (cwd, ...words) =>
  new Promise((resolve) => {
    const script = ["-c", 'ulimit -v 4000000; exec "$@"', "-", process.execPath, ...words];
    execFile("bash", script, { cwd }, (error, stdout, stderr) => resolve([error?.code ?? 0, stdout + stderr]));
  });

test("under a limit on addresses, a crawl takes items, and the library names the cause", async (t) => {
  const [dir, web] = [scratchFolder(t), await serveSite(t, { "/": html("Home") })];
  const spec = JSON.stringify({
    seeds: [web.origin],
    extract: [{ fields: { title: { select: "title", regex: "H.*" } } }],
  });
  writeFileSync(path.join(dir, "s.json"), spec);
  assert.equal((await limited(dir, BIN, "crawl", "s.json"))[0], 0);
  assert.match((await limited(dir, BIN, "export", "items"))[1], /"title":"Home"/);
  const program = `const { startCrawl } = await import(${JSON.stringify(path.join(BIN, "../../dist/index.js"))});
    for await (const page of await startCrawl(${spec})) console.log(page.detail);`;
  assert.match((await limited(dir, "--input-type=module", "-e", program))[1], /ulimit -v/);
});

test("60 MB of empty lines or cells in a seeds file is read, or refused by a stated limit", async (t) => {
  const [dir, web] = [scratchFolder(t), await serveSite(t, { "/": html("Home") })];
  for (const [filling, code, said] of [
    ["\n", 0, /found: /],
    ["\r\n", 0, /found: /],
    [",", 0, /found: /],
    [",,,\n", 0, /found: /],
    ["#\n", 2, /more than 1000000 lines/],
    ["a,", 2, /more than 10000000 cells|found no URL/],
  ]) {
    writeFileSync(path.join(dir, "s.csv"), `${filling.repeat(60e6 / filling.length)}\nname,url\nHome,${web.origin}/`);
    const [exit, output] = await limited(dir, BIN, "crawl", "s.csv");
    assert.deepEqual([exit, said.test(output)], [code, true], `${JSON.stringify(filling)}: ${output.slice(0, 500)}`);
  }
});
