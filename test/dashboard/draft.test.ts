import assert from "node:assert/strict";
import { test } from "node:test";
import { loginFieldsIn, urlsIn } from "../../cli/dashboard/start/draft.ts";
import { reusableText } from "../../shared/service/spec-text.ts";
import { parseYaml } from "../../shared/spec/parse/parse.ts";
import { splitSecrets } from "../../shared/spec/secrets.ts";

test("a list of URLs is parted as its writer means it", () => {
  const lists = {
    "https://a.test/x, https://b.test/y": ["https://a.test/x", "https://b.test/y"],
    "https://a.test/x,https://b.test/y;": ["https://a.test/x", "https://b.test/y"],
    "https://a.test/?q=1 https://b.test": ["https://a.test/?q=1", "https://b.test"],
    "a.test, b.test/ c.test,d.test/docs": ["a.test", "b.test/", "c.test", "d.test/docs"],
    "a.test/docs, b.test/docs": ["a.test/docs", "b.test/docs"],
    "a.test/docs, b.com": ["a.test/docs", "b.com"],
    " a.test/x,\r\n\n b.test ": ["a.test/x", "b.test"],
  };
  for (const [text, urls] of Object.entries(lists)) assert.deepEqual(urlsIn(text), urls);
  const whole = ["a.test/my file.pdf", "https://a.test/Smith, John.pdf", "a.test?q=a b", "a.test/?u=1,https://b.test/"];
  for (const url of [...whole, "https://a.test/@1.5,2.5,3z", "a.test/a/ b"]) assert.deepEqual(urlsIn(url), [url]);
});

test("a login's fields are told from the page's other inputs", () => {
  const page = `<input name=q><input type="email" name="u[mail]"><input type=hidden name=t><INPUT NAME='p' TYPE=password>`;
  assert.deepEqual(loginFieldsIn(page), { userField: "u[mail]", passwordField: "p" });
  const escaped = `<input name="u&#x5B;id&#93;"><input title="a > b" name=p type=password>`;
  assert.deepEqual(loginFieldsIn(escaped), { userField: "u[id]", passwordField: "p" });
});

test("a stored spec's text, with its secrets given again, is the same spec", async () => {
  const values = {
    ...{ KEY: "k", WORD: "w", HEADER_X_KEY: "a", HEADER_X_KEY_2: "b", WEBHOOK: "https://hook.test/h" },
    LOGIN_JSON: '{"pin": 1234}',
    COOKIES_JSON: '[{"name": "a", "value": "b", "domain": "a.test"}]',
  };
  const read = (text) => parseYaml(text, { secret: (name) => values[name] });
  const spec = await read(`
    seeds:
      - https://a.test/?key=\${KEY}
      - url: https://a.test/{n}?key=\${KEY}
        for: { n: [1, 12345678901234567891] }
        headers: { x-key: b }
        form: { word: "\${WORD}" }
    headers: { x-key: a }
    login: { url: https://a.test/login, json: { pin: 1234 } }
    cookies: [{ name: a, value: b, domain: a.test }]
    webhook: https://hook.test/h
    render: auto
    delay: [1, 2]`);
  const text = await reusableText({ ...splitSecrets(spec).spec, id: "old" });
  assert.doesNotMatch(text, /old|timeout/);
  assert.deepEqual(await read(text), spec);
});

test("a stored login's text names no variable that a shell sets by itself", async () => {
  const spec = await parseYaml("seeds: a.test\nlogin: { url: https://a.test/in, form: { user: ann, pwd: x } }");
  const text = await reusableText(splitSecrets(spec).spec);
  assert.deepEqual(text.match(/(?<=\$\{)\w+/g), ["LOGIN_USER", "LOGIN_PWD"]);
});

test("a login whose values are all empty, as a stored spec has them, is refused", async () => {
  const text = 'seeds: a.test\nlogin: { url: https://a.test/in, form: { user: "", word: "" } }';
  await assert.rejects(parseYaml(text, { secret() {} }), /line 2: login: its values are empty/);
});
