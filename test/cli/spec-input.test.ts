import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Command } from "commander";
import { readSeedsFile } from "../../cli/input/seeds-file.ts";
import { readRules, readSpec, specOptions } from "../../cli/input/spec-input.ts";
import { UsageError } from "../../shared/errors.ts";
import { unfold } from "../../shared/spec/requests.ts";
import { scratchFolder } from "../support/cli.ts";

/** Reads arguments as `crawl` does. A refusal comes back as its message, without the folder. */
function scratch(t) {
  const dir = scratchFolder(t);
  const file = (content, name = "s.yaml") => {
    writeFileSync(path.join(dir, name), content);
    return path.join(dir, name);
  };
  const short = (text) => text.replaceAll(dir + path.sep, "");
  const caught = (promise) =>
    promise.catch((error) => (error instanceof UsageError ? short(error.message) : Promise.reject(error)));
  const read = (...argv) => {
    const command = specOptions(new Command().argument("[args...]")).exitOverride().parse(argv, { from: "user" });
    return caught(readSpec(command.args, command.opts()));
  };
  const list = async (content, name) => {
    const notes = [];
    return { urls: await caught(readSeedsFile(file(content, name), (note) => notes.push(short(note)))), notes };
  };
  return { file, read, list, caught };
}

const utf16 = (text) => Buffer.from(text, "utf16le");
const resaved = (text) => [
  text,
  `\ufeff${text}`,
  text.replaceAll("\n", "\r\n"),
  text.replaceAll("\n", "\r"),
  utf16(`\ufeff${text}`),
  utf16(`\ufeff${text}`).swap16(),
  utf16(text),
  utf16(text).swap16(),
  Buffer.concat([utf16(`\ufeff${text}`), Buffer.from("\n")]),
  `\`\`\`\n${text}\`\`\`\n`,
];

