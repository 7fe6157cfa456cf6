// An export to a folder replaces only what exports wrote there.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { writeFolder } from "../../shared/export/disk/folder.ts";
import { MANIFEST } from "../../shared/export/disk/manifest.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";
import { exported, filesIn, streamOf } from "./fixtures.ts";

const named = (files) => Object.entries(files).map(([name, data]) => ({ parts: [name], key: name, data }));
const write = (dir, files, options) => writeFolder(dir, streamOf(named(files)), options);

test("a file of the user's, or one that was edited, stays, and the export's own lies beside it", async (t) => {
  const dir = scratchFolder(t);
  writeFileSync(path.join(dir, "mine"), "mine");
  await write(dir, { mine: "1", edited: "1", plain: "1" });
  writeFileSync(path.join(dir, "edited"), "edit");
  const notices = [];
  for (const data of ["2", "3"]) {
    await write(dir, { mine: data, edited: data, plain: data }, { notice: (text) => notices.push(text) });
  }
  const { mine, edited, plain, ...beside } = filesIn(dir);
  assert.deepEqual([mine, edited, plain, Object.values(beside)], ["mine", "edit", "3", ["3", "3"]]);
  assert.match(notices[1], /Kept 2 files.*mine/);
  assert.equal(readFileSync(path.join(dir, MANIFEST), "utf8").trim().split("\n").length, 4);
});

test("an export that was cut short is run again", async (t) => {
  const dir = scratchFolder(t);
  await write(dir, { a: "1", b: "1" });
  async function* cut() {
    yield* named({ a: "2", b: "2", c: "2" });
    throw new Error("cut");
  }
  await assert.rejects(writeFolder(dir, cut()), /cut/);
  // As after a death between a file's line and its rename, and after one within a line.
  writeFileSync(path.join(dir, "b"), "1");
  appendFileSync(path.join(dir, MANIFEST), '\n{"file":"d","sha');
  for (const data of ["3", "4"]) await write(dir, { a: data, b: data, c: data, d: data });
  assert.deepEqual(filesIn(dir), { a: "4", b: "4", c: "4", d: "4" });
});

test("a page does not take the file of another that this export leaves out", async (t) => {
  const dir = scratchFolder(t);
  const keys = () => streamOf(["one", "two"]);
  for (const key of ["one", "two"]) await writeFolder(dir, streamOf([{ parts: ["a"], key, data: key }]), { keys });
  assert.deepEqual(Object.values(filesIn(dir)).sort(), ["one", "two"]);
});

test("a link in the manifest's place is not written through", async (t) => {
  const dir = scratchFolder(t);
  writeFileSync(path.join(dir, "mine"), "mine");
  symlinkSync("mine", path.join(dir, MANIFEST));
  await assert.rejects(write(dir, { a: "1" }), { name: "StoreError" });
  assert.deepEqual(filesIn(dir), { mine: "mine" });
});

test("a mirror or Markdown from before there were manifests is brought up to date, but for the user's file", async (t) => {
  const site = await serveSite(t, { "*": ({ nth }) => html(`night ${nth}`, "/mine") });
  const [first, second] = [await crawlSite(t, site), await crawlSite(t, site)];
  const host = new URL(site.origin).host.replace(":", "_");
  for (const [what, extension] of Object.entries({ mirror: "html", markdown: "md" })) {
    const to = scratchFolder(t);
    await exported(first.results, what, { to });
    const count = Object.keys(filesIn(to)).length;
    rmSync(path.join(to, MANIFEST));
    const mine = path.join(host, `mine.${extension}`);
    writeFileSync(path.join(to, mine), "mine");
    utimesSync(path.join(to, mine), new Date(), new Date(Date.now() + 60_000));
    await exported(second.results, what, { to });
    const files = filesIn(to);
    assert.match(files[path.join(host, `index.${extension}`)], /night 2/);
    assert.deepEqual([files[mine], Object.keys(files).length], ["mine", count + 1]);
  }
});
