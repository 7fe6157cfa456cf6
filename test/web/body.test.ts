import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import zlib from "node:zlib";
import fc from "fast-check";
import { decodeWhole } from "../../shared/web/http/codings.ts";
import { fetcher, serve, stopClock, told, until } from "../support/wire.ts";

const { gzipSync: gzip, deflateSync: deflate, deflateRawSync: raw } = zlib;
const brotli = (bytes) => zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } });
const plain = (bytes) => bytes;
const noise = (size) => createHash("shake128", { outputLength: size }).update("seed").digest();

const BODIES = {
  short: Buffer.from("<title>Hello</title><p>A page.</p>"),
  "small until decoded": Buffer.alloc(700_000, "<p>Again and again.</p>"),
  large: Buffer.from(noise(350_000).toString("hex")),
};

const NAMED_HEADER = Buffer.from(`\x1f\x8b\x08\x0c\0\0\0\0\0\x03\x02\0\0\0${"name".repeat(50)}\0`, "latin1");

const sending = (t, coding, body) =>
  serve(t, (_, response) => response.writeHead(200, { "content-encoding": coding }).end(body));

describe("content codings", () => {
  for (const [name, label, encode] of [
    ["gzip", "gzip", gzip],
    ["x-gzip in capitals", "X-GZIP", gzip],
    ["gzip in two members", "gzip", (b) => Buffer.concat([gzip(b.subarray(0, 9)), gzip(b.subarray(9))])],
    ["gzip with rubbish after it", "gzip", (b) => Buffer.concat([gzip(b), Buffer.alloc(300_000, "\n")])],
    ["gzip with a line break after it", "gzip", (b) => Buffer.concat([gzip(b), Buffer.from("\n")])],
    ["gzip with a file name", "gzip", (b) => Buffer.concat([NAMED_HEADER, gzip(b).subarray(10)])],
    ["deflate", "deflate", deflate],
    ["raw deflate", "deflate", raw],
    ["brotli", "br", brotli],
    ["a stack", "deflate, identity, br,gzip", (b) => gzip(brotli(deflate(b)))],
    ["a stack in two headers", ["gzip", "br"], (b) => brotli(gzip(b))],
    ["gzip labelled twice", "gzip, gzip", gzip],
    ["gzip labelled deflate", "deflate", gzip],
    ["gzip labelled br", "br", gzip],
    ["deflate labelled gzip", "gzip", deflate],
    ["raw deflate labelled gzip", "gzip", raw],
    ["brotli labelled gzip", "gzip", brotli],
    ...["gzip", "deflate", "br", "none", "UTF-8"].map((label) => [`plain text labelled ${label}`, label, plain]),
  ]) {
    test(`${name} is read`, async (t) => {
      for (const [size, body] of Object.entries(BODIES)) {
        const answer = await fetcher(t)((await sending(t, label, encode(body))).url);
        assert.ok(answer.body?.equals(body), `${size}: ${answer.detail}`);
      }
    });
  }

  for (const [name, label, encode] of [
    ["gzip", "gzip", gzip],
    ["deflate", "deflate", deflate],
    ["raw deflate", "deflate", raw],
    ["brotli", "br", brotli],
  ]) {
    test(`${name} that is cut short is no success, though the response is whole`, async (t) => {
      for (const body of Object.values(BODIES)) {
        const whole = encode(body);
        for (const length of [whole.length >> 1, whole.length - 1]) {
          const site = await sending(t, label, whole.subarray(0, length));
          assert.equal(told(await fetcher(t)(site.url)).slice(0, 40), "network, transient");
        }
      }
    });

    test(`any bytes come back from ${name}, and any text that only claims it`, () => {
      const comesBack = (bytes, sent) => decodeWhole([label], sent, 1e6).equals(bytes);
      // A few characters of text can be a whole deflate stream by chance.
      const texts = fc.stringMatching(/^[<{[a-zA-Z][ -~\n]{15,200}$/).map((text) => Buffer.from(text));
      const anything = fc.oneof(texts, fc.uint8Array({ maxLength: 600 }).map(Buffer.from));
      fc.assert(
        fc.property(anything, (bytes) => comesBack(bytes, encode(bytes))),
        { seed: 1, numRuns: 300 },
      );
      fc.assert(
        fc.property(texts, (bytes) => comesBack(bytes, bytes)),
        { seed: 1, numRuns: 300 },
      );
    });
  }

  test("an empty body and an image are taken as they are, whatever their label", async (t) => {
    for (const body of [Buffer.alloc(0), Buffer.concat([Buffer.from("\x89PNG", "latin1"), noise(900)])]) {
      assert.deepEqual((await fetcher(t)((await sending(t, "br", body)).url)).body, body);
    }
  });

  test("a wrong checksum, zstd and five codings are bad responses", async (t) => {
    const spoilt = (body) => gzip(body).fill(7, gzip(body).length - 8);
    for (const [label, body] of [
      ["gzip", spoilt(BODIES.short)],
      ["gzip", spoilt(BODIES.large)],
      ["zstd", Buffer.from("28b52ffd0058110000", "hex")],
      ["gzip,gzip,gzip,gzip,gzip", gzip("x")],
    ]) {
      assert.equal(told(await fetcher(t)((await sending(t, label, body)).url)), "bad-response");
    }
  });
});

describe("the size limit", () => {
  const endless = (t, coding, chunk) =>
    serve(t, (_, response) => {
      const pour = () => response.write(chunk, (error) => error || setImmediate(pour));
      response.setHeader("content-encoding", coding);
      pour();
    });

  test("it is exact, and a prefix is cut at it", async (t) => {
    const get = fetcher(t);
    for (const body of Object.values(BODIES)) {
      const measured = await serve(t, (_, response) => response.end(body));
      for (const { url } of [measured, await sending(t, "none", body), await sending(t, "gzip", gzip(body))]) {
        const maxBodyBytes = body.length - 1;
        assert.ok((await get(url, { maxBodyBytes: body.length })).body.equals(body));
        assert.equal(told(await get(url, { maxBodyBytes })), "too-large");
        assert.ok((await get(url, { maxBodyBytes, read: "prefix" })).body.equals(body.subarray(0, -1)));
      }
    }
  });

  test("a declared length is refused before any of the body comes", async (t) => {
    const site = await serve(t, (_, response) => response.writeHead(200, { "content-length": 9e9 }).flushHeaders());
    const failure = await fetcher(t)(site.url);
    assert.deepEqual([told(failure), failure.status], ["too-large", 200]);
  });

  test("an endless body and an endless bomb are refused, and their connections closed", async (t) => {
    for (const site of [await endless(t, "none", BODIES.large), await endless(t, "gzip", gzip(Buffer.alloc(9e6)))]) {
      assert.equal(told(await fetcher(t)(site.url, { maxBodyBytes: 1e6 })), "too-large");
      await until(() => site.sockets.size === 0);
    }
  });
});

describe("the memory budget", () => {
  const body = noise(2_000_000);
  const zipped = gzip(body, { level: 1 });
  const reply = ({ url }, response) => {
    if (url === "/small") response.end("ok");
    else if (url === "/gzip") response.setHeader("content-encoding", "gzip").end(zipped);
    else if (url === "/chunked") response.writeHead(200).end(body);
    else if (url === "/cut") response.writeHead(200).write(body, () => response.destroy());
    else if (url === "/closed") response.socket.end(Buffer.concat([Buffer.from("HTTP/1.0 200 OK\r\n\r\n"), body]));
    else response.end(body);
  };

  /** Enough turns of the event loop for a body that is free to come. */
  const turns = async () => {
    for (let turn = 0; turn < 300; turn++) await nextTurn();
  };

  test("bodies of every framing take turns, and hold at most the budget and one body more", async (t) => {
    const site = await serve(t, reply);
    const get = fetcher(t, { memoryBytes: 5_000_000 });
    let [held, most] = [0, 0];
    const paths = Array(3).fill(["/", "/gzip", "/chunked", "/closed"]).flat();
    const fetchAndStore = async (path) => {
      const answer = await get(site.url + path);
      most = Math.max(most, ++held);
      await turns();
      held--;
      answer.release();
      answer.release();
      return answer.body.equals(body);
    };
    assert.deepEqual(
      await Promise.all(paths.map(fetchAndStore)),
      paths.map(() => true),
    );
    assert.ok(most <= 3, `${most} were held at once`);
  });

  test("waiting for memory is no timeout, and holds up no small body", async (t) => {
    const site = await serve(t, reply);
    const get = fetcher(t, { memoryBytes: 1 });
    const pass = stopClock(t);
    const first = await get(site.url);
    const second = get(`${site.url}/chunked`);
    assert.equal(told(await get(`${site.url}/small`)), "200 ok");
    await turns();
    pass(60_000);
    assert.equal(await Promise.race([second, turns().then(() => "waiting")]), "waiting");
    first.release();
    assert.ok((await second).body.equals(body));
  });

  test("a body that fails or is stopped gives its share back", async (t) => {
    const site = await serve(t, reply);
    const get = fetcher(t, { memoryBytes: 1 });
    assert.equal(told(await get(`${site.url}/cut`)), "network, transient");
    assert.equal(told(await get(`${site.url}/gzip`, { maxBodyBytes: 1e6 })), "too-large");
    const first = await get(site.url);
    const stop = new AbortController();
    turns().then(() => stop.abort());
    assert.equal((await get(site.url, { signal: stop.signal })).reason, "aborted");
    first.release();
    assert.ok((await get(site.url)).body.equals(body));
  });
});
