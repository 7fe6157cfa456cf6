import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs, { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import path from "node:path";
import { test } from "node:test";
import { localBlobs } from "../../../shared/homes/local/blobs.ts";
import { Database } from "../../../shared/homes/local/database.ts";
import { MIGRATIONS } from "../../../shared/homes/local/schema.ts";
import { openCrawl, startCrawl } from "../../../shared/index.ts";
import { scratchFolder } from "../../support/cli.ts";

const COUNT = "SELECT count(*) AS value FROM counters";

function using(dir, migrations, work) {
  const db = new Database(dir, migrations);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

test("a new data folder and its database are for their owner alone", (t) => {
  const dir = path.join(scratchFolder(t), "data");
  const db = new Database(dir);
  db.run("INSERT INTO counters VALUES ('run', '{}')");
  const modes = ["", "crawls.db", "crawls.db-wal"].map((name) => statSync(path.join(dir, name)).mode & 0o777);
  db.close();
  assert.deepEqual(modes, [0o700, 0o600, 0o600]);
});

test("a data folder may have any name", (t) => {
  const dir = path.join(scratchFolder(t), "it's 100% ?mode=ro#绿");
  using(dir, undefined, (db) => db.run("INSERT INTO counters VALUES ('run', '{}')"));
  assert.ok(statSync(path.join(dir, "crawls.db")).size > 0);
});

test("an older database gets the steps that it lacks, all or none, and once", (t) => {
  const dir = scratchFolder(t);
  const later = [...MIGRATIONS, "ALTER TABLE counters ADD n INTEGER DEFAULT 1", "UPDATE counters SET n = n + 1"];
  const read = (db) => db.json("SELECT n AS value FROM counters");
  using(dir, MIGRATIONS, (db) => db.run("INSERT INTO counters VALUES ('run', '{}')"));

  assert.throws(() => using(dir, [...later, "DROP TABLE absent"], read), /no such table: absent/);
  assert.throws(() => using(dir, MIGRATIONS, read), /no such column: n/);
  assert.deepEqual([using(dir, later, read), using(dir, later, read)], [2, 2]);
  assert.throws(() => using(dir, MIGRATIONS, read), /reads up to \d+: upgrade it/);
});

test("the log is kept short, though SQLite starts no checkpoint by itself", (t) => {
  const dir = scratchFolder(t);
  using(dir, undefined, (db) => {
    const sizes = Array.from({ length: 12 }, (_, n) => {
      db.run("INSERT INTO counters VALUES (?, zeroblob(4000000))", n);
      return ["crawls.db", "crawls.db-wal"].map((name) => Math.round(statSync(path.join(dir, name)).size / 4e6));
    });
    assert.deepEqual(
      [sizes[7], sizes[11]],
      [
        [0, 8],
        [9, 8],
      ],
    );
  });
});

test("a checkpoint waits for another process's write", async (t) => {
  const dir = scratchFolder(t);
  const db = new Database(dir);
  db.run("INSERT INTO counters VALUES ('first', '{}')");
  const script = `const db = new (require("libsql"))(process.argv[1]);
    db.exec("BEGIN IMMEDIATE; INSERT INTO counters VALUES ('second', '{}')");
    console.log("writing");
    setTimeout(() => db.exec("COMMIT"), 300);`;
  const writer = spawn(process.execPath, ["-e", script, path.join(dir, "crawls.db")], { cwd: import.meta.dirname });
  const ended = once(writer, "close");
  await once(writer.stdout, "data");
  db.checkpoint();
  const count = db.json(COUNT);
  db.close();
  await ended;
  assert.equal(count, 2);
});

test("no call of the library leaves a file open", { skip: !existsSync("/proc/self/fd") }, async (t) => {
  const data = realpathSync(scratchFolder(t));
  const held = () =>
    readdirSync("/proc/self/fd")
      .filter((fd) => existsSync(`/proc/self/fd/${fd}`))
      .map((fd) => readlinkSync(`/proc/self/fd/${fd}`))
      .filter((file) => file.startsWith(data));
  const crawl = await startCrawl("https://site.test/", { data, fetcher: { "https://site.test/": "<title>A</title>" } });
  await crawl.wait();
  for (let call = 0; call < 20; call++) assert.equal((await crawl.status()).state, "finished");
  await assert.rejects(openCrawl("none", { data }), /no crawl/);
  assert.deepEqual(held(), []);
});

test("a pack's name is synced, with each folder that leads to it", {
  skip: process.platform === "win32",
}, async (t) => {
  const dir = scratchFolder(t);
  const pack = path.join(dir, "crawls/run/packs/a.warc.gz");
  const { fsync } = fs;
  const synced = [];
  t.mock.method(fs, "fsync", (descriptor, done) => {
    if (existsSync(pack)) synced.push(fs.fstatSync(descriptor).ino);
    fsync(descriptor, done);
  });
  syncBuiltinESMExports();
  await localBlobs(dir).put("crawls/run/packs/a.warc.gz", Buffer.from("pack"), "application/gzip");
  const folders = ["crawls/run/packs", "crawls/run", "crawls", ""];
  assert.deepEqual(
    synced,
    folders.map((folder) => statSync(path.join(dir, folder)).ino),
  );
});
