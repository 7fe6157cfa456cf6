import assert from "node:assert/strict";
import { test } from "node:test";
import { isPrivateAddress } from "../../shared/web/address.ts";
import { fetcher, serve, told } from "../support/wire.ts";

const words = (text) => text.trim().split(/\s+/);
const never = { mayBePrivate: () => false };

test("every address off the public internet is private, however it is written", () => {
  const addresses = words(`
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.255.0.9 169.254.0.7 172.16.0.1 172.31.255.255
    192.0.0.8 192.0.2.1 192.168.1.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
    2130706433 0x7f000001 0177.0.0.1 127.1
    :: ::1 [::1] 0:0:0:0:0:0:0:1 fc00::1 fd12:3456::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 100::1 2001:db8::1 3fff::1
    ::ffff:127.0.0.1 ::ffff:7f00:1 ::FFFF:A00:1 ::ffff:0:10.0.0.1 ::127.0.0.1 ::7f00:1 ::8.8.8.8
    64:ff9b::10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::808:808 2002:7f00:1:: 2002:c0a8:101::1 2001:0:4136:e378:8000:63bf:f5ff:fffe
    nonsense 1.2.3.4.5`);
  assert.deepEqual(
    addresses.filter((address) => !isPrivateAddress(address)),
    [],
  );
});

test("public addresses pass, wrapped in IPv6 or not", () => {
  const addresses = words(`
    8.8.8.8 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.169.0.1 223.255.255.255
    2606:4700::1111 [2a00:1450::1] 2001:4860::8888 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::1`);
  assert.deepEqual(addresses.filter(isPrivateAddress), []);
});

test("no spelling of a loopback server reaches it", async (t) => {
  const site = await serve(t);
  const get = fetcher(t, { names: { "inner.test": ["127.0.0.1"], "mapped.test": ["::ffff:127.0.0.1"] } });
  const hosts =
    words(`127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 127.0.0.1. ①②⑦.0.0.1 %31%32%37.0.0.1 public.test@127.0.0.1
    [::ffff:127.0.0.1] localhost LOCALHOST. a.localhost inner.test mapped.test`);
  for (const host of hosts) {
    assert.deepEqual([host, told(await get(`http://${host}:${site.port}/`, never))], [host, "private-address"]);
  }
  assert.equal(site.connections, 0);
});

test("leave to be private is given by name, not by address", async (t) => {
  const site = await serve(t);
  const get = fetcher(t, { names: { "named.test": ["127.0.0.1"], "other.test": ["127.0.0.1"] } });
  const named = { mayBePrivate: (hostname) => hostname === "named.test" };
  assert.equal(told(await get(`http://named.test:${site.port}/`, named)), "200 ok");
  assert.equal(told(await get(`http://other.test:${site.port}/`, named)), "private-address");
});

test("a connection made with leave serves no request without it", async (t) => {
  const site = await serve(t);
  const get = fetcher(t, { maxSockets: 1 });
  const outcomes = await Promise.all([get(site.url), get(site.url, never), get(site.url)]);
  outcomes.push(await get(site.url, never));
  assert.deepEqual(outcomes.map(told), ["200 ok", "private-address", "200 ok", "private-address"]);
  assert.equal(site.requests.length, 2);
});
