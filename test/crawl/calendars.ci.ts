// Calendars that link on for ever, and archives that only look like them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";

const DAY = 86_400_000;
const YEAR = new Date().getUTCFullYear();
const iso = (time) => new Date(time).toISOString().slice(0, 10);
const link = (href, text = "more") => `<a href="${href}">${text}</a> `;
const spoken = (time, locale, options) => new Date(time).toLocaleDateString(locale, { ...options, timeZone: "UTC" });
const range = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("");

/** `urlOf` and `pageOf` take a step's number, which is 0 for the page that the home page links to. */
async function crawlSteps(t, urlOf, pageOf) {
  const steps = new Map([[urlOf(0), 0]]);
  const to = (n) => steps.set(urlOf(n), n) && link(urlOf(n));
  const site = await serveSite(t, {
    "/": link(urlOf(0)),
    "*": ({ url }) => ({
      type: "text/html; charset=utf-8",
      body: steps.has(url) ? pageOf(steps.get(url), to) : `<p>Nothing on ${url.match(/[\d-]{10}/) ?? "it"}`,
    }),
  });
  const { status } = await crawlSite(t, site, { maxPages: 1500 });
  return { site, status, codes: status.warnings.map(({ code }) => code) };
}

const monthAt = (n) => Date.UTC(YEAR, n);
const dayAt = (n) => Date.UTC(YEAR, 0, 1 + n);
const byMonth = (n) => `/events/${iso(monthAt(n)).slice(0, 7)}/`;
const month = (n, to) =>
  `<h1>${spoken(monthAt(n), "de", { month: "long", year: "numeric" })}</h1>${to(n - 1)}${to(n + 1)}` +
  `<table><tr>${range(new Date(monthAt(n + 1) - DAY).getUTCDate(), (day) => `<td>${day + 1}`)}</table><p>Made in 0.0${n + 900} s`;
const day = (n, to) => `<h1>${spoken(dayAt(n), "fr", { dateStyle: "full" })}</h1><p>Rien.${to(n - 1)}${to(n + 1)}`;

for (const [name, [urlOf, pageOf, most]] of Object.entries({
  months: [byMonth, month, 170],
  "months and years in a query": [
    (n) => `/index.php?m=${(((n % 12) + 12) % 12) + 1}&y=${YEAR + Math.floor(n / 12)}`,
    (n, to) => month(n, to) + to(n + 12) + to(n - 12),
    170,
  ],
  "months that link to their days": [
    byMonth,
    (n, to) => month(n, to) + range(28, (at) => link(`/events/${iso(monthAt(n) + at * DAY)}/`, at + 1)),
    1000,
  ],
  "a month's number that only grows": [(n) => `/cal?year=${YEAR}&month=${n + 1}`, month, 170],
  "an offset": [(n) => `/calendar?month=${n}`, (n, to) => `<h1>Month ${n}</h1>${to(n + 1)}${to(n - 1)}`, 80],
  "the pages of a list past its end": [
    (n) => `/lamps?page=${n + 1}`,
    (n, to) => `<h1>Page ${n + 1}</h1>${n < 60 ? link(`/lamp/${1000 + n}`) : "<p>No lamps."}${to(n + 1)}`,
    170,
  ],
  days: [(n) => `/day/${iso(dayAt(n)).replaceAll("-", "")}`, day, 780],
  "Unix times": [(n) => `/view.php?view=month&time=${monthAt(n) / 1000}`, month, 170],
  "something new on each page": [
    (n) => `/calendar/${iso(monthAt(n)).slice(0, 7)}`,
    (n, to) => `${month(n, to)}<p>${Math.random().toString(36)}`,
    870,
  ],
}))
  test(`a calendar ends, with ${name}`, async (t) => {
    const { site, status, codes } = await crawlSteps(t, urlOf, pageOf);
    assert.deepEqual([status.limitedBy, codes], [[], ["calendar"]]);
    assert.ok(site.log.length <= most, `${site.log.length} requests`);
  });

test("a list is crawled to its end, though only its links differ", async (t) => {
  const pageOf = (n, to) => link(`/lamp/${1000 + n}`) + (n < 80 ? to(n + 1) : "");
  assert.equal((await crawlSteps(t, (n) => `/lamps/page/${n}`, pageOf)).site.hits("/lamp/1080"), 1);
});

test("an id is no year", async (t) => {
  const pageOf = (n, to) => `<h1>${"Fair ".repeat(n + 1)}</h1>${n < 3 ? to(n + 1) : ""}`;
  assert.equal((await crawlSteps(t, (n) => `/events/${2020 + n * 100}`, pageOf)).site.hits("/events/2320"), 1);
});

test("an event after two empty years is found, and so is the next", async (t) => {
  const events = { 24: link("/regatta"), 50: link("/fair") };
  const { site } = await crawlSteps(t, byMonth, (n, to) => month(n, to) + (events[n] ?? ""));
  assert.deepEqual([site.hits("/regatta"), site.hits("/fair")], [1, 1]);
});

for (const [name, [urlOf, last, contentOf]] of Object.entries({
  "a blog that has slept for eight years": [(n) => byMonth(-n), 100, () => "<p>No posts."],
  "a festival's day of last year": [(n) => `/events/${iso(dayAt(-7 * n))}`, 52, () => "<p>No events."],
  "the news of six years ago": [(n) => `/news?year=${YEAR - n}`, 6, () => "<p>No news."],
  "the end of a list with long pages": [(n) => `/lamps?offset=${(n + 1) * 1000}`, 4, () => "<p>Sold out."],
  "the end of months that only link to some days": [
    (n) => byMonth(-n),
    140,
    (n) => link(`/events/${iso(monthAt(-n) + (2 + (n % 23)) * DAY)}/`),
  ],
}))
  test(`${name} is reached`, async (t) => {
    const { site } = await crawlSteps(t, urlOf, (n, to) => (n < last ? contentOf(n) + to(n + 1) : link("/found")));
    assert.equal(site.hits("/found"), 1);
  });

for (const [name, contentOf] of Object.entries({
  rates: (n) => `<td>USD<td>1.${5000 + n}`,
  pictures: (n) => `<img src="/strips/${iso(dayAt(n))}.png">`,
  temperatures: (n) => `<p>${iso(dayAt(n * 7))}: high ${-n % 23}, low ${-n % 11}</p>`,
  "times of sunrise": (n) => `<p>Sunrise 6:${10 + (-n % 50)}</p>`,
  "pictures from a script": (n) => `<img src="/blank.gif" data-src="/strip.php?n=${-n}">`,
  recordings: (n) => `<audio src="/show/${-n}.mp3"></audio>`,
  "data for a script": (n) => `<script type="application/json">{"id":${5000 - n}}</script>`,
  menus: (n) => `<div class="menu">Dish no. ${5000 - n}</div>`,
  "posts with dates": (n) =>
    link(`/${iso(dayAt(n))}/post-${(-n).toString(26).replace(/\d/g, (d) => "qrstuvwxyz"[d])}x`),
}))
  test(`an archive of ${name} is crawled to its end`, async (t) => {
    const urlOf = (n) => `/archive/${iso(dayAt(n * 7))}`;
    const { site, codes } = await crawlSteps(t, urlOf, (n, to) => contentOf(n) + (n > -65 ? to(n - 1) : ""));
    assert.deepEqual([site.hits(urlOf(-65)), codes], [1, []]);
  });
