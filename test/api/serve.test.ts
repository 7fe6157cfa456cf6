import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { test } from "node:test";
import { html, serveSite, waitFor } from "../support/site.ts";
import { AUTHORISED, scratch, startServe } from "./support.ts";

/** `fetch` would not let a test choose these headers. */
async function statusWith(origin, route, headers, method = "GET") {
  const [response] = await once(
    request(origin + route, { method, headers: { ...AUTHORISED, ...headers } }).end(),
    "response",
  );
  response.resume();
  return response.statusCode;
}

test("serve runs what it starts, stops at Ctrl-C, and resumes when it is started again", async (t) => {
  let open = false;
  let held = false;
  const web = await serveSite(t, {
    "/": html("Home", "/slow"),
    "/slow": () => {
      held = true;
      return open ? html("Slow") : null;
    },
  });
  const data = scratch();
  const first = await startServe(t, data);
  assert.equal((await first.start({ id: "two", seeds: [`${web.origin}/`] })).status, 202);
  await waitFor(() => held);
  first.child.kill("SIGINT");
  assert.deepEqual(await first.ended, { code: 0, stderr: "" });

  open = true;
  const second = await startServe(t, data);
  await second.finished("two");
  assert.deepEqual([(await second.get("/crawls/two")).counts.ok, web.hits("/")], [2, 1]);
});

test("serve guards its door", async (t) => {
  const { origin, call } = await startServe(t, scratch());
  const { port } = new URL(origin);

  await t.test("only its token, its own Host names and its own origin get in", async () => {
    const visit = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
    for (const [route, headers, status, method] of [
      ["/crawls", {}, 200],
      ["/crawls", { host: "localhost:9", origin: "http://localhost:9", "sec-fetch-site": "same-origin" }, 200],
      ["/crawls", { authorization: "" }, 401],
      ["/crawls", { authorization: "Bearer wrong" }, 401, "POST"],
      ["/crawls?signature=00", { authorization: "" }, 401],
      ["/openapi.json", { authorization: "" }, 200],
      ["/", visit, 200],
      ["/crawls", visit, 403],
      ["/", { host: `rebound.test:${port}` }, 403],
      ["/crawls", { host: `localhost.rebound.test:${port}` }, 403],
      ["/crawls", { origin: "http://127.0.0.1:9" }, 403, "POST"],
      ["/crawls", { origin: "null" }, 403, "POST"],
      ["/crawls", { origin: "https://other.test" }, 403, "OPTIONS"],
      ["/crawls", { "sec-fetch-site": "same-site", "sec-fetch-dest": "image" }, 403],
      ["/crawls", { host: "not a host" }, 400],
    ]) {
      assert.equal(await statusWith(origin, route, headers, method), status, JSON.stringify([route, headers]));
    }
  });

  await t.test("a body of no stated length is cut off at the limit", async () => {
    let left = 400;
    const body = new ReadableStream({ pull: (s) => (left-- ? s.enqueue(new Uint8Array(65536)) : s.close()) });
    assert.equal((await call("/crawls", { method: "POST", body, duplex: "half" })).status, 413);
  });

  await t.test("a small body of no stated length is read", async () => {
    const body = new Blob(['{"seeds":[],"deph":1}']).stream();
    const reply = await call("/crawls", { method: "POST", body, duplex: "half" });
    assert.match((await reply.json()).detail, /deph/);
  });

  await t.test("the dashboard may run its own script and no crawled one", async () => {
    const policy = (await fetch(origin)).headers.get("content-security-policy").split("; ");
    assert.ok(policy.includes("default-src 'none'") && policy.includes(`script-src ${origin}/app.js`));
    assert.equal((await fetch(`${origin}/app.js`)).status, 200);
  });

  await t.test("a port in use is a wrong call that says what to do", async (t) => {
    const { code, stderr } = await (await startServe(t, scratch(), ["--port", port])).ended;
    assert.equal(code, 2);
    assert.match(stderr, new RegExp(`port ${port} is in use; choose another with --port`));
  });
});
