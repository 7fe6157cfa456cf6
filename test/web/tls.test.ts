import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, test } from "node:test";
import { createAuthority } from "../support/certificates.ts";
import { fetcher, serve, told } from "../support/wire.ts";

const root = createAuthority();
const names = { "site.test": ["127.0.0.1"], "other.test": ["127.0.0.1"], "ca.test": ["127.0.0.1"] };
const der = ({ ca }) => new X509Certificate(ca).raw;

describe("a missing intermediate certificate", () => {
  /** `make(at)` gives the leaf's issuer and the files of the CA's site, where `at(path)` is a file's address. */
  async function setUp(t, make, host = "site.test") {
    const files = {};
    const ca = await serve(t, ({ url }, response) =>
      typeof files[url] === "function" ? files[url](response) : response.end(files[url]),
    );
    const at = (path) => `http://ca.test:${ca.port}${path}`;
    const [issuer, served] = make(at);
    Object.assign(files, served);
    const site = await serve(t, undefined, issuer.issue([host], 10, at("/issuer")));
    const get = fetcher(t, { ca: root.ca, names, maxSockets: 1 });
    return { ca, site, get: (overrides) => get(`https://site.test:${site.port}/`, overrides) };
  }
  const alone = (issuer, file = der(issuer)) => [issuer, { "/issuer": file }];

  test("is fetched once, with none of the page's secrets", async (t) => {
    const { ca, get } = await setUp(t, () => alone(root.delegate()));
    const headers = { "user-agent": "us", cookie: "a=b", "x-api-key": "k" };
    const outcomes = await Promise.all([1, 2, 3].map(() => get({ headers })));
    assert.deepEqual([...outcomes, await get()].map(told), Array(4).fill("200 ok"));
    assert.deepEqual(
      ca.requests.map((request) => Object.keys(request.headers).sort().join()),
      ["accept,accept-encoding,connection,host,user-agent"],
    );
  });

  test("may be PEM, inside a bundle, behind a redirect, or one of two", async (t) => {
    const middle = root.delegate();
    const bundle = Buffer.concat([
      Buffer.from("30820400a0820300", "hex"),
      der(root),
      der(middle),
      Buffer.from([49, 0]),
    ]);
    const moved = (response) => response.writeHead(301, { location: "/new" }).end();
    for (const make of [
      () => alone(middle, middle.ca),
      () => alone(middle, bundle),
      () => [middle, { "/issuer": moved, "/new": der(middle) }],
      (at) => {
        const lower = middle.delegate({ issuerUrl: at("/upper") });
        return [lower, { "/issuer": der(lower), "/upper": der(middle) }];
      },
    ]) {
      assert.equal(told(await (await setUp(t, make)).get()), "200 ok");
    }
  });

  test("earns no trust that the roots do not give", async (t) => {
    const stranger = createAuthority();
    const underStranger = (at) => {
      const middle = stranger.delegate({ issuerUrl: at("/root") });
      return [middle, { "/issuer": der(middle), "/root": der(stranger) }];
    };
    for (const [make, detail, host] of [
      [() => alone(stranger), /issuer is unknown/],
      [underStranger, /issuer is unknown/],
      [() => alone(stranger.delegate(), der(root.delegate())), /issuer is unknown/],
      [() => alone(root.delegate(), "<html>"), /issuer is unknown/],
      [() => alone(root.delegate({ days: -1 })), /expired/],
      [() => alone(root.delegate()), /another host/, "other.test"],
    ]) {
      const { site, get } = await setUp(t, make, host);
      const failure = await get();
      assert.deepEqual([told(failure), told(await get()), site.requests.length], ["tls", "tls", 0]);
      assert.match(failure.detail, detail);
    }
  });

  test("is asked for through the address guard", async (t) => {
    const { ca, get } = await setUp(t, () => alone(root.delegate()));
    const failure = await get({ mayBePrivate: (name) => name === "site.test" });
    assert.deepEqual([told(failure), ca.connections], ["tls", 0]);
    assert.match(failure.detail, /private-address/);
  });

  test("may be tried again if its own server is down", async (t) => {
    const { get } = await setUp(t, () => alone(root.delegate(), (response) => response.writeHead(503).end()));
    assert.equal(told(await get()), "tls, transient");
  });
});

describe("insecure", () => {
  test("takes any certificate from its hosts, and lends that to no other request", async (t) => {
    const site = await serve(t, undefined, createAuthority().issue(["elsewhere.test"], -1));
    const get = fetcher(t, { ca: root.ca, names });
    const outcomes = [];
    for (const insecure of [["site.test"], undefined, ["other.test", "site.test:1"], [`site.test:${site.port}`]]) {
      outcomes.push(told(await get(`https://site.test:${site.port}/`, { insecure })));
    }
    assert.deepEqual(outcomes, ["200 ok", "tls", "tls", "200 ok"]);
  });

  test("takes TLS 1.0, whose refusal names it", async (t) => {
    const old = { minVersion: "TLSv1", maxVersion: "TLSv1", ciphers: "ALL:@SECLEVEL=0" };
    const site = await serve(t, undefined, { ...root.issue(["127.0.0.1"]), ...old });
    const get = fetcher(t, { ca: root.ca });
    assert.match((await get(site.url)).detail, /handshake failed.*old TLS.*insecure/);
    assert.equal(told(await get(site.url, { insecure: ["127.0.0.1"] })), "200 ok");
  });
});

test("a server that prefers DHE gets another key exchange, as from a browser", async (t) => {
  const { key, cert } = root.issue(["127.0.0.1"]);
  const offers = [];
  const ciphers = "DHE-RSA-AES128-GCM-SHA256:ECDHE+AESGCM";
  const site = await serve(t, undefined, { key, cert, maxVersion: "TLSv1.2", ciphers });
  const relay = createServer((socket) => socket.once("data", (hello) => offers.push(hello) && socket.destroy()));
  await once(relay.listen(0, "127.0.0.1"), "listening");
  t.after(() => relay.close());
  const get = fetcher(t, { ca: root.ca });
  assert.equal(told(await get(site.url)), "200 ok");
  await get(`https://127.0.0.1:${relay.address().port}/`);
  // In a ClientHello the suites follow 43 fixed bytes and the session's id.
  const at = 44 + offers[0][43];
  const suites = offers[0]
    .subarray(at + 2, at + 2 + offers[0].readUInt16BE(at))
    .toString("hex")
    .match(/..../g);
  const [ECDHE_RSA_AES128, DHE_RSA_AES128] = ["c02f", "009e"];
  assert.deepEqual([suites.includes(ECDHE_RSA_AES128), suites.includes(DHE_RSA_AES128)], [true, false]);
});

test("a certificate's failure says what is wrong and what to do", async (t) => {
  const stranger = createAuthority();
  const withRoot = (identity) => ({ ...identity, cert: identity.cert + stranger.ca });
  for (const [identity, detail] of [
    [root.issue(["127.0.0.1"], -1), /has expired \(\d{4}-\d\d-\d\d\); .*`insecure`/],
    [root.issue(["other.test"]), /another host; check the URL, or .*`insecure`/],
    [stranger.issue(["127.0.0.1"]), /issuer is unknown; .*NODE_EXTRA_CA_CERTS.*`insecure`/],
    [withRoot(stranger.issue(["127.0.0.1"])), /self-signed.*NODE_EXTRA_CA_CERTS/],
  ]) {
    assert.match((await fetcher(t, { ca: root.ca })((await serve(t, undefined, identity)).url)).detail, detail);
  }
});
