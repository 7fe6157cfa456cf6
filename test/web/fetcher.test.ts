import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { headerOf } from "../../shared/web/types.ts";
import { createAuthority } from "../support/certificates.ts";
import { fetcher, sendApart, serve, serveRaw, stopClock, told, until } from "../support/wire.ts";

const OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

describe("requests", () => {
  test("a canonical URL goes out byte for byte", async (t) => {
    const site = await serve(t);
    const get = fetcher(t);
    const paths = ["/a?", "//b//c", "/x%252Fy%zz", "/i?/t/1&f&q=%D6%D0", "/a|b?c={d}|`^[]", `/${"a".repeat(9000)}`];
    for (const path of paths) await get(site.url + path);
    assert.deepEqual(
      site.requests.map((request) => request.url),
      paths,
    );
  });

  test("userinfo becomes Basic auth, unless there is an Authorization header", async (t) => {
    const site = await serve(t, (request, response) => response.end(`${request.headers.authorization}`));
    const get = fetcher(t);
    const url = site.url.replace("//", "//zo%C3%AB:p%40ss%@");
    assert.equal(told(await get(url)), `200 Basic ${Buffer.from("zoë:p@ss%").toString("base64")}`);
    assert.equal(told(await get(url, { headers: { authorization: "Bearer x" } })), "200 Bearer x");
    assert.equal(told(await get(site.url)), "200 undefined");
  });

  test("headers pasted from a browser break nothing", async (t) => {
    const site = await serve(t, async (request, response) => response.end(await text(request)));
    const headers = {
      "accept-encoding": "gzip, zstd",
      "content-length": "999",
      "transfer-encoding": "chunked",
      "x-name": "中",
      host: "virtual.test",
    };
    assert.equal(told(await fetcher(t)(site.url, { method: "POST", body: "né", headers })), "200 né");
    const sent = site.requests[0].headers;
    assert.deepEqual(
      [sent["accept-encoding"], sent["x-name"], sent.host],
      ["gzip, deflate, br", "\xe4\xb8\xad", "virtual.test"],
    );
  });

  test("names go out as browsers write them, or as they are spelt, and the body as it is", async (t) => {
    const site = await serve(t, async (request, response) => response.end(await text(request)));
    const headers = { "user-agent": "a", "x-shopid": "7", "x-api-key": "k", dnt: "1", "sec-ch-ua": "b" };
    const request = { method: "POST", body: "\nhost: x", headers, spellings: new Map([["x-shopid", "X-ShopID"]]) };
    assert.equal(told(await fetcher(t)(site.url, request)), "200 \nhost: x");
    assert.equal(
      site.requests[0].rawHeaders.filter((_, i) => i % 2 === 0).join(" "),
      "Host Connection User-Agent X-ShopID X-Api-Key DNT sec-ch-ua Accept-Encoding Content-Length",
    );
  });

  test("a line break in a header is refused without showing the value", async (t) => {
    const site = await serve(t);
    const failure = await fetcher(t)(site.url, { headers: { "x-key": "secret\r\nx-other: 1" } });
    assert.deepEqual([told(failure), site.requests.length], ["network", 0]);
    assert.match(failure.detail, /X-Key/);
    assert.doesNotMatch(failure.detail, /secret/);
  });
});

