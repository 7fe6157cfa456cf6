import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { databaseTarget } from "../../../shared/export/databases/database.ts";
import { connectPostgres } from "../../../shared/export/databases/postgres.ts";
import { everyKind, tableOf, typed } from "../fixtures.ts";
import { databaseSuite } from "./database-suite.ts";
import { startPostgres } from "./servers.ts";

let server: Awaited<ReturnType<typeof startPostgres>>;
before(async () => {
  server = await startPostgres();
});
after(() => server?.stop());

const read = async (table) =>
  (await server.query(`SELECT * FROM "${table}"`)).map((row) =>
    // The driver gives a bigint as text.
    Object.fromEntries(
      Object.entries(row).map(([name, value]) => [name, /^(a|n)$/.test(name) ? Number(value) : value]),
    ),
  );
const write = databaseSuite(connectPostgres, () => ({ url: server.url, read }), { whole: true });
const types = async (table) =>
  (
    await server.query(
      `SELECT udt_name FROM information_schema.columns WHERE table_name = '${table}' ORDER BY ordinal_position`,
    )
  )
    .slice(1)
    .map((column) => column.udt_name);

test("each column has its type, and each value is exact", async () => {
  await write("typed", everyKind());
  assert.equal(`${await types("typed")}`, "int8,float8,bool,date,timestamp,timestamptz,text,jsonb,jsonb,jsonb,int8");
  const sql = `SELECT id, price, sold, day::text, local::text, instant::text, zip, tags, sizes, extra #>> '{ids,0}' AS inner
    FROM typed WHERE sold`;
  assert.deepEqual(Object.values((await server.query(sql))[0]), [
    ...["7234567890123456789", 12, true, "2024-03-03", "2024-03-03 10:00:00.25", "2024-03-03 17:00:00+09", "01230"],
    ...[["绿", null], [{ size: "S", left: 1 }, { size: "M" }], "7234567890123456789"],
  ]);
});

test("a column widens for later exports and loses none of the earlier values", async () => {
  const declared = { k: "any", n: "any", big: "any", flag: "any", day: "date", late: "any" };
  const rows = [
    '{"k":1,"n":1234567890123456,"big":7234567890123456789,"flag":true,"day":"2024-03-03"}',
    { k: 2, n: 0.1 + 0.2, big: 0.5 },
    { k: 3, n: "n/a", flag: "maybe", day: "soon", late: 2.5 },
  ];
  for (const row of rows) await write("wide", typed(declared, [row]), { key: "k" });
  assert.deepEqual((await server.query("SELECT n, big, flag, day, late FROM wide ORDER BY k")).map(Object.values), [
    ["1234567890123456", "7234567890123456789", "true", "2024-03-03", null],
    ["0.30000000000000004", "0.5", null, null, null],
    ["n/a", null, "maybe", "soon", 2.5],
  ]);
});

test("what PostgreSQL cannot store is replaced and counted", async () => {
  const rows = [
    { text: "a\0b\ud800", json: { "k\0": ["\0"] } },
    { text: "\\u0000", json: ["🍵"] },
  ];
  const { notices } = await write("nul", tableOf(["text", "json"], rows));
  assert.deepEqual(await server.query("SELECT text, json FROM nul ORDER BY length(text)"), [
    { text: "a\ufffdb\ufffd", json: { "k\ufffd": ["\ufffd"] } },
    rows[1],
  ]);
  assert.match(notices[0], /^1 row had NUL/);
});

test("the user's own table keeps its rows and types, and a refused row undoes the whole export", async () => {
  await server.query("CREATE TABLE line (id serial PRIMARY KEY, name varchar(5), price numeric(6, 2))");
  await server.query("INSERT INTO line (name) VALUES ('mine')");
  for (const _ of [1, 2]) await write("line", tableOf(["name", "price"], [{ name: "tea", price: 2.5 }]));
  const many = [...Array(2500).fill({ name: "cup", added: 1 }), { name: "far too long" }];
  await assert.rejects(write("line", tableOf(["name", "added"], many)), /too long/);
  assert.deepEqual(
    (await read("line")).map(({ id, _key, ...row }) => row),
    [
      { name: "mine", price: null },
      { name: "tea", price: "2.50" },
    ],
  );
});

test("two exports at once to a new table both succeed", async () => {
  const rows = Array.from({ length: 1500 }, (_, n) => ({ n }));
  await Promise.all([1, 2].map(() => write("race", tableOf(["n"], rows))));
  assert.equal((await read("race")).length, 1500);
});

test("the URL may name a schema, and one that the user may not write is refused at the check", async () => {
  await server.query("CREATE SCHEMA other");
  const check = (query) => databaseTarget(connectPostgres, `${server.url}?${query}`, { table: "t" });
  assert.match(await (await check("schema=other"))(tableOf(["a"], [{ a: 1 }])), /^shop\.other\.t on/);
  assert.deepEqual(await server.query("SELECT a FROM other.t"), [{ a: "1" }]);
  await assert.rejects(check("schema=absent"), /no schema "absent"/);
  await assert.rejects(check("options=-crole%3Dpg_monitor"), /permission denied to create or write public\.t/);
});

test("each TLS option is honoured or refused", async () => {
  const connect = async (user, query, host = "localhost") => {
    const url = server.url.replace("weaver", user).replace("127.0.0.1", host);
    await (await connectPostgres(`${url}?${query}`, "t")).close();
  };
  const ca = `sslrootcert=${server.caFile}`;
  for (const query of ["", "sslmode=require", "ssl-mode=REQUIRED", `sslmode=verify-full&${ca}`])
    await connect("secure", query);
  for (const query of ["", "sslmode=disable&gssencmode=disable"]) await connect("plain", query);
  await connect("secure", `sslmode=verify-ca&${ca}`, "127.0.0.1");
  await assert.rejects(connect("secure", `sslmode=verify-full&${ca}`, "127.0.0.1"), /does not match/);
  await assert.rejects(connect("plain", "sslmode=require"), /no pg_hba/);
  await assert.rejects(connect("secure", "sslmode=disable"), /no pg_hba/);
  for (const query of ["sslmode=verify-full", "sslmode=require&sslaccept=strict", "ssl=true"]) {
    await assert.rejects(connect("secure", query), /certificate/, query);
  }
  for (const query of ["channel_binding=require", "sslcrl=x", "sslmode=requier", "target_session_attrs=any"]) {
    await assert.rejects(connect("secure", query), /cannot honour/, query);
  }
});
