// util-linux's `script` gives the command a terminal.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { BIN, scratchCli } from "../support/cli.ts";
import { html, serveSite } from "../support/site.ts";

test("a command that takes a while shows how it stands on a terminal, and wipes that before its last words", async (t) => {
  const site = await serveSite(t, { "/": html("Home", "/a"), "/a": html("A") });
  const cli = scratchCli(t);
  await cli.ok("crawl", site.origin);
  cli.write("slow.js", "export const page = () => new Promise((resolve) => setTimeout(resolve, 2500));");
  const spec = cli.write("spec.json", {
    seeds: [site.origin],
    hooks: "slow.js",
    extract: [{ fields: { title: "title" } }],
  });
  const words = ["export", "items", "--spec", spec, "--to", "items.jsonl"];
  const options = { cwd: cli.dir, env: { PATH: process.env.PATH, TERM: "xterm" } };
  const { stdout } = await promisify(execFile)(
    "script",
    ["-qec", `'${process.execPath}' '${BIN}' ${words.join(" ")}`, "/dev/null"],
    options,
  );
  assert.match(stdout, /\rReading pages: \d of 2 · \d+\.\d s/);
  assert.ok(stdout.endsWith("\r\x1b[KExported 2 items to items.jsonl.\r\n"), JSON.stringify(stdout));
  assert.equal((await cli.ok(...words)).stderr, "Exported 2 items to items.jsonl.\n");
});