describe("answers", () => {
  const head = "HTTP/1.1 200 OK\r\n";
  const chunked = `${head}Transfer-Encoding: chunked\r\n`;
  for (const [name, reply, expected] of [
    ["a body that ends with the connection is whole", "HTTP/1.0 200 OK\r\n\r\nok", "200 ok"],
    ["chunks and trailers are read", `${chunked}\r\n1;x=y\r\no\r\n1\r\nk\r\n0\r\nA: b\r\n\r\n`, "200 ok"],
    ["a size may have spaces around it", `${chunked}\r\n1  \r\no\r\n 1\t; a=b\r\nk\r\n000 \r\n\r\n`, "200 ok"],
    ["chunks may have bare line feeds", `${chunked}\r\n1\no\n\n0x1\nk\n0\nA: b\n\n`, "200 ok"],
    ["a last chunk needs no blank line", `${chunked}\r\n2\r\nok\r\n0\r\n`, "200 ok"],
    ["a chunk longer than its size is refused", `${chunked}\r\n1\r\no1\r\nk\r\n0\r\n\r\n`, "bad-response"],
    ["an endless line between chunks is refused", `${chunked}\r\n1;${"x".repeat(20_000)}`, "bad-response"],
    [
      "a redirect with bad chunks is a redirect",
      "HTTP/1.1 301 M\r\nLocation: /\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
      "301 ",
    ],
    ["a status needs no reason phrase", "HTTP/1.1 999\r\nContent-Length: 2\r\n\r\nok", "999 ok"],
    ["100 Continue is passed over", `HTTP/1.1 100 Continue\r\n\r\n${OK}`, "200 ok"],
    [
      "several interim answers are passed over",
      `HTTP/1.1 103 E\r\nLink: </a>\r\n\r\nHTTP/1.1 100 C\r\n\r\n${OK}`,
      "200 ok",
    ],
    ["a 304 may give a length and no body", "HTTP/1.1 304 Not Modified\r\nContent-Length: 50\r\n\r\n", "304 "],
    ["a 204 has no body to decode", "HTTP/1.1 204 No Content\r\nContent-Encoding: gzip\r\n\r\n", "204 "],
    ["bytes after the body are ignored", `${OK}\r\nrubbish`, "200 ok"],
    ["200 kB of headers are read", `${head}A: ${"x".repeat(200_000)}\r\n\r\nok`, "200 ok"],
    ["300 kB of headers are refused", `${head}A: ${"x".repeat(300_000)}\r\n\r\nok`, "bad-response"],
    ["another protocol is refused", "SSH-2.0-OpenSSH\r\n", "bad-response"],
    ["two different lengths are refused", `${head}Content-Length: 2\r\nContent-Length: 3\r\n\r\nok`, "bad-response"],
    ["one length given thrice is read", `${head}Content-Length: 2, 2\r\nContent-Length: 2\r\n\r\nok!`, "200 ok"],
    ["a length that is no number is ignored", `${head}Content-Length: -1\r\n\r\nok`, "200 ok"],
    ["chunks beat a length", `${chunked}Content-Length: 1\r\n\r\n2\r\nok\r\n0\r\n\r\n`, "200 ok"],
    [
      "chunks announced twice are read once",
      `${chunked}Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n`,
      "200 ok",
    ],
    ["a blank line before the status is passed over", `\r\n${OK}`, "200 ok"],
    ["a redirect with a cut body is a redirect", "HTTP/1.1 301 M\r\nLocation: /\r\nContent-Length: 9\r\n\r\nx", "301 "],
    ["a status that is no number is refused", "HTTP/1.1 OK\r\n\r\n", "bad-response"],
    ["a bad chunk size is refused", `${chunked}\r\nzz\r\nok`, "bad-response"],
    ["an upgrade is refused", "HTTP/1.1 101 S\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n", "bad-response"],
    ["no answer at all may be tried again", "", "network, transient"],
    ["cut headers may be tried again", `${head}Content-Ty`, "network, transient"],
    ["a body short of its length is cut", `${head}Content-Length: 9\r\n\r\nok`, "network, transient"],
    [
      "so it is with Connection: close",
      `${head}Connection: close\r\nContent-Length: 9\r\n\r\nok`,
      "network, transient",
    ],
    ["a body with no last chunk is cut", `${chunked}\r\n2\r\nok\r\n`, "network, transient"],
    ["so is that with Connection: close", `${chunked}Connection: close\r\n\r\n2\r\nok\r\n`, "network, transient"],
  ]) {
    test(name, async (t) => {
      const site = await serveRaw(t, reply);
      assert.deepEqual([told(await fetcher(t)(site.url)), site.connections], [expected, 1]);
    });
  }

  test("a sloppy head is read as a browser reads it, even a byte at a time", async (t) => {
    const reply =
      "HTTP/1.1 100 Go on\n\nhttp/1.1  200 Tr\xe8s bien\nA : 1\nno colon\nb c: 2\nD: 3\n\t4\nE: \x005\nContent-Length:2\n\nok";
    const site = await serveRaw(t, async (socket) => {
      for (const byte of reply) await sendApart(socket, byte);
    });
    const answer = await fetcher(t)(site.url);
    assert.deepEqual(
      [told(answer), Object.fromEntries(answer.headers)],
      ["200 ok", { a: "1", d: "3 4", e: "5", "content-length": "2" }],
    );
  });

  test("sloppy chunks give the same body wherever the network cuts them, and keep the connection", async (t) => {
    const reply = `${chunked}\r\n3 ;x\na\r\n\r\n00A\r\n0123456789\n0\nA: b\n\r\n`;
    let cut = 0;
    const site = await serveRaw(t, async (socket) => {
      await sendApart(socket, reply.slice(0, cut));
      socket.write(reply.slice(cut));
    });
    const get = fetcher(t);
    for (cut = 1; cut < reply.length; cut++) assert.equal(told(await get(site.url)), "200 a\r\n0123456789");
    assert.equal(site.connections, 1);
  });

  test("a reset does not end a body that has no length", async (t) => {
    const site = await serveRaw(t, async (socket) => {
      // The client must read the data first: libuv reports a reset that comes along with it as an orderly close.
      await sendApart(socket, "HTTP/1.0 200 OK\r\n\r\nhalf");
      socket.resetAndDestroy();
    });
    assert.equal(told(await fetcher(t)(site.url)), "network, transient");
  });

  test("headers keep their order, their repeats and their bytes", async (t) => {
    const site = await serveRaw(t, `${head}Set-Cookie: a=1\r\nLOCATION: /\xc3\xa0 \r\nSet-Cookie: b=2\r\nE:\r\n\r\n`);
    assert.deepEqual((await fetcher(t)(site.url)).headers, [
      ["set-cookie", "a=1"],
      ["location", "/\xc3\xa0"],
      ["set-cookie", "b=2"],
      ["e", ""],
    ]);
  });

  test("HEAD reads no body, however long it would be", async (t) => {
    const site = await serve(t, (_, response) => response.setHeader("content-length", 9e9).end());
    const answer = await fetcher(t)(site.url, { method: "HEAD" });
    assert.deepEqual([told(answer), headerOf(answer.headers, "content-length")], ["200 ", "9000000000"]);
  });

  test("reading none of an endless body hangs up, and a short one keeps the connection", async (t) => {
    const site = await serve(t, ({ url }, response) => (url === "/endless" ? response.write("x") : response.end("x")));
    const get = fetcher(t);
    for (const path of ["/", "/", "/endless"]) assert.equal(told(await get(site.url + path, { read: "none" })), "200 ");
    await until(() => site.sockets.size === 0);
    assert.equal(site.connections, 1);
  });
});

