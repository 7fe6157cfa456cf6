import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { asType } from "../../shared/extract/values/typed.ts";

const LOCALES = (
  "en en-GB en-IN de de-AT de-CH fr fr-CA es pt-BR it nl sv da fi pl cs hu ru uk tr el he ar-EG fa hi bn th vi id " +
  "ja zh zh-TW ko"
).split(" ");

const read = (type, text, locale = "en", form = "text") =>
  asType(type, text, { form }, { locale: () => locale, base: "https://a.example/shop/", charset: "utf-8" }) ?? null;

function check(type, cases) {
  for (const [text, expected, locale, form] of cases) {
    assert.deepEqual(read(type, text, locale, form), expected, `${text} in ${locale ?? "en"}`);
  }
}

/** Tries what each of some formats prints, in each locale. */
function againstIntl(Format, optionsList, values, expect) {
  for (const locale of LOCALES) {
    for (const options of optionsList) {
      const format = new Format(locale, options);
      const property = fc.property(values, (value) => expect(format.format(value), value, locale, options));
      fc.assert(property, { seed: 1, numRuns: 25 });
    }
  }
}

test("numbers are read as Intl prints them", () => {
  const amounts = fc
    .tuple(fc.integer({ min: -1e12, max: 1e12 }), fc.nat(11))
    .map(([cents, shift]) => Math.trunc(cents / 10 ** shift) / 100 + 0);
  const formats = [
    {},
    { useGrouping: false },
    { numberingSystem: "latn", signDisplay: "always" },
    { style: "unit", unit: "kilogram", unitDisplay: "long" },
    ...["USD", "EUR", "CHF", "INR"].map((currency) => ({ style: "currency", currency })),
    { style: "currency", currency: "BRL", currencyDisplay: "code" },
  ];
  againstIntl(Intl.NumberFormat, formats, amounts, (text, value, locale) => {
    // Arabic and Hebrew have a word for one or two of a unit.
    if (/\p{Nd}/u.test(text)) assert.equal(read("number", text, locale), value, `${text} in ${locale}`);
  });
});

test("a shortened number is never taken for its digits", () => {
  const formats = ["short", "long"].map((compactDisplay) => ({ notation: "compact", compactDisplay }));
  againstIntl(Intl.NumberFormat, formats, fc.integer({ min: 1e6, max: 9e11 }), (text, _, locale) => {
    assert.equal(read("number", text, locale), null, `${text} in ${locale}`);
  });
});

const moments = fc.integer({ min: -1e9, max: 4e9 }).map((seconds) => new Date(seconds * 1000));
const inUtc = (formats) => formats.map((options) => ({ ...options, timeZone: "UTC" }));

test("dates are read as Intl prints them", () => {
  const formats = [
    ...["full", "long", "medium"].map((dateStyle) => ({ dateStyle })),
    ...["numeric", "2-digit", "short", "long"].map((month) => ({ year: "numeric", month, day: "numeric" })),
  ];
  againstIntl(Intl.DateTimeFormat, inUtc(formats), moments, (text, date, locale) => {
    assert.equal(read("date", text, locale), date.toISOString().slice(0, 10), `${text} in ${locale}`);
  });
});

test("times are read as Intl prints them", () => {
  const formats = [
    ...["short", "medium", "long"].map((timeStyle) => ({ dateStyle: "long", timeStyle })),
    { year: "numeric", month: "numeric", day: "numeric", hour: "numeric", minute: "numeric", hour12: true },
  ];
  againstIntl(Intl.DateTimeFormat, inUtc(formats), moments, (text, date, locale, { timeStyle = "short" }) => {
    const iso = date.toISOString();
    const expected = timeStyle === "short" ? `${iso.slice(0, 16)}:00` : iso.slice(0, 19);
    assert.equal(read("datetime", text, locale), expected + (text.includes("UTC") ? "Z" : ""), `${text} in ${locale}`);
  });
});

test("a number is found among words, and what could mean two things is null", () => {
  check("number", [
    ["Now only $1,299.00!", 1299],
    ["$.99", 0.99],
    ["Rs.1,23,456", 123456],
    ["SKU-5", 5],
    ["Tea - 5", 5],
    ["(12 reviews)", 12],
    ["50 m²", 50],
    ["5kg", 5],
    ["15%", 15],
    ["1.5e-3 mol", 0.0015],
    ["１，２９９円", 1299, "ja"],
    ["12,- €", 12, "de"],
    ["1 299,50 €", 1299.5, "de"],
    ["9007199254740993", 9007199254740993n],
    ["12.50", 12.5, "de", "attribute"],
    ["1.299", 1.299, "de", "machine"],
    ["$1,299.00", 1299, "de", "machine"],
    ["1,299 €", null, "de", "machine"],
    ...["", "free", "3 for 2", "10-20", "2 100", "1,5", "1.2.3", "1,23,456", "1½", "10²", "1.2k", "$5m", "3 Million"]
      .concat(["- 20", "5-", "($5.00)", "1e999", "9".repeat(1001), true, [1]])
      .map((text) => [text, null]),
    ...["12.50", "0.500", "1,299.00"].map((text) => [text, null, "de"]),
  ]);
  check("integer", [
    ["12.00", 12],
    ["12.5", null],
    [12.5, null],
    ["1.000 Stück", 1000, "de"],
  ]);
});