test("flags beat the file, and those not typed leave it alone", async (t) => {
  const { file, read } = scratch(t);
  const spec = file(
    "seeds: [a.example]\ndepth: 2\nrobots: false\nimages: true\ninclude: ['*']\nheaders: { A: old, B: kept }\n",
  );
  const flags = "--max-pages 7 --delay 0.5,0.8 --no-images --include {a,b} --include c --id 007 --header a:new".split(
    " ",
  );
  const { seeds, depth, maxPages, delay, robots, images, include, id, headers } = await read(
    spec,
    "b.example/x.json",
    ...flags,
  );
  assert.deepEqual(
    { seeds, depth, maxPages, delay, robots, images, include, id, headers },
    {
      seeds: ["https://a.example/", "https://b.example/x.json"],
      depth: 2,
      maxPages: 7,
      delay: [0.5, 0.8],
      robots: false,
      images: false,
      include: ["{a,b}", "c"],
      id: "007",
      headers: { a: "new", B: "kept" },
    },
  );
  assert.match(await read(spec, "--depth", ""), /^--depth: expected a whole number/);
  assert.match(await read(spec, "--header", "Bad Name: s3cret"), /^--header: "Bad …" is not a header's name$/);
  assert.equal(await read(spec, "ftp://a.example"), '"ftp://a.example" is not an http or https URL');
  assert.equal(await read("specs/typo.yaml"), "specs/typo.yaml: no such file");
  assert.match(await read(), /nothing to crawl/);
});

test("an error in a file has the line, the key and the cause, and never a secret", async (t) => {
  const { file, read } = scratch(t);
  const laughs = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");
  for (const [content, expected] of [
    ["seeds: [a.example]\n\nmaxPage: 3", /^s.yaml:3: unknown key "maxPage" \(did you mean "maxPages"\?\)$/],
    ['{\n\t"seeds": ["a.example"],\n\t"depth": -1\n}', /^s.yaml:3: depth: expected/],
    [
      "seeds:\n  - a.example\n  - url: b.example\n    items:\n      fields:\n        a: $[",
      /^s.yaml:6: seeds\[1\].items.fields.a: /,
    ],
    ['{"seeds": ["a.example"],\n"depth": 1,\n"depth": 2}', /^s.yaml:3: the key "depth" is given twice/],
    ['{"seeds": ["a.example"]\n"depth": 1}', /^s.yaml:2: missing ,/],
    ["seeds:\n\t- a.example", /^s.yaml:2: .*not tabs/],
    ["seeds: [a.example]\ndepth:\u00a03", /^s.yaml:2: .*no-break/],
    ["seeds: [a.example]\ninclude: [“**”]", /^s.yaml:2: .*curly/],
    ["seeds: [a.example]\ninclude:\n  - **/docs", /^s.yaml:3: .*in quotes/],
    ["seeds: [a.example]\nextract:\n  - each: #main\n    fields: { a: b }", /^s.yaml:3: .*is a comment/],
    ["seeds: [a.example]\n---\nseeds: [b.example]", /^s.yaml:2: a second YAML document/],
    [Buffer.from("# caf\xe9\nseeds: [a.example/caf\xe9]", "latin1"), /^s.yaml:2: .*save the file as UTF-8/],
    ["seeds: [a.example]\nextract:\n  - fields:\n      a: main #price", /^s.yaml:4: .*starts a comment/],
    ["seeds: [a.example]\nextract:\n  - fields:\n      a:\n        - ul #価格", /^s.yaml:5: .*starts a comment/],
    ["# nothing\n", /is empty/],
    ["a.example\nb.example", /--seeds-file/],
    [`a0: &a0 x\n${laughs}`, /aliases expand/],
    ["seeds: &a [{ url: a.example, json: *a }]", /nested more than|aliases expand/],
    [`seeds: ${"[".repeat(5000)}${"]".repeat(5000)}`, /nested more than 64/],
    ...[
      "*s3cret",
      "!s3cret x",
      '"s3cret\\q"',
      "a: s3cret",
      '"a" s3cret',
      "|s3cret",
      "@s3cret",
      "[s3cret]",
      "'s3cret",
    ].map((value) => [`seeds: [a.example]\nheaders:\n  Cookie: ${value}`, /^s.yaml:3: (?!.*s3cret)/s]),
  ]) {
    assert.match(await read(file(content)), expected);
  }
});

test("a spec reads the same however an editor saved it", async (t) => {
  const { file, read } = scratch(t);
  const clean = await read("a.example/é", "--no-robots", "--timeout", "1.5");
  const yaml = "---\n# note\nseeds: a.example/é\nrobots: no\ntimeout: 1.50\nexclude:\n#  - x\n";
  const json =
    '// note\n{\n\t// "depth": 1,\n\t"seeds": ["https://a.example/é"], // why\n\t"robots": false,\n\t"timeout": 1.5,\n}\n';
  for (const content of [...resaved(yaml), ...resaved(json)]) assert.deepEqual(await read(file(content)), clean);
});

test("YAML changes no value on its way into a request", async (t) => {
  const { file, read } = scratch(t);
  const spec = await read(
    file(`seeds:
  - &first
    url: a.example/{id}
    for: { id: [7234567890123456789] }
    form: { zip: 01234, version: 1.10, country: no, phone: +86, day: 2026-01-02, id: {id} }
  - <<: *first
    form:
    json: { zip: 01234, price: 1.50, id: {id} }`),
  );
  assert.deepEqual(
    [0, 1].map((index) => unfold(spec, { place: `seeds.${index}` }, 0, 1).requests[0].details.body),
    [
      "zip=01234&version=1.10&country=no&phone=%2B86&day=2026-01-02&id=7234567890123456789",
      '{"zip":"01234","price":1.5,"id":7234567890123456789}',
    ],
  );
});

test("the environment fills headers, proxies and the webhook's secret, once", async (t) => {
  const { file, read } = scratch(t);
  const secret = `p/w#$\{HOME}`;
  process.env.SPEC_TEST_SECRET = secret;
  const reference = `$\{SPEC_TEST_SECRET}`;
  const text = `headers: &h { A: "${reference}", B: "$${reference}" }
seeds: [{ url: a.example, headers: *h }]
proxy: http://me:${reference}@p.example
webhook: a.example
webhookSecret: ${reference}`;
  const spec = await read(file(text));
  const headers = { A: secret, B: reference };
  assert.deepEqual([spec.headers, spec.seeds[0].headers, spec.webhookSecret], [headers, headers, secret]);
  assert.equal(decodeURIComponent(new URL(spec.proxy[0]).password), secret);
  delete process.env.SPEC_TEST_SECRET;
  assert.match(await read(file(text)), /^s.yaml:1: headers.A: the environment variable SPEC_TEST_SECRET is not set/);
});

test("extract rules are read from a spec or from a file of their own", async (t) => {
  const { file, caught } = scratch(t);
  for (const text of [
    "seeds: [a.example]\nextract: [{ fields: { a: b } }]",
    "- fields: { a: b }",
    "fields: { a: b }",
  ]) {
    assert.deepEqual((await readRules(file(text))).extract, [{ fields: { a: "b" } }]);
  }
  assert.match(await caught(readRules(file("- fields: { a: b }\n- feilds: {}"))), /^s.yaml:2: .*"fields"/);
});

test("a seeds file reads the same as a list or a table, however it was saved", async (t) => {
  const { list, read, file } = scratch(t);
  const [a, b] = ["https://a.example/1,2;3", "https://b.example/"];
  for (const content of [
    ...resaved(`# sites\nURL\n${a}\n\n  b.example  # why\n`),
    ...resaved(`Name;URL\n"One\nline";"${a}"\n;\n"Two; too"; ${b} \n`),
    `sep=;\n#;url\n1;"${a}"\n2;${b}`,
    `url\n"${a}"\nurl\n${b}\n`,
    `url\n${a}\n${b}\n`,
    `order,url\n#1001,"${a}"\n# 1002,https://c.example/\n#note, no more\n#N/A,${b}\n`,
    `#1001,"${a}"\n#1002,${b}\n`,
    `#id,url\n1,"${a}"\n2,${b}\n`,
    `url,name\n"${a}",A\n#https://c.example/,https://d.example/\n${b},B\n`,
    `${",,\n\n".repeat(1000)}name,url\nA,"${a}"\nB,${b}\n`,
    `${a}\tOne\n${b}\tTwo "inch\n`,
    `"${a}",One\n${b},Two\n`,
    `One,"${a}"\nTwo,${b}\n`,
    `logo,url\nhttps://c.example/1.png,"${a}"\nhttps://c.example/2.png,${b}\n`,
    Buffer.from(`name,link\nCaf\xe9,"${a}"\nB\0,${b}`, "latin1"),
  ]) {
    assert.deepEqual(await list(content, "urls.csv"), { urls: [a, b], notes: [] }, String(content));
  }
  assert.deepEqual((await list(`${a}\n${a}\n`, "urls.txt")).urls, [a, a]);
  const { seeds } = await read(
    file(a, "one.txt"),
    "--seeds-file",
    file(b, "two"),
    "--seeds-file",
    file("c.example", "three"),
  );
  assert.deepEqual(seeds, [a, b, "https://c.example/"]);
});

test("a line of a seeds file that is no URL is named", async (t) => {
  const { list } = scratch(t);
  assert.deepEqual(await list("Our sites,\n\nname,url\n(text),(text)\nA,a.example\n", "u.csv"), {
    urls: ["https://a.example/"],
    notes: ['u.csv:1: read "Our sites" as a heading', 'u.csv:4: read "(text) (text)" as a heading'],
  });
  assert.match((await list("https://a.example/1,Home\nb.example", "u.csv")).notes[0], /^u.csv:1: .*part of the URL/);
  for (const [content, expected] of [
    [
      "htp://a.example\nb.example\n\nask Bob",
      /^u.csv:1: "htp:\/\/a.example" is not .*\nu.csv:4: "ask Bob" is not a URL/,
    ],
    ['name,url\n"A\nA",a.example\nTotal,\n', /^u.csv:4: "Total" has no URL in column 2/],
    ["a,b\nhttps://a.example,https://b.example", /columns 1 and 2 hold URLs/],
    ['name,url\nA,a.example\n"B,b.example\nC,c.example', /^u.csv:3: a quote/],
    ["https://me:s3cret@a.example", /^u.csv:1: "https:\/\/…@a.example" has a user and password/],
    [Buffer.from("a.example/caf\xe9", "latin1"), /^u.csv:1: .*UTF-8/],
    ["\n\nhttps://a.example/x - Home page", /^u.csv:3: .* has text after its URL/],
    ["https://a.example/ Home\nhttps://b.example/ (old)", /^u.csv:1: .* text after .*\nu.csv:2: .* text after/],
    ["https://a.example/\nhttps://a.example/?p=1,https://b.example/", /^u.csv:2: .* more than one URL/],
    ["order,url\n1,a.example\n\n#1002,\n", /^u.csv:4: "#1002" has no URL/],
    ['https://a.example/my file.pdf\n"https://a.example/?q=a b"', /^https:.*my%20file.pdf,https:.*q=a%20b$/],
    ["PK\x03\x04", /workbook/],
    ["name,url\n", /found no URL/],
  ]) {
    assert.match(String((await list(content, "u.csv")).urls), expected);
  }
});

test("a mistyped file is no host, and a host is no file", async (t) => {
  const { read } = scratch(t);
  for (const name of ["missing.xlsx", "urls.lst", "in/my urls.ods", "v1.2/seeds.csv.gz", "seeds.zip", "spec.yml"]) {
    assert.match(await read(name), /: no such file/, name);
  }
  for (const host of ["docs.rs/a.json", "nas.local/", "wiki.acme:8443/", "10.0.0.5/a.txt", "localhost:8443/a.csv"]) {
    assert.deepEqual((await read(host)).seeds, [`https://${host}`]);
  }
  assert.deepEqual((await read("example.com")).seeds, ["https://example.com/"]);
});
