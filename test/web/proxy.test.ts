import assert from "node:assert/strict";
import { connect } from "node:net";
import { test } from "node:test";
import { createAuthority } from "../support/certificates.ts";
import { fetcher, serve, serveRaw, told } from "../support/wire.ts";

const authority = createAuthority();
const identity = authority.issue(["site.test", "127.0.0.1"]);
const LOGIN = `Basic ${Buffer.from("me:s3cr@t").toString("base64")}`;
const withLogin = (url) => url.replace("//", "//me:s3cr%40t@");

/** Answers plain requests itself, and leads every tunnel to `behind`. */
async function startProxy(t, behind, tls) {
  const admits = (request) => request.headers["proxy-authorization"] === LOGIN;
  const reply = (request, response) => response.writeHead(admits(request) ? 200 : 407).end(request.url);
  const proxy = await serve(t, reply, tls);
  proxy.server.on("connect", (request, socket) => {
    proxy.requests.push(request);
    if (!admits(request)) return socket.end("HTTP/1.1 407 No\r\n\r\n");
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(behind.port, "127.0.0.1").on("error", () => {})).pipe(socket);
  });
  return proxy;
}

for (const tls of [undefined, identity]) {
  test(`an ${tls ? "https" : "http"} proxy forwards and tunnels, and its password stops there`, async (t) => {
    const site = await serve(t, undefined, identity);
    const proxy = await startProxy(t, site, tls);
    const get = fetcher(t, { ca: authority.ca });
    const via = { proxy: withLogin(proxy.url) };
    assert.equal(told(await get("http://u:p@site.test/a?b", via)), "200 http://site.test/a?b");
    for (const path of ["/1", "/2"]) assert.equal(told(await get(`https://site.test${path}`, via)), "200 ok");
    assert.deepEqual(
      proxy.requests.map(({ url }) => url),
      ["http://site.test/a?b", "site.test:443"],
    );
    assert.deepEqual(
      [site.requests[0].headers.host, site.requests[0].headers["proxy-authorization"]],
      ["site.test", undefined],
    );
    assert.equal(told(await get("https://other.test/", via)), "tls");
  });
}

test("a tunnel opened with one password does not serve another", async (t) => {
  const proxy = await startProxy(t, await serve(t, undefined, identity));
  const get = fetcher(t, { ca: authority.ca });
  assert.equal(told(await get("https://site.test/", { proxy: withLogin(proxy.url) })), "200 ok");
  assert.equal(told(await get("https://site.test/", { proxy: proxy.url })), "proxy");
});

test("a proxy's faults are named as the proxy's, with no part of its URL", async (t) => {
  const down = await serve(t);
  down.server.close();
  const refusing = await serveRaw(t, "HTTP/1.1 407 No\r\n\r\n");
  for (const [url, proxy, expected, detail] of [
    ["http://site.test/", refusing.url, "proxy", /password \(407\)/],
    ["https://site.test/", refusing.url, "proxy", /password \(407\)/],
    ["https://site.test/", (await serveRaw(t, "HTTP/1.1 503 Busy\r\n\r\n")).url, "proxy, transient", /503/],
    ["https://site.test/", (await serveRaw(t, "")).url, "proxy, transient", /closed/],
    ["https://site.test/", (await serveRaw(t, "hello\n\n")).url, "proxy", /not HTTP/],
    ["http://site.test/", down.url, "proxy, transient", /refused/],
    ["http://site.test/", "http://nowhere.test", "proxy", /does not exist/],
    ["http://site.test/", (await serve(t, undefined, identity)).url, "proxy", /bad certificate/],
    ["http://site.test/", "socks4://nowhere.test", "proxy", /not an http/],
    ["http://site.test/", refusing.url.replace("http", "socks5"), "proxy", /not SOCKS5/],
    ["http://site.test/", (await serveRaw(t, "")).url.replace("http", "socks5"), "proxy, transient", /closed/],
    [`http://${"a.".repeat(130)}test/`, refusing.url.replace("http", "socks5"), "proxy", /over 255 bytes/],
  ]) {
    const failure = await fetcher(t)(url, { proxy: withLogin(proxy) });
    assert.deepEqual([proxy, told(failure), failure.status], [proxy, expected, undefined]);
    assert.match(failure.detail, detail);
    assert.doesNotMatch(failure.detail, /s3cr|nowhere|127\.0/);
  }
});

test("the guard applies to the proxy, and to what can be known of the host behind it", async (t) => {
  const site = await serve(t);
  const proxy = await startProxy(t, site);
  const get = fetcher(t, { names: { "proxy.test": ["127.0.0.1"], "inner.test": ["127.0.0.1"] } });
  const via = { proxy: withLogin(`http://proxy.test:${proxy.port}`), mayBePrivate: (name) => name === "proxy.test" };
  assert.equal(told(await get("http://site.test/", { ...via, mayBePrivate: () => false })), "private-address");
  for (const origin of ["http://127.0.0.1", "https://inner.test", "http://localhost"]) {
    assert.equal(told(await get(`${origin}:${site.port}/`, via)), "private-address");
  }
  assert.equal(proxy.connections, 0);
  assert.equal(told(await get("http://known-to-the-proxy.test/", via)), "200 http://known-to-the-proxy.test/");
});