describe("stopping", () => {
  test("a dripping body meets the deadline", async (t) => {
    const pass = stopClock(t);
    let drops = 0;
    const site = await serve(t, async (_, response) => {
      for (; drops < 5; drops++) {
        await sendApart(response, ".");
        pass(1000);
      }
    });
    assert.equal(told(await fetcher(t)(site.url, { timeoutMs: 5000 })), "timeout, transient");
    assert.equal(drops, 5);
    await until(() => site.sockets.size === 0);
  });

  test("so do a silent handshake and a silent resolver", async (t) => {
    const pass = stopClock(t);
    const site = await serveRaw(t, () => pass(20_000));
    const get = fetcher(t, { resolve: () => new Promise(() => setImmediate(pass, 20_000)) });
    for (const url of [`https://127.0.0.1:${site.port}/`, "http://silent.test/"]) {
      assert.equal(told(await get(url)), "timeout, transient");
    }
  });

  test("a signal stops its own requests, running or waiting, and no others", async (t) => {
    const site = await serve(t, ({ url }, response) => url === "/quick" && response.end("ok"));
    const get = fetcher(t, { maxSockets: 2 });
    const stop = new AbortController();
    const stopped = Array.from({ length: 20 }, () => get(site.url, { signal: stop.signal }));
    const other = get(`${site.url}/quick`);
    await until(() => site.requests.length === 2);
    stop.abort();
    stopped.push(get(site.url, { signal: stop.signal }));
    assert.deepEqual(new Set((await Promise.all(stopped)).map((failure) => failure.reason)), new Set(["aborted"]));
    assert.equal(told(await other), "200 ok");
  });
});

describe("HTTPS", () => {
  const authority = createAuthority();
  const names = { "site.test": ["127.0.0.1"] };

  test("a trusted certificate is accepted by name or address, and its session is resumed", async (t) => {
    const reply = ({ socket }, response) =>
      response.setHeader("connection", "close").end(`${socket.servername} ${socket.isSessionReused()}`);
    const site = await serve(t, reply, authority.issue(["site.test", "127.0.0.1"]));
    const get = fetcher(t, { ca: authority.ca, names });
    assert.equal(told(await get(site.url)), "200 false false");
    assert.equal(told(await get(`https://site.test:${site.port}/`)), "200 site.test false");
    assert.match(told(await get(`https://site.test:${site.port}/`)), /true$/);
  });

  for (const [name, identity, detail] of [
    ["from an unknown CA", createAuthority().issue(["site.test"]), /bad certificate: unable to verify/],
    ["for another host", authority.issue(["other.test"]), /bad certificate: it is for another host/],
    ["that has expired", authority.issue(["site.test"], -1), /bad certificate: .*expired/],
  ]) {
    test(`a certificate ${name} is refused each time, and named`, async (t) => {
      const site = await serve(t, undefined, identity);
      const get = fetcher(t, { ca: authority.ca, names });
      for (let round = 0; round < 2; round++) {
        const failure = await get(`https://site.test:${site.port}/`);
        assert.deepEqual([told(failure), site.requests.length], ["tls", 0]);
        assert.match(failure.detail, detail);
      }
    });
  }

  test("a server that speaks no TLS fails the handshake", async (t) => {
    const site = await serveRaw(t, OK);
    const failure = await fetcher(t)(`https://127.0.0.1:${site.port}/`);
    assert.equal(told(failure), "tls");
    assert.match(failure.detail, /handshake failed.*http:/);
  });
});
