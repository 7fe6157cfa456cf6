import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.ts";
import { waitFor } from "../support/site.ts";

const ENDLESS = `
  const { writeFile } = await import(${JSON.stringify(import.meta.resolve("../../shared/export/disk/output.ts"))});
  await writeFile(process.argv[1], (async function* () {
    yield "half";
    await new Promise((resolve) => setTimeout(resolve, 120_000));
  })());`;

test("a closed terminal ends an export, and leaves only the earlier file", {
  skip: process.platform === "win32",
}, async (t) => {
  const dir = scratchFolder(t);
  const file = path.join(dir, "pages.jsonl");
  writeFileSync(file, "earlier");
  const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", ENDLESS, file]);
  t.after(() => child.kill("SIGKILL"));
  await waitFor(() => readdirSync(dir).length === 2);
  child.kill("SIGHUP");
  assert.deepEqual(await once(child, "exit"), [null, "SIGHUP"]);
  assert.deepEqual([readdirSync(dir), readFileSync(file, "utf8")], [["pages.jsonl"], "earlier"]);
});
