import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { createAuthority } from "../support/certificates.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";
import { fetcher, listen, serve, told, until } from "../support/wire.ts";

async function startTinyproxy(t, connectPort) {
  const spare = await serve(t);
  await once(spare.server.close(), "close");
  const folder = mkdtempSync(path.join(tmpdir(), "orbweaver-proxy-"));
  const config = path.join(folder, "tinyproxy.conf");
  const lines = [
    `Port ${spare.port}`,
    "Listen 127.0.0.1",
    "Timeout 30",
    "BasicAuth crawler s3cret",
    `ConnectPort ${connectPort}`,
  ];
  writeFileSync(config, `${lines.join("\n")}\n`);
  const child = spawn("tinyproxy", ["-d", "-c", config], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => {
    child.kill("SIGKILL");
    rmSync(folder, { recursive: true });
  });
  await once(child, "spawn");
  let log = "";
  child.stdout.on("data", (text) => {
    log += text;
  });
  await until(() => log.includes("Accepting connections"));
  return (password) => ({ proxy: `http://${password ? `crawler:${password}@` : ""}127.0.0.1:${spare.port}` });
}

test("tinyproxy carries http and https, and its refusals are named", async (t) => {
  const authority = createAuthority();
  const echo = (request, response) => response.end(`${request.method} ${request.url}`);
  const plain = await serve(t, echo);
  const secure = await serve(t, echo, authority.issue(["127.0.0.1"]));
  const barred = await serve(t, echo, authority.issue(["127.0.0.1"]));
  const login = await startTinyproxy(t, secure.port);
  const get = fetcher(t, { ca: authority.ca });

  for (const site of [plain, secure]) {
    for (let round = 0; round < 3; round++) {
      assert.equal(told(await get(`${site.url}/a?q=%D6%D0`, login("s3cret"))), "200 GET /a?q=%D6%D0");
      assert.equal(told(await get(site.url, { ...login("s3cret"), method: "POST", body: "x" })), "200 POST /");
    }
    // To a wrong password tinyproxy says 401, which outside a tunnel cannot be told from the site's own.
    const failure = await get(site.url, login(site === secure ? "wrong-one" : undefined));
    assert.deepEqual([told(failure), site.requests.length], ["proxy", 6]);
    assert.match(failure.detail, /user name or password/);
    assert.ok(site.requests.every(({ headers }) => !headers["proxy-authorization"]));
  }
  assert.match(plain.requests[0].headers.via, /tinyproxy/);
  assert.equal(secure.connections, 1);
  assert.equal((await get(barred.url, login("s3cret"))).detail, "the proxy refused the tunnel (403)");
});

async function startMicrosocks(t) {
  const { server, port } = await serve(t);
  await once(server.close(), "close");
  const args = ["-i", "127.0.0.1", "-p", String(port), "-u", "crawler", "-P", "s3cr@t"];
  const child = spawn("microsocks", args, { stdio: ["ignore", "ignore", "pipe"] });
  t.after(() => child.kill("SIGKILL"));
  await once(child, "spawn");
  const proxy = { url: (login) => `socks5://${login}127.0.0.1:${port}`, log: "" };
  child.stderr.on("data", (text) => {
    proxy.log += text;
  });
  let listening = false;
  await until(() => {
    const probe = connect(port, "127.0.0.1").on("error", () => {});
    probe.on("connect", () => {
      listening = true;
      probe.destroy();
    });
    return listening;
  });
  return proxy;
}

test("microsocks carries http and https, looks names up itself, and its refusals are named", async (t) => {
  const authority = createAuthority();
  const echo = (request, response) => response.end(`${request.method} ${request.url}`);
  const sites = [await serve(t, echo), await serve(t, echo, authority.issue(["127.0.0.1"]))];
  const socks = await startMicrosocks(t);
  const get = fetcher(t, { ca: authority.ca });
  const via = { proxy: socks.url("crawler:s3cr%40t@") };

  for (const site of sites) {
    assert.equal(told(await get(`${site.url}/a?q=%D6%D0`, via)), "200 GET /a?q=%D6%D0");
    assert.equal(told(await get(site.url, { ...via, method: "POST", body: "x" })), "200 POST /");
    await until(() => socks.log.includes(`127.0.0.1:${site.port}`));
    for (const login of ["crawler:wrong@", ""]) {
      const failure = await get(site.url, { proxy: socks.url(login) });
      assert.deepEqual([told(failure), failure.detail], ["proxy", "the proxy wants another user name or password"]);
    }
    assert.equal(site.connections, 1);
    assert.ok(site.requests.every(({ headers }) => !headers["proxy-authorization"]));
  }

  const named = await listen(t, http.createServer(echo), "localhost");
  assert.equal(told(await get(named.url, via)), "200 GET /");
  await until(() => socks.log.includes(`localhost:${named.port}`));
  const guarded = { ...via, mayBePrivate: (name) => name === "127.0.0.1" };
  assert.equal(told(await get(named.url, guarded)), "private-address");

  const down = await serve(t);
  await once(down.server.close(), "close");
  assert.equal(told(await get(down.url, via)), "proxy, transient");
});

test("a spec's socks5 proxy carries the whole crawl", async (t) => {
  const socks = await startMicrosocks(t);
  const site = await serveSite(t, { "*": html("page", "/a") });
  const { status } = await crawlSite(t, site, { proxy: socks.url("crawler:s3cr%40t@") });
  assert.equal(status.counts.ok, 2);
  await until(() => socks.log.includes(new URL(site.origin).host));
});
