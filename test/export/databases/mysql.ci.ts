import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connectMysql } from "../../../shared/export/databases/mysql.ts";
import { tableOf, typed } from "../fixtures.ts";
import { databaseSuite } from "./database-suite.ts";
import { startMysql } from "./servers.ts";

let server: Awaited<ReturnType<typeof startMysql>>;
before(async () => {
  server = await startMysql();
});
after(() => server?.stop());

const read = (table) => server.query(`SELECT * FROM \`${table}\``);
const write = databaseSuite(connectMysql, () => ({ url: server.url, read }));
const types = async (table) =>
  (await server.query(`SHOW COLUMNS FROM ${table}`)).slice(1).map((column) => column.Type.replace(/\(.*/, ""));

test("a column gets the type of its values, and a nested value is JSON", async () => {
  const nested = '{"ids":[7234567890123456789],"name":"茶"}';
  const row = `{"id":7234567890123456789,"price":2.5,"sold":true,"huge":18446744073709551615,"nested":${nested}}`;
  await write("typed", tableOf(["id", "price", "sold", "huge", "nested", "none"], [row]));
  assert.deepEqual(await types("typed"), ["bigint", "double", "tinyint", "longtext", "longtext", "longtext"]);
  const [{ _key, ...values }] = await read("typed");
  assert.deepEqual(values, {
    id: "7234567890123456789",
    price: 2.5,
    sold: 1,
    huge: "18446744073709551615",
    nested,
    none: null,
  });
});

test("a column widens for later values and loses none of the earlier", async () => {
  const columns = ["k", "small", "big", "flag", "real"];
  await write("wide", tableOf(columns, ['{"k":1,"small":5,"big":7234567890123456789,"flag":true,"real":0.1}']), {
    key: "k",
  });
  await write("wide", tableOf(columns, [{ k: 2, small: 5.5, big: 0.5, flag: "maybe", real: false }]), { key: "k" });
  const rows = await server.query("SELECT small, big, flag, `real` FROM wide ORDER BY k");
  assert.deepEqual(rows, [
    { small: 5, big: "7234567890123456789", flag: "true", real: "0.1" },
    { small: 5.5, big: "0.5", flag: "maybe", real: "false" },
  ]);
});

test("the user's own table keeps its rows and types, and refuses what it would cut", async () => {
  await server.query("CREATE TABLE own (id INT AUTO_INCREMENT PRIMARY KEY, Name VARCHAR(5))");
  await server.query("INSERT INTO own (Name) VALUES ('mine')");
  for (const _ of [1, 2]) await write("own", tableOf(["name"], [{ name: "tea" }]));
  await assert.rejects(write("own", tableOf(["name"], [{ name: "far too long" }])), /too long for column 'Name'/);
  assert.deepEqual(
    (await read("own")).map((row) => row.Name),
    ["mine", "tea"],
  );
});

test("a URL without a database, or with an unknown one, says so", async () => {
  await assert.rejects(connectMysql(server.url.replace("/shop", ""), "t"), /names no database/);
  await assert.rejects(connectMysql(server.url.replace("/shop", "/nowhere"), "t"), /nowhere/);
});

test("the URL switches on TLS, with the certificate's issuer checked, and its name if asked", async () => {
  const connect = async (ssl) => {
    const url = `${server.url.replace("127.0.0.1", "localhost")}?ssl=${encodeURIComponent(JSON.stringify(ssl))}`;
    await (await connectMysql(url, "secure")).close();
  };
  await assert.rejects(connect({}), /certificate/);
  await connect({ ca: server.ca });
  await assert.rejects(connect({ ca: server.ca, verifyIdentity: true }), /another\.example/);
});

test("each spelling of a TLS option is honoured or refused", async () => {
  const connect = async (query, host = "localhost") => {
    const url = server.url.replace("weaver", "secure").replace("127.0.0.1", host);
    await (await connectMysql(`${url}?${query}`, "secure")).close();
  };
  const ca = `ssl-ca=${server.caFile}`;
  await assert.rejects(connect("ssl-mode=DISABLED"), /denied/);
  for (const query of [
    "",
    "ssl-mode=REQUIRED",
    "sslMode=PREFERRED",
    "sslaccept=accept_invalid_certs",
    `ssl-mode=VERIFY_CA&${ca}`,
  ]) {
    await connect(query);
  }
  for (const query of ["sslaccept=strict", "ssl-mode=VERIFY_CA", "ssl=true", "useSSL=true"]) {
    await assert.rejects(connect(query), /certificate/, query);
  }
  await assert.rejects(connect(`ssl-mode=VERIFY_IDENTITY&${ca}`), /another\.example/);
  await assert.rejects(connect(`ssl-mode=VERIFY_IDENTITY&${ca}`, "127.0.0.1"), /checked by name/);
  await assert.rejects(connect("tls-version=TLSv1.3"), /cannot honour.*tls-version/);
});

test("a number keeps its digits through every widening", async () => {
  const values = [1234567890123456, 1.5, 0.1 + 0.2, -1e-5, 0, 100, 1e-7, 1e20, null, "n/a"];
  for (const [k, v] of values.entries()) await write("digits", tableOf(["k", "v", "last"], [{ k, v }]), { key: "k" });
  const rows = await server.query("SELECT * FROM digits ORDER BY k");
  assert.deepEqual(
    rows.map(({ v }) => v),
    values.map((v) => (v === 1e-7 ? "0.0000001" : v === null ? v : String(v))),
  );
  assert.deepEqual(Object.keys(rows[0]), ["_key", "k", "v", "last"]);
});

test("a widening that fails leaves the column as it was, and the next export finishes it", async () => {
  await write("halted", tableOf(["k", "flag"], [{ k: 1, flag: true }]), { key: "k" });
  await server.query("ALTER TABLE halted ADD CONSTRAINT sane CHECK (flag < 2 OR k > 0)");
  const widen = () => write("halted", tableOf(["k", "flag"], [{ k: 2, flag: "maybe" }]), { key: "k" });
  await assert.rejects(widen());
  assert.deepEqual(await server.query("SELECT flag FROM halted"), [{ flag: 1 }]);
  await server.query("ALTER TABLE halted DROP CONSTRAINT sane");
  await widen();
  assert.deepEqual(await server.query("SELECT flag FROM halted ORDER BY k"), [{ flag: "true" }, { flag: "maybe" }]);
  assert.deepEqual(await types("halted"), ["bigint", "longtext"]);
});

test("hundreds of text fields each get a column, at once or later", async () => {
  const wide = (count) => {
    const names = Array.from({ length: count }, (_, n) => `f${n}`);
    return tableOf(names, [Object.fromEntries(names.map((name) => [name, name.padEnd(40, "x")]))]);
  };
  for (const [table, count] of [
    ["wide196", 196],
    ["wide1100", 1100],
    ["growing", 190],
    ["growing", 400],
  ]) {
    await write(table, wide(count));
    const [row, ...others] = await read(table);
    assert.deepEqual([Object.keys(row).length, row[`f${count - 1}`].length, others], [count + 1, 40, []]);
  }
});

test("a declared type is the column's from the first row on", async () => {
  await write(
    "declared",
    typed({ price: "number", left: "integer", day: "date", at: "datetime" }, [{ price: 3, day: "2024-03-03" }]),
  );
  assert.deepEqual(await types("declared"), ["double", "bigint", "date", "longtext"]);
});
