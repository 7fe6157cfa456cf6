import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { partsOfUrl, safeName } from "../../shared/export/common/names.ts";
import { writeFolder } from "../../shared/export/disk/folder.ts";
import { scratchFolder } from "../support/cli.ts";
import { filesIn, streamOf } from "./fixtures.ts";

const write = (dir, paths) =>
  writeFolder(dir, streamOf(paths.map((name, at) => ({ parts: name.split("/"), key: `key ${at}`, data: `${at}` }))));

test("a name is changed only as far as some system needs", () => {
  const names = {
    "廉颇-1.jpg": "廉颇-1.jpg",
    "my file.tar.gz": "my file.tar.gz",
    "..": "__",
    ".git": "_git",
    "": "_",
    'a\\b:c*?"<>|\0.txt': "a_b_c_______.txt",
    "CON.txt": "_CON.txt",
    "lpt¹": "_lpt¹",
    "nul .tar.gz": "_nul .tar.gz",
    console: "console",
    "end. ": "end_",
    "e\u0301": "\u00e9",
    "photo\u202egpj.exe": "photo_gpj.exe",
    [`${"长".repeat(200)}.jpg`]: `${"长".repeat(65)}.jpg`,
    ["🍵".repeat(100)]: "🍵".repeat(49),
  };
  for (const [wanted, name] of Object.entries(names)) assert.equal(safeName(wanted), name);
});

test("a URL gives its host, folders, name and query", () => {
  const parts = (url) => partsOfUrl(url, (own) => own);
  assert.deepEqual(parts("http://a.test:81/%E5%9B%BE//b.png?w=2"), ["a.test:81", "图", "b_w=2.png"]);
  assert.deepEqual(parts("https://user:pw@a.test/%FF/"), ["a.test", "%FF", "index"]);
});

test("names that some file system takes for one lose no file, and come out the same again", async (t) => {
  const dir = scratchFolder(t);
  const paths = ["a.jpg", "a.jpg", "A.JPG", "\u00e9", "e\u0301", "x", "x/y", "X/z", "d/f", "d", "D/g", "ß", "SS"];
  assert.equal(await write(dir, paths), paths.length);
  const files = filesIn(dir);
  const names = Object.keys(files);
  assert.equal(new Set(names.map((name) => name.normalize().toUpperCase())).size, paths.length);
  assert.deepEqual([files["a.jpg"], files.x, files["d/f"], files["d/g"]], ["0", "5", "8", "10"]);
  assert.match(
    names.find((name) => files[name] === "1"),
    /^a-[\da-f]{8}\.jpg$/,
  );
  await write(dir, paths);
  assert.deepEqual(filesIn(dir), files);
});

test("a symbolic link in the folder is neither followed nor replaced", async (t) => {
  const dir = scratchFolder(t);
  for (const folder of ["out", "elsewhere"]) mkdirSync(path.join(dir, folder));
  writeFileSync(path.join(dir, "elsewhere/mine"), "mine");
  symlinkSync("../elsewhere", path.join(dir, "out/pics"));
  symlinkSync("../elsewhere/mine", path.join(dir, "out/a"));
  symlinkSync("../elsewhere/none", path.join(dir, "out/b"));
  await write(path.join(dir, "out"), ["pics/mine", "a", "b"]);
  assert.deepEqual(filesIn(path.join(dir, "elsewhere")), { mine: "mine" });
  assert.deepEqual(Object.values(filesIn(dir)).sort(), ["0", "1", "2", "mine"]);
});

test("any paths land inside the folder, each in a file of its own with a portable name", async (t) => {
  const piece = fc.constantFrom(
    "..",
    ".",
    "/",
    "/",
    "\\",
    "a",
    "A",
    " ",
    "nul",
    "C:",
    "长".repeat(70),
    "\ud800",
    ".jpg",
  );
  const name = fc.oneof(fc.string({ unit: piece, maxLength: 40, size: "max" }), fc.string({ unit: "binary" }));
  const property = fc.asyncProperty(fc.array(name, { minLength: 8, maxLength: 12 }), async (paths) => {
    const dir = scratchFolder(t);
    await write(path.join(dir, "out"), paths);
    const files = Object.keys(filesIn(dir));
    assert.equal(files.length, paths.length);
    for (const file of files) {
      assert.ok(file.startsWith("out/") && Buffer.byteLength(file) < 900, file);
      for (const part of file.split("/")) assert.doesNotMatch(part, /[\\:]|[. ]$|^nul *(\.|$)/i);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
