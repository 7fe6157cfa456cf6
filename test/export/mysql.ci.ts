import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connectMysql } from "../../shared/export/databases/mysql.ts";
import { databaseSuite } from "./database-suite.ts";
import { tableOf } from "./fixtures.ts";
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
