import assert from "node:assert/strict";
import { test } from "node:test";
import { fieldWarnings } from "../../shared/spec/field-warnings.ts";
import { answered } from "./support.ts";

const rowsOf = async (html, rule = {}) => (await answered({ items: { type: "table", ...rule } }, html)).rows;

test("headings of several rows are joined, and spanning cells fill their places", async () => {
  const html = `<table><tr><th colspan=9>Ferries<tr><th rowspan=2>Port<th colspan=2>Leaves<th rowspan=2>Port<th rowspan=2>
    <tr><th>Summer<th>Winter<tr><td rowspan=0>North<td colspan=2>9<sup class=reference>[1]</sup><td>a<td>x
    <tr><td>8<td><td><img alt=yes><td><tbody><tr><th colspan=5>Islands<tr><td>South<td>7
    <tfoot><tr><td>All<td>24</table>`;
  const rows = await rowsOf(html);
  assert.deepEqual(Object.keys(rows[0]), ["Port", "Leaves Summer", "Leaves Winter", "Port 2", "column 5"]);
  assert.deepEqual(rows.map(Object.values), [
    ["North", "9", "9", "a", "x"],
    ["North", "8", null, "yes", null],
    ["South", "7", null, null, null],
  ]);
});

test("headings may be bold, repeated, at the side or missing", async () => {
  for (const [html, rows] of [
    ["<tr><td><b>A</b><td><b>B</b><tr><td>1<td>2<tr><td><b>A</b><td><b>B</b>", [{ A: "1", B: "2" }]],
    [
      "<tr><td>Boat<td>Fare<tr><td>Gull<td>$5<tr><td>Tern<td>$7",
      [
        { Boat: "Gull", Fare: "$5" },
        { Boat: "Tern", Fare: "$7" },
      ],
    ],
    ["<tr><td><th>B<tr><th>x<td>2", [{ "column 1": "x", B: "2" }]],
    ["<tr><th>Weight:<td>3 kg<tr><th>Metal<td>Brass", [{ Weight: "3 kg", Metal: "Brass" }]],
    ["<tr><th><input type=checkbox><th>_url<tr><td><input type=checkbox><td>a", [{ "_url 2": "a" }]],
    ["<tr><td>a<td>1".repeat(3), Array(3).fill({ "column 1": "a", "column 2": "1" })],
  ])
    assert.deepEqual(await rowsOf(`<table>${html}</table>`), rows, html);
});

test("a table for layout gives nothing, though one within it does", async () => {
  const data = "<table id=d><tr><th>A<tr><td>1</table>";
  for (const html of [
    `<table><tr><th>Menu<th>News<tr><td><a href=/>Home</a><td>${data}</table>`,
    `<nav><table><tr><th>Users<td><a href=add>Add</a></table></nav>${data}`,
    `<table role=presentation><tr><th>A<th>B<tr><td>1<td>2</table>${data}`,
    `<table><tr><th colspan=3>Chapter 2<tr><td><a href=1>Prev</a><th>Part I<td><a href=3>Next</a></table>${data}`,
    `<table>${"<tr><td><a href=1>One</a><td><a href=2>Two</a>".repeat(4)}</table>${data}`,
    `<table>${"<tr><th>Name<td><input>".repeat(3)}</table>${data}`,
  ])
    assert.deepEqual(await rowsOf(html), [{ A: "1" }], html);
});

test("each chooses tables, and fields read the row or refine a heading", async () => {
  const html =
    "<table><tr><th>A<tr><td>1</table><div id=b><table><tr><th>Boat<th>Fare<tr><td><a href=/gull>Gull</a><td>$1,200</table></div>";
  const fields = { Fare: { type: "number" }, link: "a@href" };
  assert.deepEqual(await rowsOf(html, { each: "#b", fields }), [
    { Boat: "Gull", Fare: 1200, link: "https://shop.example/gull" },
  ]);
  assert.deepEqual(await rowsOf("<table id=c><tr><td>1</table>", { each: "#c" }), [{ "column 1": "1" }]);
});

test("a table that would fill the memory fails its page", async () => {
  const { problem, rows } = await answered({ items: { type: "table" } }, `<table><tr>${"<td>a".repeat(1001)}</table>`);
  assert.deepEqual([problem.reason, rows], ["too-complex", []]);
});

test("cells that are picked by position under a span get a warning, and others none", async () => {
  const warningsOf = async (rows, b) => {
    const { spec, tallies, examples } = await answered(
      { items: { each: "tr", fields: { b } } },
      `<table>${rows}</table>`,
    );
    return fieldWarnings(spec, tallies, examples).map(({ code }) => code);
  };
  const spanned = "<tr><td rowspan=2>1<td class=b>2<tr><td class=b>3";
  assert.deepEqual(await warningsOf(spanned, "td:nth-child(2)"), ["cells-shifted"]);
  assert.deepEqual(await warningsOf("<tr><td>1<td>2<td>3<tr><td colspan=2>1<td>3", { xpath: "td[2]" }), [
    "cells-shifted",
  ]);
  assert.deepEqual(await warningsOf(spanned, ".b"), []);
  assert.deepEqual(await warningsOf("<tr><td colspan=2>1<td>2".repeat(2), "td:nth-child(2)"), []);
});
