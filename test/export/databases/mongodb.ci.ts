import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { BSON } from "mongodb";
import { connectMongodb } from "../../../shared/export/databases/mongodb.ts";
import { tableOf } from "../fixtures.ts";
import { databaseSuite } from "./database-suite.ts";
import { startMongodb } from "./servers.ts";

let server: Awaited<ReturnType<typeof startMongodb>>;
before(async () => {
  server = await startMongodb();
});
after(() => server?.stop());

const read = (table, options = {}) => server.db.collection(table).find({}, options).toArray();
const write = databaseSuite(connectMongodb, () => ({ url: server.url, read }));

test("each number gets a type that holds it exactly", async () => {
  const numbers = ["5", "2.5", "5000000000", "7234567890123456789", "18446744073709551615", "9".repeat(40)];
  await write("numbers", tableOf(["n"], [`{"n":[${numbers}]}`]));
  const [{ n }] = await read("numbers", { promoteValues: false });
  assert.deepEqual(BSON.EJSON.serialize(n, { relaxed: false }), [
    { $numberInt: "5" },
    { $numberDouble: "2.5" },
    { $numberLong: "5000000000" },
    { $numberLong: "7234567890123456789" },
    { $numberDecimal: "18446744073709551615" },
    "9".repeat(40),
  ]);
});

test("nested values stay nested, whatever their names, down to the server's limit", async () => {
  const nested = { tags: ["a", null, true], $gt: { "a.b": 1, _bsontype: "Long" } };
  await write("nested", tableOf(["nested"], [{ nested }]));
  assert.deepEqual((await read("nested"))[0].nested, nested);

  await write("deep", tableOf(["deep"], [`{"deep":${"[".repeat(300)}1${"]".repeat(300)}}`]));
  const [{ deep }] = await read("deep");
  assert.deepEqual(deep.flat(Infinity), [`${"[".repeat(210)}1${"]".repeat(210)}`]);
});

test("no TLS option is passed over for a connection in the clear", async () => {
  const connect = (option) => connectMongodb(`${server.url}&serverSelectionTimeoutMS=300&${option}`, "t");
  for (const option of ["tls=true", "tlsAllowInvalidCertificates=true"]) {
    await assert.rejects(connect(option), { name: "MongoServerSelectionError" }, option);
  }
  for (const option of ["ssl-mode=REQUIRED", "sslaccept=strict"])
    await assert.rejects(connect(option), /not supported/);
});

test("a server that offers TLS gets it, unless the URL switches it off", async (t) => {
  const both = await startMongodb({ offersTls: true });
  t.after(both.stop);
  async function handshakes(option) {
    await (await connectMongodb(both.url + option, "t")).close();
    const { transportSecurity } = await both.db.admin().serverStatus();
    return transportSecurity["1.2"] + transportSecurity["1.3"];
  }
  assert.equal(await handshakes("&tls=false"), 0);
  // One of them only asks whether there is TLS.
  assert.ok((await handshakes("")) > 1);
});
