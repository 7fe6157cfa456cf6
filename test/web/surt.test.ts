import assert from "node:assert/strict";
import { test } from "node:test";
import { surtOf } from "../../shared/web/warc/surt.ts";

const ID = "0123456789abcdef0123456789ABCDEF";

test("a CDXJ key follows pywb's rules", () => {
  for (const [url, key] of [
    ["https://me:pw@WWW2.A.test./", "test,a)/"],
    ["http://127.0.0.1:8080/?", "1,0,0,127:8080)/"],
    ["http://a.test/Docs/", "test,a)/docs"],
    ["http://a.test/d/?x=1", "test,a)/d?x=1"],
    ["http://a.test/%7Eann/a%3Ab/%2541?q=%2F%3a", "test,a)/~ann/a:b/a?q=/:"],
    ["http://a.test/a b/中%23/100%?q=%20+%D6", "test,a)/a%20b/%e4%b8%ad%23/100%25?q=%20+%d6"],
    ["http://a.test//a//b//?c//d", "test,a)/a/b?c//d"],
    ["http://a.test/a%2F..%2Fb", "test,a)/b"],
    ["http://a.test/?b=2&a-b=0&B=1&a=&a&a1=3", "test,a)/?a&a=&a-b=0&a1=3&b=1&b=2"],
    [`http://a.test/?PHPSESSID=${ID}`, "test,a)/"],
    [`http://a.test/?z=1&jsessionid=${ID}&a=2`, "test,a)/?a=2&z=1"],
    [`http://a.test/?a=1&sid=${ID}`, "test,a)/?&a=1"],
    ["http://a.test/?sid=short&CFID=1&CFTOKEN=2&b", "test,a)/?b&sid=short"],
    [`http://a.test/(S(${ID.slice(0, 24)}))/Page.aspx`, "test,a)/page.aspx"],
  ]) {
    assert.equal(surtOf(url), key, url);
  }
});
