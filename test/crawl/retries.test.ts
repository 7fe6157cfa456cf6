import assert from "node:assert/strict";
import { test } from "node:test";
import { backoffMs, retryAfterMs } from "../../shared/crawl/rules/retries.ts";

const NOW = Date.UTC(2030, 0, 1, 12);

for (const [status, headers, ms] of [
  [429, { "retry-after": "7" }, 7000],
  [503, { "retry-after": " 1.5 " }, 1500],
  [429, { "retry-after": "Tue, 01 Jan 2030 12:00:30 GMT" }, 30_000],
  [429, { "retry-after": "Tuesday, 01-Jan-30 12:00:30 GMT" }, 30_000],
  [429, { "retry-after": "Tue Jan  1 12:00:30 2030" }, 30_000],
  [429, { "retry-after": "Mon, 01 Jan 2001 00:00:09 GMT", date: "Mon, 01 Jan 2001 00:00:00 GMT" }, 9000],
  [429, { "retry-after": "Mon, 01 Jan 2001 00:00:09 GMT" }, 0],
  [429, { "retry-after": "86400" }, 86_400_000],
  [429, { "retry-after": `${NOW / 1000 + 20}` }, 20_000],
  [429, { "retry-after": "soon" }, 0],
  [429, { "retry-after": "-5" }, 0],
  [200, { "retry-after": "7" }, 0],
]) {
  test(`a ${status} with ${JSON.stringify(headers)} pauses its host for ${ms} ms`, () => {
    assert.equal(retryAfterMs({ status, headers: Object.entries(headers), body: Buffer.alloc(0) }, NOW), ms);
  });
}

test("backoff doubles up to a ceiling, and jitter adds up to as much again", () => {
  assert.deepEqual(
    [1, 2, 3, 20].map((failures) => backoffMs(failures, () => 0)),
    [500, 1000, 2000, 30_000],
  );
  assert.equal(
    backoffMs(2, () => 0.5),
    1500,
  );
});
