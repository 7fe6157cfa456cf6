import assert from "node:assert/strict";
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { PassThrough, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { fileTarget, streamTarget } from "../../shared/export/tables/text.ts";
import { scratchFolder } from "../support/cli.ts";
import { cutAfter, filesIn, tableOf } from "./fixtures.ts";

async function printed(table, format, stream = new PassThrough()) {
  const all = text(stream);
  await streamTarget(stream, format)(table);
  stream.end();
  return all;
}

async function saved(t, name, table, format) {
  const file = path.join(scratchFolder(t), name);
  await (await fileTarget(file, format))(table);
  return readFileSync(file);
}

const many = (count) =>
  tableOf(
    ["n"],
    Array.from({ length: count }, (_, n) => ({ n })),
  );

test("a CSV cell is what a spreadsheet shows unharmed", async () => {
  const cells = [
    ['"绿茶 🍵"', "绿茶 🍵"],
    ['"=1+2"', "'=1+2"],
    ['" \\n=cmd()"', "' \n=cmd()"],
    ['"+86 10 1234"', "'+86 10 1234"],
    ['"@user"', "'@user"],
    ['"-2+3"', "'-2+3"],
    ['"＝A1"', "'＝A1"],
    ['"\\tx"', "'\tx"],
    ['"a\\rb"', "a\rb"],
    ['"-5.5"', "-5.5"],
    ["-5", "-5"],
    ["0", "0"],
    ["0.12345678901234566", "0.12345678901234566"],
    ["123456789012345", "123456789012345"],
    ["7234567890123456789", "'7234567890123456789"],
    ['"110101199003074514"', "'110101199003074514"],
    ['"00501"', "'00501"],
    ["false", "false"],
    ["null", ""],
    ['["a,b",{"id":7234567890123456789}]', '["a,b",{"id":7234567890123456789}]'],
  ];
  const table = tableOf(
    ["=head", "constructor"],
    cells.map(([json]) => `{"=head":${json}}`),
  );
  assert.deepEqual(parse(await printed(table, "csv")), [
    ["'=head", "constructor"],
    ...cells.map(([, cell]) => [cell, ""]),
  ]);
});

test("a semicolon or a lone line feed cannot start a new cell", async () => {
  const table = tableOf(["a"], [{ a: "x;=1" }, { a: "x\n=1" }]);
  assert.equal(await printed(table, "csv"), 'a\r\n"x;=1"\r\n"x\n=1"\r\n');
});

test("the extension chooses the format unless one is asked for, and a CSV file has a byte order mark", async (t) => {
  assert.equal(String(await saved(t, "a.CSV", many(1))), "\ufeffn\r\n0\r\n");
  assert.equal(String(await saved(t, "a.csv", many(0))), "\ufeffn\r\n");
  assert.equal(String(await saved(t, "new/folder/a.ndjson", many(2))), '{"n":0}\n{"n":1}\n');
  assert.equal(String(await saved(t, "a.csv", many(1), "jsonl")), '{"n":0}\n');
  assert.equal(JSON.parse(await saved(t, "a.json", many(2500))).length, 2500);
  assert.deepEqual(JSON.parse(await saved(t, "a.json", many(0))), []);
  assert.equal(parse(gunzipSync(await saved(t, "a.csv.gz", many(2500))), { bom: true }).length, 2501);
  assert.equal(gunzipSync(await saved(t, "a.jsonl.gz", many(0))).length, 0);
});

test("a target that cannot work is refused before anything is read", async (t) => {
  const dir = scratchFolder(t);
  writeFileSync(path.join(dir, "plain"), "");
  await assert.rejects(fileTarget(path.join(dir, "a.xlsx")), /cannot tell a format/);
  await assert.rejects(fileTarget(path.join(dir, "a"), "xml"), /unknown format "xml"/);
  await assert.rejects(fileTarget(dir), /is a folder/);
  await assert.rejects(fileTarget(path.join(dir, "plain/a.csv")), /a part of the path is a file/);
});

test("an export that fails leaves the earlier file and nothing else", async (t) => {
  const dir = scratchFolder(t);
  writeFileSync(path.join(dir, "a.jsonl"), "earlier");
  const target = await fileTarget(path.join(dir, "a.jsonl"));
  await assert.rejects(target(cutAfter(2500, many(3000))), /cut/);
  assert.deepEqual(filesIn(dir), { "a.jsonl": "earlier" });
});

test("a private file stays private, and a link to it stays a link", async (t) => {
  const dir = scratchFolder(t);
  const [real, link] = [path.join(dir, "real"), path.join(dir, "link.jsonl")];
  writeFileSync(real, "earlier");
  chmodSync(real, 0o600);
  symlinkSync(real, link);
  await (await fileTarget(link))(many(1));
  assert.deepEqual([readFileSync(real, "utf8"), statSync(real).mode & 0o777], ['{"n":0}\n', 0o600]);
  assert.ok(lstatSync(link).isSymbolicLink());
});

test("a slow reader holds the export back, and one that leaves ends it quietly", async () => {
  let read = 0;
  async function* endless() {
    for (;;) yield { json: `{"n":${read++}}`, key: "" };
  }
  let answer: (error: Error) => void;
  const stream = new Writable({
    write(_chunk, _encoding, done) {
      answer = done;
    },
  });
  const exporting = streamTarget(stream)({ columns: ["n"], rows: endless() });
  while (!answer) await setImmediate();
  await setImmediate();
  assert.equal(read, 1000);
  answer(Object.assign(new Error("write EPIPE"), { code: "EPIPE" }));
  await exporting;
  assert.equal(read, 1000);
});

test("a terminal gets no control character from a site", async () => {
  const terminal = Object.assign(new PassThrough(), { isTTY: true });
  assert.equal(await printed(tableOf(["a"], [{ a: "x\x1b[2J\x9b" }]), "csv", terminal), "a\r\nx\\u001b[2J\\u009b\r\n");
});

test("raw CSV has each value as it is", async (t) => {
  const file = path.join(scratchFolder(t), "raw.csv");
  const row = '{"=a":"01230","b":"=1+1","c":7234567890123456789}';
  await (await fileTarget(file, undefined, true))(tableOf(["=a", "b", "c"], [row]));
  assert.equal(readFileSync(file, "utf8"), "\ufeff=a,b,c\r\n01230,=1+1,7234567890123456789\r\n");
});
