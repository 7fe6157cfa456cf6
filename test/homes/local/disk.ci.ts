// The command line on a real file system that is full or read-only: a small tmpfs in a mount namespace of its own.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Database } from "../../../shared/homes/local/database.ts";
import { BIN, scratchCli } from "../../support/cli.ts";
import { html, serveSite } from "../../support/site.ts";

const skip = spawnSync("unshare", ["-rm", "true"]).status !== 0 && "this system allows no mount namespace";
const FILL = "cat /dev/zero >>disk/filler 2>/dev/null || true";
const READ = "ow status big --json | grep -o '\"ok\":[0-9]*'; ow export pages --crawl big | wc -l";

test("on a disk that takes no writes", { skip }, async (t) => {
  const links = Array.from({ length: 400 }, (_, n) => `/${n}`);
  const site = await serveSite(t, { "/": html("root", ...links), "*": "leaf" });
  const cli = scratchCli(t);
  const crawl = (id, url) => cli.ok("crawl", url, "--id", id, "--data", "live");
  await crawl("small", `${site.origin}/1`);
  // An open connection keeps what follows in the log, as a crash would.
  const holder = new Database(path.join(cli.dir, "live"));
  holder.list("SELECT item AS value FROM crawls");
  await crawl("big", site.origin);
  spawnSync("cp", ["-r", "live", "crashed"], { cwd: cli.dir });
  holder.close();
  mkdirSync(path.join(cli.dir, "disk"));

  async function onDisk(from, script) {
    const start = `set -e; mount -t tmpfs -o size=8m tmpfs disk; cp -r ${from} disk/data
      ow() { "$NODE" "$BIN" "$@" --data disk/data; }`;
    const options = { cwd: cli.dir, env: { ...process.env, NODE: process.execPath, BIN } };
    const { stdout } = await promisify(execFile)("unshare", ["-rm", "sh", "-c", `${start}\n${script}`], options);
    return stdout.trim().split("\n");
  }

  for (const [state, from, change] of [
    ["that was closed", "live", ":"],
    ["that a crash left", "crashed", ":"],
    ["whose log has lost its index", "crashed", "rm disk/data/crawls.db-shm"],
  ]) {
    await t.test(`a database ${state} is read on a read-only disk, and a write is refused`, async () => {
      const lines = await onDisk(from, `${change}; mount -o remount,ro disk; ${READ}; ow delete big 2>&1 || echo $?`);
      assert.match(lines.join("\n"), /^"ok":401\n401\nerror: .*cannot be opened for writing.*\n1$/);
    });

    await t.test(`a database ${state} is read on a full disk, and its crawls are deleted`, async () => {
      const remove = `ow delete small; ${FILL}; ${READ}; ${FILL}; ow delete big; ls disk/data/crawls; ow list --json`;
      const lines = await onDisk(from, `${change}; ${FILL}; ${READ}; ${remove}`);
      assert.deepEqual(lines, ['"ok":401', "401", '"ok":401', "401"]);
    });
  }

  await t.test("rows that a full disk had no room to delete go at the next crawl", async () => {
    const next = `rm disk/filler; ow crawl ${site.origin}/2; cp -r disk/data after`;
    const lines = await onDisk("crashed", `${FILL}; ow delete big; ls disk/data/deleted | wc -l; ${next} `);
    const db = new Database(path.join(cli.dir, "after"));
    assert.deepEqual([lines[0], db.json("SELECT count(*) AS value FROM rows")], ["1", 2]);
    db.close();
  });
});
