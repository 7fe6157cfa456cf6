// Where a # in a typed file starts a comment.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readSeedsFile } from "../../cli/input/seeds-file.ts";
import { readYaml } from "../../shared/spec/parse/yaml.ts";
import { scratchFolder } from "../support/cli.ts";

test("neither a comment nor a title becomes part of a seed", async (t) => {
  const file = path.join(scratchFolder(t), "seeds.txt");
  const read = (text) => {
    writeFileSync(file, text);
    return readSeedsFile(file, assert.fail);
  };
  const [a, b] = ["https://a.example/a", "https://b.example/?f=x|y"];
  for (const text of [`${a} # home\n${b}\t#second`, `${a} # home\n${b}\tShop`, `${a} # lamps, shades\n${b}`]) {
    assert.deepEqual(await read(text), [a, b], text);
  }
  await assert.rejects(read(`${a}|Home`), /seeds.txt:1: .*has a "\|"/);
  await assert.rejects(read(`${a} Home\n${b}\t# second`), /seeds.txt:1: .*text after its URL/);
});

test("YAML's comment needs no space after a value that cannot go on", () => {
  const read = (text) => readYaml(text, { at: String }).value;
  assert.deepEqual(read("scope: host #default\ndepth: 2 #two\nexclude:\n  - /admin/** #private"), {
    scope: "host",
    depth: 2n,
    exclude: ["/admin/**"],
  });
  assert.deepEqual(read("fields:\n  a:\n    type: date #iso"), { fields: { a: { type: "date" } } });
  for (const text of ["fields:\n  type: b #c", "login:\n  form:\n    p: a #1", "headers:\n  A: b #c", "each: ul #c"]) {
    assert.throws(() => read(text), /starts a comment/, text);
  }
});
