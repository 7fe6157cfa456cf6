// The pace against models of rate limiters, in virtual time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { slowDown, speedUp } from "../../shared/crawl/rules/pace.ts";
import { isLimited, quotaWaitMs } from "../../shared/crawl/rules/rate-limit.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";

/** Asks until `pages` are accepted, one request at a time. */
function drive(accepts, pages, latency = 1, pauseMs = 0) {
  const unpaced = { since: 0, accepted: 0 };
  let [now, refused, pace] = [0, 0, undefined];
  while (unpaced.accepted < pages) {
    const gap = pace?.gapMs ?? 0;
    if (accepts(now)) {
      unpaced.accepted++;
      pace &&= speedUp(pace, now);
      now += Math.max(gap, latency);
    } else {
      refused++;
      ({ pace } = slowDown(pace, unpaced, { askedAt: now, now: now + latency, first: true, pauseMs, floorMs: 0 }));
      now += Math.max(gap, pace.gapMs, latency + pauseMs);
    }
  }
  return { rate: (pages / now) * 1000, refusedShare: refused / (refused + pages) };
}

function bucket(rate, size) {
  let [tokens, last] = [size, 0];
  return (now) => {
    [tokens, last] = [Math.min(size, tokens + ((now - last) * rate(now)) / 1000), now];
    return tokens >= 1 && tokens-- > 0;
  };
}

function perMinute(limit) {
  const counts = [];
  return (now) => {
    const minute = Math.floor(now / 60_000);
    counts[minute] = (counts[minute] ?? 0) + 1;
    return counts[minute] <= limit;
  };
}

for (const rate of [1, 5, 20, 100]) {
  test(`a limit of ${rate} a second is found, with or without bursts`, () => {
    for (const limiter of [bucket(() => rate, 1), bucket(() => rate, 10), perMinute(rate * 60)]) {
      const found = drive(limiter, rate * 600);
      assert.ok(found.rate > 0.75 * rate && found.refusedShare < 0.1, JSON.stringify(found));
    }
  });
}

test("a limit is found within a short crawl, wherever the first guess falls", () => {
  for (const rate of [3, 4, 5, 6, 7, 8, 10, 20]) {
    const found = drive(
      bucket(() => rate, 1),
      300,
    );
    assert.ok(found.rate > 0.8 * rate && found.refusedShare < 0.1, `${rate}: ${JSON.stringify(found)}`);
  }
});

test("a limit whose refusals each cost a pause is found with few of them", () => {
  const { refusedShare } = drive(
    bucket(() => 5, 1),
    30,
    1,
    1000,
  );
  assert.ok(refusedShare < 1 / 3, `${refusedShare} were refused`);
});

test("the pace follows a limit that is lowered, and one that is lifted", () => {
  const lowered = drive(
    bucket((now) => (now < 10_000 ? 50 : 5), 1),
    2000,
  );
  assert.ok(lowered.refusedShare < 0.1, JSON.stringify(lowered));
  assert.ok(
    drive(
      bucket((now) => (now < 10_000 ? 5 : 5000), 1),
      5000,
    ).rate > 100,
  );
});

test("a site that refuses one request in eight at any rate slows the crawl only so far", () => {
  let count = 0;
  assert.ok(drive(() => ++count % 8 > 0, 5000, 10).rate > 30);
});

test("a quota's headers are read in each of their forms", () => {
  const now = Date.parse("2026-01-01T00:00:00Z");
  const wait = (headers, underWay = 0) => quotaWaitMs({ status: 200, headers: Object.entries(headers) }, underWay, now);
  for (const headers of [
    { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(now / 1000 + 30) },
    {
      "x-ratelimit-remaining": "0",
      "x-ratelimit-reset": String(now / 1000 + 90),
      date: "Thu, 01 Jan 2026 00:01:00 GMT",
    },
    { "x-rate-limit-remaining": "0.0", "x-rate-limit-reset": String(now + 30_000) },
    { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "2026-01-01T00:00:30Z" },
    { "ratelimit-remaining": "0", "ratelimit-reset": "30" },
    { ratelimit: "limit=100, remaining=0, reset=30" },
    { ratelimit: '"day";r=900;t=8000, "minute";r=0;t=30' },
  ]) {
    assert.equal(wait(headers), 30_000, JSON.stringify(headers));
  }
  assert.deepEqual(
    [2, 3].map((underWay) => wait({ ratelimit: '"a";r=3;t=30' }, underWay)),
    [0, 30_000],
  );
  assert.equal(wait({ "x-ratelimit-remaining": "none", "x-ratelimit-reset": "30" }), 0);
  const forbidden = [[], [["retry-after", "1"]], [["x-ratelimit-remaining", "0"]], [["x-ratelimit-remaining", "7"]]];
  assert.deepEqual(
    forbidden.map((headers) => isLimited({ status: 403, headers })),
    [false, true, true, false],
  );
});

test("a 429 that taught the pace costs no retry, a 503 costs one, and no retries means one request", async (t) => {
  const refusing =
    (status) =>
    ({ nth }) =>
      nth > 2 ? html("in") : { status };
  const outcomes = async (status, retries) => {
    const site = await serveSite(t, { "/": refusing(status) });
    const { pages } = await crawlSite(t, site, { retries });
    return [pages["/"].status, site.hits("/")];
  };
  assert.deepEqual(await Promise.all([outcomes(429, 1), outcomes(503, 1), outcomes(429, 0)]), [
    [200, 3],
    [503, 2],
    [429, 1],
  ]);
});

test("a host that keeps the crawl waiting is named, and its 403 is waited out", async (t) => {
  const limited = ({ nth }) => (nth > 1 ? html("in") : { status: 403, headers: { "retry-after": "2.5" } });
  const site = await serveSite(t, { "/": limited });
  const { status } = await crawlSite(t, site);
  assert.deepEqual([status.counts.ok, status.warnings.map(({ code }) => code)], [1, ["slowed"]]);
  assert.ok(status.warnings[0].message.includes(new URL(site.origin).host));
});

test("a quota that the last page spends has slowed nothing", async (t) => {
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "3600" };
  const { status } = await crawlSite(t, await serveSite(t, { "/": { headers, body: html("only") } }));
  assert.deepEqual([status.counts.ok, status.warnings], [1, []]);
});
