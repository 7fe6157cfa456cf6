import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { socketAllowance } from "../../shared/web/http/dial/descriptors.ts";
import { fetcher, serve, serveRaw, stopClock, told, until } from "../support/wire.ts";

const OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));

describe("connections", () => {
  test("one connection serves a host's requests in turn", async (t) => {
    const site = await serve(t);
    const get = fetcher(t);
    for (const method of ["GET", "POST", "GET"]) assert.equal(told(await get(site.url, { method })), "200 ok");
    assert.equal(site.connections, 1);
  });

  for (const hangUp of ["end", "resetAndDestroy"]) {
    test(`a kept connection that the server drops (${hangUp}) costs no try`, async (t) => {
      const site = await serveRaw(t, (socket) => (socket.bytesWritten > 0 ? socket[hangUp]() : socket.write(OK)));
      const get = fetcher(t);
      await times(3, () => get(site.url));
      assert.deepEqual([told(await get(site.url)), site.connections], ["200 ok", 4]);
    });
  }

  test("a server that closes after each answer without saying so fails nothing", async (t) => {
    const site = await serveRaw(t, OK);
    const get = fetcher(t, { maxSockets: 3 });
    assert.deepEqual(new Set(await times(60, async () => told(await get(site.url)))), new Set(["200 ok"]));
  });

  test("a request that got part of an answer is not sent again", async (t) => {
    const site = await serveRaw(t, (socket) => (socket.bytesWritten > 0 ? socket.end("HTTP/1.1 2") : socket.write(OK)));
    const get = fetcher(t);
    await get(site.url);
    assert.deepEqual([told(await get(site.url)), site.connections], ["network, transient", 1]);
  });

  test("idle connections make way for other hosts", async (t) => {
    const sites = await times(6, () => serve(t));
    const get = fetcher(t, { maxSockets: 2 });
    for (const site of sites) assert.equal(told(await get(site.url)), "200 ok");
    await until(() => sites.map((site) => site.sockets.size).join("") === "000011");
  });

  test("requests beyond the bound wait, and the wait is no timeout", async (t) => {
    const pass = stopClock(t);
    const site = await serve(t, ({ url }, response) => {
      if (url === "/slow") pass(15_000);
      response.end("ok");
    });
    const get = fetcher(t, { maxSockets: 1 });
    const outcomes = await Promise.all([get(`${site.url}/slow`), get(site.url, { timeoutMs: 10_000 })]);
    assert.deepEqual([outcomes.map(told), site.connections], [["200 ok", "200 ok"], 1]);
  });

  test("the bound leaves room for files under any limit", () => {
    assert.deepEqual([20, 256, 1024, Infinity].map(socketAllowance), [1, 128, 768, 16_384]);
  });

  test("a process that runs out of descriptors slows down and fails nothing", async (t) => {
    const site = await serve(t);
    const script = `
      import { createFetcher } from ${JSON.stringify(import.meta.resolve("../../shared/web/http/fetcher.ts"))};
      const { fetch } = createFetcher({ maxSockets: 1000 });
      const request = { url: "${site.url}", method: "GET", headers: {}, timeoutMs: 20000, maxBodyBytes: 9, read: "whole" };
      // Unbundled, undici reads its parser from a file at the first connection.
      await fetch({ ...request, mayBePrivate: () => true });
      const outcomes = await Promise.all(Array.from({ length: 300 }, () => fetch({ ...request, mayBePrivate: () => true })));
      console.log([...new Set(outcomes.map((outcome) => outcome.detail ?? outcome.status))].join());`;
    const node = [process.execPath, "--import=tsx", "--input-type=module", "-e", script];
    const { stdout } = await promisify(execFile)("sh", ["-c", 'ulimit -n 100 && exec "$@"', "sh", ...node]);
    assert.equal(stdout, "200\n");
  });
});

describe("names", () => {
  test("a name is looked up once for many connections", async (t) => {
    const site = await serve(t, (_, response) => response.setHeader("connection", "close").end("ok"));
    const resolve = t.mock.fn(async () => ["127.0.0.1"]);
    const get = fetcher(t, { resolve });
    for (let round = 0; round < 2; round++) await times(4, () => get(`http://site.test:${site.port}/`));
    assert.deepEqual([site.connections, resolve.mock.callCount()], [8, 1]);
  });

  test("a name that does not exist is final, and a failed look-up is not remembered", async (t) => {
    const codes = ["EAI_AGAIN", "ENOTFOUND"];
    const get = fetcher(t, { resolve: () => Promise.reject(Object.assign(new Error(), { code: codes.shift() })) });
    assert.equal(told(await get("http://site.test/")), "network, transient");
    for (let round = 0; round < 2; round++) {
      const failure = await get("http://site.test/");
      assert.equal(told(failure), "network");
      assert.match(failure.detail, /host name does not exist/);
    }
  });

  test("a name that had an address may be tried again when it is not found, and is asked for anew", async (t) => {
    t.mock.timers.enable({ apis: ["Date"] });
    const site = await serve(t, (_, response) => response.setHeader("connection", "close").end("ok"));
    const names = { "site.test": ["127.0.0.1"] };
    const get = fetcher(t, { names });
    const url = `http://site.test:${site.port}/`;
    assert.equal(told(await get(url)), "200 ok");
    t.mock.timers.tick(61_000);
    names["site.test"] = undefined;
    assert.equal(told(await get(url)), "network, transient");
    names["site.test"] = ["127.0.0.1"];
    assert.equal(told(await get(url)), "200 ok");
  });

  test("so may one whose host has answered another worker, whatever this one remembers", async (t) => {
    const site = await serve(t);
    const names = {};
    const get = fetcher(t, { names });
    const url = `http://site.test:${site.port}/`;
    assert.equal(told(await get(url)), "network");
    assert.equal(told(await get(url, { hasAnswered: true })), "network, transient");
    names["site.test"] = ["127.0.0.1"];
    assert.equal(told(await get(url, { hasAnswered: true })), "200 ok");
  });

  test("waiting behind other look-ups is no timeout", async (t) => {
    const site = await serve(t);
    const pass = stopClock(t);
    const later = new Promise((resume) => setImmediate(resume)).then(() => pass(15_000));
    const get = fetcher(t, { resolve: () => later.then(() => ["127.0.0.1"]) });
    const slow = times(2, (i) => get(`http://slow${i}.test:${site.port}/`));
    assert.equal(told(await get(`http://quick.test:${site.port}/`, { timeoutMs: 10_000 })), "200 ok");
    await slow;
  });

  test("when one address refuses, the next is tried, of either family", async (t) => {
    const site = await serve(t);
    const get = fetcher(t, { names: { "site.test": ["::1", "127.0.0.1"] } });
    assert.equal(told(await get(`http://site.test:${site.port}/`)), "200 ok");
  });

  test("a refused connection is named, and may be tried again", async (t) => {
    const site = await serve(t);
    site.server.close();
    assert.deepEqual(await fetcher(t)(site.url), {
      reason: "network",
      detail: "the connection was refused",
      transient: true,
    });
  });
});
