// What holds for every database. `server()` gives its URL and a way to read a table's rows back.
import assert from "node:assert/strict";
import dns from "node:dns";
import { test } from "node:test";
import { inspect } from "node:util";
import { databaseTarget } from "../../../shared/export/databases/database.ts";
import { scratchCli } from "../../support/cli.ts";
import { serveSite } from "../../support/site.ts";
import { cutAfter, tableOf } from "../fixtures.ts";
import { checkOddFields } from "../odd-fields.ts";
import { syncSuite } from "../sync/suite.ts";
import { replacingSuite } from "./replacing-suite.ts";
import { freePort } from "./servers.ts";

/** `whole` is for one that writes an export in a transaction, and has no largest row. */
export function databaseSuite(connect, server, { whole = false } = {}) {
  async function write(table, data, options = {}) {
    const notices = [];
    const target = await databaseTarget(connect, server().url, {
      table,
      notice: (text) => notices.push(text),
      ...options,
    });
    return { where: await target(data), notices };
  }
  const read = async (table, field) => (await server().read(table)).map((row) => row[field]).sort();

  test("a crawl exports its items when it ends, and neither a second export nor a second crawl adds rows", async (t) => {
    const body = '[{"id":7234567890123456789,"name":"绿茶🍵"},{"id":7234567890123456790,"name":"壶"}]';
    const site = await serveSite(t, { "/": { type: "application/json", body } });
    const cli = scratchCli(t);
    const items = { each: "$[*]", fields: { id: "$.id", name: "$.name" } };
    const spec = cli.write("spec.json", { seeds: [{ url: site.origin, items }] });
    for (const args of [
      ["crawl", spec],
      ["export", "items"],
      ["crawl", spec],
    ]) {
      const { stderr } = await cli.ok(...args, "--to", server().url);
      assert.match(stderr, /Exported 2 items to shop\.items/);
      assert.doesNotMatch(stderr, /s3cret/);
      assert.deepEqual((await read("items", "id")).map(String), ["7234567890123456789", "7234567890123456790"]);
      assert.deepEqual(await read("items", "name"), ["壶", "绿茶🍵"]);
    }
    const asked = site.log.length;
    const { code } = await cli.run("crawl", spec, "--to", server().url.replace("s3cret", "wrong"));
    assert.deepEqual([code, site.log.length], [1, asked]);
  });

  test("a crawl whose selector broke leaves that column as it was", async (t) => {
    let field = "unitPrice";
    const body = () => JSON.stringify(Array.from({ length: 10 }, (_, id) => ({ id, [field]: 5 })));
    const site = await serveSite(t, { "/": () => ({ type: "application/json", body: body() }) });
    const cli = scratchCli(t);
    const items = { each: "$[*]", key: "id", fields: { id: "$.id", unitPrice: "$.unitPrice", _id: "$.none" } };
    const args = ["crawl", cli.write("spec.json", { seeds: [{ url: site.origin, items }] }), "--to", server().url];
    for (const _ of [1, 2]) await cli.ok(...args, "--table", "redesigned");
    field = "cost";
    const { code, stderr } = await cli.run(...args, "--table", "redesigned");
    assert.match(stderr, /left as it was. It has the field "unitPrice" in 10 rows/);
    assert.deepEqual([code, (await read("redesigned", "unitPrice")).map(Number)], [1, Array(10).fill(5)]);
  });

  test("no name and no default hides a broken selector", (t) =>
    checkOddFields(t, [{ to: server().url, table: "odd" }]));

  test("text comes back as it was", async () => {
    const texts = [
      "绿茶 🍵 𠀀",
      "it's \\' \"q\" ? `x` \\",
      `${whole ? "" : "\0"} \x1a\r\n`,
      "长".repeat(100_000),
      "",
      "007",
      " pad ",
    ];
    const written = await write(
      "texts",
      tableOf(
        ["text"],
        texts.map((text) => ({ text })),
      ),
    );
    assert.deepEqual(await read("texts", "text"), texts.toSorted());
    assert.match(written.where, /^shop\.texts on \w+:\/\/127\.0\.0\.1:\d+$/);
  });

  test("an export that is cut, run again and run once more leaves each row once", async () => {
    const rows = Array.from({ length: 3500 }, (_, n) => ({ n, filler: "x".repeat(700) }));
    await assert.rejects(write("cut", cutAfter(2200, tableOf(["n", "filler"], rows))), /cut/);
    if (whole) await assert.rejects(read("cut", "n"), /does not exist/);
    else {
      const partial = (await read("cut", "n")).length;
      assert.ok(partial > 0 && partial < rows.length, `${partial} rows`);
    }
    for (const _ of [1, 2]) {
      await write("cut", tableOf(["n", "filler"], rows));
      assert.deepEqual(await read("cut", "n"), rows.map((row) => row.n).sort());
    }
  });

  test("with a key, the later row wins, and rows without one are all kept", async () => {
    const columns = ["sku", "price", "_name"];
    const first = [
      { sku: "a", price: "old" },
      { sku: "A", price: "upper" },
      { sku: 7, price: "number" },
      { sku: "a", price: "other rule", _name: "offer" },
      { sku: null, price: "null" },
      { price: "missing" },
    ];
    const { notices } = await write("keyed", tableOf(columns, first), { key: "sku" });
    assert.match(notices[0], /2 rows had no "sku"/);
    const later = [
      { sku: "7", price: "text" },
      { sku: "a", price: "newer" },
      { sku: "a", price: "newest" },
    ];
    await write("keyed", tableOf(columns, later), { key: "sku" });
    assert.deepEqual(await read("keyed", "price"), ["missing", "newest", "null", "other rule", "text", "upper"]);
  });

  test("a later export may bring new fields", async () => {
    await write("grown", tableOf(["a"], [{ a: 1 }]));
    await write("grown", tableOf(["a", "b"], [{ a: 2, b: "新🍵" }]));
    assert.deepEqual([await read("grown", "a"), await read("grown", "b")], [[2], ["新🍵"]]);
  });

  test("no field is lost for its name", async () => {
    const names = [
      "价格",
      "a.b",
      "$set",
      "_id",
      "_key",
      "x`y?",
      "Title",
      "title",
      "🍵",
      "end ",
      "n".repeat(80),
      "a\0b",
      ...["İ", "i", "I", "ı", "é", "e", "É", "ΑΣ", "ασ", "ας", "K", "k", "xmin", "长".repeat(30), 'q"q'],
    ];
    for (const _ of [1, 2]) {
      await write("odd-names 表", tableOf(names, [Object.fromEntries(names.map((name, at) => [name, `v${at}`]))]));
    }
    const [row, ...others] = await server().read("odd-names 表");
    assert.deepEqual([Object.values(row).slice(1), others], [names.map((_, at) => `v${at}`), []]);
    assert.deepEqual([row.价格, row["a.b"], row["x`y?"], row.title], ["v0", "v1", "v5", "v7"]);
  });

  test("a row too large for the server is named, and the others are written", { skip: whole }, async () => {
    const rows = [{ a: "before" }, { a: "x".repeat(17 * 2 ** 20), _url: "http://a.test/huge" }, { a: "after" }];
    await assert.rejects(write("large", tableOf(["a", "_url"], rows)), /left out 1 row too large.*a\.test\/huge/);
    assert.deepEqual(await read("large", "a"), ["after", "before"]);
  });

  test("a wrong password, no user and a dead server fail at the check, and show no password", async () => {
    const { url } = server();
    const dead = url.replace(
      /:\d+\/.*/,
      `:${await freePort()}/shop${url.includes("?") ? "?serverSelectionTimeoutMS=300" : ""}`,
    );
    const cases = [
      [url.replace("s3cret", "s3cretly"), /denied|Authentication failed/i],
      [url.replace(/\/\/.*@/, "//"), /denied|requires authentication|password|user name/],
      [dead, /ECONNREFUSED/],
    ];
    for (const [wrong, cause] of cases) {
      await assert.rejects(databaseTarget(connect, wrong, { table: "t" }), (error) => {
        assert.equal(error.name, "StoreError");
        assert.match(error.message, cause);
        assert.doesNotMatch(inspect(error), /s3cret/);
        return true;
      });
    }
  });

  test("a server with a public name gets no password until it proves that name, or the URL says so", async (t) => {
    const { lookup } = dns;
    t.mock.method(dns, "lookup", (_, ...rest) => lookup("127.0.0.1", ...rest));
    const url = server().url.replace("127.0.0.1", "db.shop.test");
    const [quick, anyway] = url.startsWith("mongodb")
      ? ["&serverSelectionTimeoutMS=500", "&tls=false"]
      : ["", "?sslmode=require"];
    await assert.rejects(connect(url + quick, "t"), /must prove its name/);
    await (await connect(url + anyway, "t")).close();
  });

  replacingSuite(() => server().url, read);
  syncSuite((_, table) => ({ options: { to: server().url, table, chunk: 20 }, urls: () => read(table, "url") }));

  return write;
}
