import assert from "node:assert/strict";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import http2 from "node:http2";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import tls from "node:tls";
import { gzipSync } from "node:zlib";
import { createAuthority } from "../support/certificates.ts";
import { fetcher, listen, serve, stopClock, told, until } from "../support/wire.ts";

const authority = createAuthority();
const identity = authority.issue(["127.0.0.1"]);
const client = (t, options) => fetcher(t, { ca: authority.ca, ...options });
const serveHttp2 = (t, handler, options) => listen(t, http2.createSecureServer({ ...identity, ...options }, handler));
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));

async function echo(request, response) {
  response.writeHead(200, { "set-cookie": ["a=1", "b=2"], "content-encoding": "gzip" });
  response.end(gzipSync(`${request.method} ${request.url} ${request.headers["x-key"]} ${await text(request)}`));
}

for (const status of [426, 505]) {
  test(`a host that answers HTTP/1.1 with ${status} is asked that way once`, async (t) => {
    let refused = 0;
    const refuse = (response) => response.writeHead(status).end(String(++refused));
    const handler = (request, response) =>
      request.httpVersionMajor === 2 ? echo(request, response) : refuse(response);
    const site = await serveHttp2(t, handler, { allowHTTP1: true });
    const get = client(t);
    const answer = await get(`${site.url}/a?b`, { method: "POST", body: "né", headers: { "x-key": "k" } });
    assert.equal(told(answer), "200 POST /a?b k né");
    assert.deepEqual(answer.headers.slice(0, 2), [
      ["set-cookie", "a=1"],
      ["set-cookie", "b=2"],
    ]);
    assert.deepEqual([told(await get(site.url)), refused, site.connections], ["200 GET / undefined ", 1, 2]);
  });
}

test("a host that refuses HTTP/1.1 in the handshake, or with its first frame, is reached", async (t) => {
  const inner = http2.createServer(echo);
  const lax = tls.createServer({ ...identity, ALPNProtocols: ["h2", "http/1.1"] }, (socket) => {
    if (socket.alpnProtocol === "h2") inner.emit("connection", socket);
    else socket.on("error", () => {}).write(Buffer.from("000000040000000000", "hex"));
  });
  for (const site of [await serveHttp2(t, echo), await listen(t, lax)]) {
    assert.equal(told(await client(t)(site.url)), "200 GET / undefined ");
  }
});

test("a 426 from a host without HTTP/2 is its answer, and HTTP/2 is offered once", async (t) => {
  const site = await serve(t, (_, response) => response.writeHead(426).end("websocket"), identity);
  const get = client(t);
  for (let round = 0; round < 3; round++) assert.equal(told(await get(site.url)), "426 websocket");
  assert.deepEqual([site.requests.length, site.connections], [3, 2]);
});

test("a GOAWAY loses no page, whenever it comes", async (t) => {
  const goAways = {
    before: ({ stream }, response) => {
      stream.session.goaway(0, stream.id);
      response.end("ok");
    },
    after: ({ stream: { session } }, response) => response.end("ok", () => session.close()),
    instead: ({ stream }, response) => (stream.id > 1 ? stream.session.goaway(0, stream.id - 2) : response.end("ok")),
    harshly: ({ stream }, response) => (stream.id > 1 ? stream.session.destroy(2) : response.end("ok")),
  };
  for (const [name, handler] of Object.entries(goAways)) {
    const site = await serveHttp2(t, handler);
    const get = client(t, { maxSockets: 3 });
    const outcomes = await times(12, async () => told(await get(site.url)));
    assert.deepEqual([name, new Set(outcomes)], [name, new Set(["200 ok"])]);
  }
});

test("a host that refuses every stream is given up, and may be tried again", async (t) => {
  const site = await serveHttp2(t, ({ stream }) => stream.close(http2.constants.NGHTTP2_REFUSED_STREAM));
  assert.deepEqual([told(await client(t)(site.url)), site.connections], ["network, transient", 5]);
});

test("a body that is cut is no success", async (t) => {
  const site = await serveHttp2(t, ({ url, stream }, response) => {
    if (url === "/short") response.setHeader("content-length", 9);
    response.write("half", () => {
      if (url === "/reset") stream.destroy(new Error("reset"));
      else if (url === "/short") response.end();
      else if (url === "/away") stream.session.destroy();
      else for (const socket of site.sockets) socket.destroy();
    });
  });
  const get = client(t);
  for (const path of ["/reset", "/away", "/lost"]) {
    assert.deepEqual([path, told(await get(site.url + path))], [path, "network, transient"]);
  }
  // Node 24 tells nothing of a stream that ends short of its length, so there the time limit ends it.
  assert.match(told(await get(`${site.url}/short`, { timeoutMs: 1500 })), /^(network|timeout), transient$/);
});

test("the limits on size and time hold, and close the connection", async (t) => {
  const pass = stopClock(t);
  const large = Buffer.alloc(3_000_000, "large");
  const site = await serveHttp2(t, ({ url }, response) => {
    const pour = () => response.write(large, (error) => error || setImmediate(pour));
    if (url === "/endless") pour();
    else if (url === "/silent") pass(20_000);
    else if (url === "/empty") response.writeHead(304, { "content-length": 9 }).end();
    else response.writeHead(200, { "x-long": "x".repeat(40_000) }).end(large);
  });
  // The client's own ends: Node's HTTP/2 server may never close a socket that was reset amid a write.
  const sockets = [];
  const note = ({ socket }) => sockets.push(socket);
  subscribe("net.client.socket", note);
  t.after(() => unsubscribe("net.client.socket", note));
  const get = client(t, { memoryBytes: 1 });
  const whole = async () => {
    const answer = await get(site.url);
    answer.release();
    return answer.body.equals(large);
  };
  assert.deepEqual(await times(3, whole), [true, true, true]);
  assert.equal(told(await get(`${site.url}/empty`)), "304 ");
  assert.equal(told(await get(`${site.url}/endless`, { maxBodyBytes: 1e6 })), "too-large");
  assert.equal(told(await get(`${site.url}/endless`, { read: "none" })), "200 ");
  assert.equal(told(await get(`${site.url}/silent`)), "timeout, transient");
  assert.ok(sockets.length >= site.connections);
  await until(() => sockets.every((socket) => socket.destroyed));
});