test("a letter after a number is a unit only where it can be one", () => {
  check("number", [
    ["2700 K", 2700],
    ["1.2m cable", 1.2],
    ["5 km", 5],
    ["$5 m²", 5],
    ["0.125 kg", 0.125, "de", "machine"],
    ["1.299 €", 1.299, "en", "machine"],
    ["1.299 €", null, "de", "machine"],
    ["1,2 Tsd.", null, "de"],
    ["5百円", null, "ja"],
    ...["$5 M", "$5 mil", "€ 5m", "12 K followers", "1.2m views", "1.2 k", "3 dozen"].map((text) => [text, null]),
  ]);
});

test("a span of time, or a time whose half of the day is not understood, is null", () => {
  check("datetime", [
    ["March 3, 2024 - 5 pm", "2024-03-03T17:00:00"],
    ["2024-03-03 - 5:30 pm", "2024-03-03T17:30:00"],
    ["03/04/2024 - 5:30 pm", "2024-03-04T17:30:00"],
    ["2024-03-03 10:00:00 -05", "2024-03-03T10:00:00-05:00"],
    ["2024-03-03 10:00:00 -05:00", "2024-03-03T10:00:00-05:00"],
    ...[
      "3-5 pm",
      "9 to 5pm",
      "3–5:30 pm",
      "10:00:00-12:00:00",
      "10:00:15 - 5 comments",
      "7:30p",
      "5:30 in the evening",
    ].map((time) => [`March 3, 2024, ${time}`, null]),
  ]);
});

test("a date needs its day, month and year, once", () => {
  check("date", [
    ["Posted on March 3rd, 2024 with 5 comments", "2024-03-03"],
    ["the 3rd of Sept. 2024", "2024-09-03"],
    ["1er FEVRIER 2024", "2024-02-01", "fr"],
    ["3 March 2024", "2024-03-03", "de"],
    ["03/04/2024", "2024-03-04"],
    ["25.12.2024", "2024-12-25"],
    ["2024-03-03T23:30:00-08:00", "2024-03-03"],
    ["March 3, 2024, 10:00-12:00", "2024-03-03"],
    ["20240303", "2024-03-03", "en", "machine"],
    ["03/04/2024", null, "en-GB", "machine"],
    ["03/04/2024", null, "ja"],
    ...["today", "March 2024", "3 March", "3/4/24", "03.04.2024", "25/12/2024", "2023-02-29", "20240303", 1700000000]
      .concat(["3–5 March 2024", "March 3 to April 5, 2024", "2024-03-03 or 2024-03-04", "v1.2.3.2024"])
      .map((text) => [text, null]),
  ]);
});

test("a time keeps the offset that it was written with, and gets no other", () => {
  check("datetime", [
    ["2024-03-03T10:15:30.250+0100", "2024-03-03T10:15:30.250+01:00"],
    ["2024-03-03T10:15-05:00", "2024-03-03T10:15:00-05:00"],
    ["2024-03-03 10:15", "2024-03-03T10:15:00"],
    ["20240303T101530Z", "2024-03-03T10:15:30Z"],
    ["Sun, 03 Mar 2024 10:15:30 GMT", "2024-03-03T10:15:30Z", "de", "machine"],
    ["Sun, 3 Mar 2024 10:15 -0500", "2024-03-03T10:15:00-05:00"],
    ["Sun Mar 3 10:15:30 +0000 2024", "2024-03-03T10:15:30+00:00"],
    ["March 3, 2024 at 12:05 a.m. GMT+5:30", "2024-03-03T00:05:00+05:30"],
    ["March 3, 2024, 3pm CST", "2024-03-03T15:00:00"],
    ["10:15 - 3 March 2024", "2024-03-03T10:15:00"],
    ["12:30 am 3. März 2024", "2024-03-03T12:30:00", "de"],
    ["3.3.2024, 15.04 Uhr", "2024-03-03T15:04:00", "de"],
    ...["2024-03-03", "10:15", "2024-03-03 25:00", "2024-03-03 10:00-12:00", "2024-03-03 9:00 to 17:00"].map((text) => [
      text,
      null,
    ]),
  ]);
});

test("booleans and URLs are taken only in their own forms", () => {
  check("boolean", [
    ...[" Yes ", "TRUE", "on", "1", 1, true].map((text) => [text, true]),
    ...["no", "False", "off", "0", 0, false].map((text) => [text, false]),
    ...["", "in stock", "2", "constructor"].map((text) => [text, null]),
  ]);
  check("url", [
    ["../a?b=1#c", "https://a.example/a?b=1#c"],
    ["img/a.png", "https://a.example/shop/img/a.png"],
    ["tea", "https://a.example/shop/tea", "en", "attribute"],
    ["//cdn.example/a", "https://cdn.example/a", "en", "machine"],
    ...["", "Ask us", "N/A", "www.b.example", "javascript:void(0)", "http://"].map((text) => [text, null]),
  ]);
});
