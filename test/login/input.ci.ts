// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a spec writes its secrets so
// Cookies files, and secrets from the environment.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readSpec } from "../../cli/input/spec-input.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { scratchFolder } from "../support/cli.ts";
import { readBack, scratchHome } from "../support/local.ts";
import { moved, serveSite } from "../support/site.ts";

const LATER = 4_000_000_000;
const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });

function written(t, name, content) {
  const file = path.join(scratchFolder(t), name);
  writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}

async function crawlFile(t, site, file) {
  const home = await scratchHome(t);
  const crawl = await startCrawl(home, await readSpec([file], {}));
  await home.drive(crawl, {});
  return readBack(home, crawl, site.origin);
}

const cookiesOf = async (t, content, seed = "https://www.a.test/") =>
  (await readSpec([seed], { cookies: written(t, "jar", content) })).cookies;

test("every kind of cookies file gives the same cookie", async (t) => {
  const line = `#HttpOnly_.a.test\tTRUE\t/\tTRUE\t${LATER}\tsid\ta=b`;
  const common = { name: "sid", value: "a=b", path: "/", secure: true, httpOnly: true };
  const files = [
    `# Netscape HTTP Cookie File\r\n\r\n${line}\r\n`,
    Buffer.from(`\ufeff${line}`, "utf16le"),
    line.replaceAll("\t", "    "),
    [{ ...common, domain: "a.test", hostOnly: false, expirationDate: LATER + 0.5, sameSite: null, storeId: "0" }],
    [{ ...common, domain: ".a.test", expiry: LATER * 1000 }],
    [{ ...common, domain: ".A.test", expires: new Date(LATER * 1000).toISOString() }],
    { cookies: [{ ...common, domain: ".a.test", expires: LATER }], origins: [] },
  ];
  for (const file of files)
    assert.deepEqual(await cookiesOf(t, file), [{ ...common, domain: ".a.test", expires: LATER }]);
  assert.deepEqual(await cookiesOf(t, "www.a.test\tFALSE\t/\tFALSE\t0\tempty\t\n"), [
    { name: "empty", value: "", domain: "www.a.test", path: "/" },
  ]);
});

test("a cookies file that cannot give a session says why, and shows no value", async (t) => {
  const cases = [
    ["b.test\tFALSE\t/\tFALSE\t0\tsid\thush", /jar: there is no cookie for www\.a\.test, only for b\.test/],
    ["a.test\tFALSE\t/\tFALSE\t0\tsid\thush", /no cookie for www\.a\.test/],
    [
      ".a.test\tTRUE\t/\tFALSE\t86400\tsid\thush",
      /jar: the cookies for www\.a\.test have expired, the last at 1970-01-02/,
    ],
    ["# only a comment\n", /no cookie in it/],
    ["#\nCookie: sid=hush", /jar:2: expected a line .* --header/],
    ["#\n.a.test\tTRUE\t/\tFALSE\tsoon\tsid\thush", /jar:2: the cookie's expiry/],
    [".a.test\tTRUE\t/\tFALSE\t#DIV/0!\tsid\thush", /jar:1: the cookie's expiry/],
    [".a.test\tTRUE\t/\tFALSE\t0\tsid\thush\tmore", /jar:1: the cookie holds .* a control character/],
    [[{ name: "sid", value: "hush" }], /jar: cookie 1: the cookie has no domain/],
    [{ sid: "hush" }, /expected a list of cookies/],
    ['[{"value": "hush",', /not valid JSON/],
  ];
  for (const [file, message] of cases) {
    await assert.rejects(
      cookiesOf(t, file),
      (error) => message.test(error.message) && !error.message.includes("hush"),
      String(message),
    );
  }
  await assert.rejects(parseSpec({ seeds: ["a.test"], cookies: "/etc/passwd" }), /never a path/);
});

test("a secret in a body is sent only where the spec wrote it, and stored by its name", async (t) => {
  process.env.TEST_KEY = 'k"&{7}';
  const other = await serveSite(t, { "*": json({}) });
  const site = await serveSite(t, {
    "/list": json([{ id: "${TEST_KEY}" }]),
    "/moved": moved(`${other.origin}/`, 307),
    "*": json({}),
  });
  const body = { key: "a ${TEST_KEY}", text: "${{TEST_KEY}}", id: "${id}", site: "{id}" };
  const then = [
    { url: "/json", json: body },
    { url: "/form", form: body },
    { url: "/moved", form: { key: "${TEST_KEY}" } },
  ];
  const seeds = [{ url: `${site.origin}/list`, items: { each: "$[*]", fields: { id: "$.id" }, then } }];
  const { pages, results } = await crawlFile(t, site, written(t, "spec.json", { seeds }));

  const sent = (url) => site.log.find((request) => request.url === url).body;
  const expected = { key: 'a k"&{7}', text: "${TEST_KEY}", id: "$${TEST_KEY}", site: "${TEST_KEY}" };
  assert.deepEqual(
    [JSON.parse(sent("/json")), Object.fromEntries(new URLSearchParams(sent("/form")))],
    [expected, expected],
  );
  assert.deepEqual([pages["/moved"].requestBody, other.log.at(-1).body], ["key=${TEST_KEY}", "key=${TEST_KEY}"]);
  assert.doesNotMatch(JSON.stringify([pages, results.spec]), /\{7\}|%7B7/);
});

test("only a spec file is filled from the environment", async (t) => {
  process.env.TEST_KEY = "k";
  const login = { url: "https://a.test/in", form: { a: "${TEST_KEY}", b: "{x}" } };
  const seeds = [{ url: "https://a.test/", form: { key: "${TEST_KEY}" } }];
  assert.deepEqual((await readSpec([written(t, "s.json", { seeds, login })], {})).login.form, { a: "k", b: "{x}" });
  assert.deepEqual((await parseSpec({ seeds: ["a.test"], login })).login.form, login.form);
  await assert.rejects(parseSpec({ seeds }), /nothing defines the variable/);
  const unset = [{ ...seeds[0], form: { key: "${TEST_UNSET}" } }];
  await assert.rejects(
    readSpec([written(t, "s.json", { seeds: unset })], {}),
    /s\.json:1: seeds\[0\]\.form\.key: .* TEST_UNSET is not set/,
  );
});
