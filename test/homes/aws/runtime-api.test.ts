import assert from "node:assert/strict";
import { test } from "node:test";
import { closedTo } from "../../../shared/web/http/dial/closed.ts";
import { fetcher, serve, told } from "../../support/wire.ts";

test("the runtime's server is refused by any name, as a page, as a proxy and behind one, and others stay open", async (t) => {
  const [runtime, other] = [await serve(t), await serve(t)];
  const names = { "inner.test": ["127.0.0.1"], "mapped.test": ["::ffff:127.0.0.1"] };
  const get = fetcher(t, { names, closed: `127.0.0.1:${runtime.port}` });
  for (const host of ["127.0.0.1", "127.1", "2130706433", "[::ffff:7f00:1]", "localhost", ...Object.keys(names)]) {
    const url = `http://${host}:${runtime.port}/`;
    const outcomes = [await get(url), await get(other.url, { proxy: url }), await get(url, { proxy: other.url })];
    assert.deepEqual([host, ...outcomes.map(told)], [host, ...Array(3).fill("private-address")]);
  }
  assert.deepEqual([runtime.connections, told(await get(other.url))], [0, "200 ok"]);
});

test("its port is closed on its own address and on those that mean this machine", () => {
  const isClosed = closedTo("192.0.2.7:9001");
  const closed = ["192.0.2.7", "::ffff:c000:207", "0.0.0.0", "::", "::1", "127.0.0.2"];
  assert.deepEqual(
    [...closed, "192.0.2.8", "10.0.0.1"].filter((address) => isClosed(address, 9001)),
    closed,
  );
  assert.deepEqual([isClosed("192.0.2.7", 9002), closedTo(undefined)("127.0.0.1", 9001)], [false, false]);
});
