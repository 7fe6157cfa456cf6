// The merging of a page's states, on lists of many builds, with no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { FLAGS, kindOf, parseState, walk } from "../../shared/browser/states/part.ts";
import { States } from "../../shared/browser/states/states.ts";
import { writeHtml } from "../../shared/browser/states/write.ts";
import { Markup } from "../../shared/extract/fields/css.ts";

const h = (tag, ...children) => ({ tag, children: children.flat() });
const ROWS = {
  table: (row) =>
    h(
      "tr.row",
      row.map((cell) => h("td", cell)),
    ),
  grid: (row) =>
    h(
      "div.row",
      row.map((cell) => h("div.cell", cell)),
    ),
  card: ([name, ...rest]) => h("div.row", h("h3", name), h("p", "Price ", h("b", rest)), h("button", "Add to basket")),
  tagged: ([name, ...rest]) =>
    h(
      "section.row",
      h("span", name),
      h(
        "ul",
        rest.map((tag) => h("li", tag)),
      ),
    ),
  line: (row) => h("p.row", row.join("")),
};
const AROUND = {
  bare: (list) => list,
  titled: (list, n) => h("div", h("h2", "Stock"), list, h("p", `Page ${n}`)),
  renamed: (list, n) => h("div", h("p.count", `From ${n} on`), h("div", list)),
  layout: (list, n) =>
    h(
      "div",
      h("div.line", h("div.col", "Search")),
      h("div.line", h("div.col", list)),
      h("div.line", h("div.col", `Page ${n}`)),
    ),
};

/** An element's id follows from its place, from its row's name, or from nothing that lasts. */
function stateOf(page, reuse, ids) {
  const idOf = (key) => ids.get(key) ?? ids.set(key, ids.size + 1).get(key);
  const textOf = (node) => node.children?.map(textOf).join("") ?? node;
  const json = (node, place) => {
    if (typeof node === "string") return node;
    const [name, kind] = node.tag.split(".");
    const own = reuse === "keyed" && kind === "row" ? textOf(node) : place;
    const id = idOf(reuse === "rebuilt" && place.length > 2 ? ids.size : own);
    return [id, 0, name, kind ? ["class", kind] : [], ...node.children.map((child, at) => json(child, `${own}/${at}`))];
  };
  return parseState(JSON.stringify(json(page, "")));
}

test("each row of a list is there once, whole and in order, however the list is built and moved", () => {
  const cell = fc.constantFrom("red", "blue", "7", "12", "Oslo");
  const list = fc.record({
    cells: fc.array(fc.array(cell, { minLength: 3, maxLength: 3 }), { minLength: 4, maxLength: 16 }),
    width: fc.integer({ min: 0, max: 3 }),
    size: fc.integer({ min: 1, max: 5 }),
    move: fc.constantFrom("pages", "slides", "grows"),
    build: fc.constantFrom(...Object.keys(ROWS)),
    around: fc.constantFrom(...Object.keys(AROUND)),
    reuse: fc.constantFrom("recycled", "keyed", "rebuilt"),
    byClick: fc.boolean(),
  });
  const holds = ({ cells, width, size, move, build, around, reuse, byClick }) => {
    // A row that is never beside another is known for one only by its tag, or by a heading that a click replaces.
    fc.pre(size > 1 || build === "table" || build === "line" || (build === "card" && byClick));
    const rows = cells.map((row, n) => [`name ${n};`, ...row.slice(0, width)]);
    const ids = new Map();
    const stateAt = (n) => {
      const shown = rows.slice(move === "grows" ? 0 : n, n + size).map(ROWS[build]);
      const list =
        build === "table" ? h("table", h("thead", h("tr", h("th", "Name"))), h("tbody", shown)) : h("div.list", shown);
      return stateOf(h("html", h("body", h("h1", "Shop"), AROUND[around](list, n))), reuse, ids);
    };
    const states = new States(stateAt(0));
    const stride = move === "slides" ? Math.ceil(size / 2) : size;
    for (let n = stride; n < rows.length; n += stride) states.add(stateAt(n), { kind: byClick ? "click" : "scroll" });
    const markup = new Markup({
      url: "http://site.test/",
      contentType: "text/html",
      body: Buffer.from(writeHtml(states.merged, true)),
    });
    const texts = (selector) =>
      markup.find(markup.root, selector).map((row) => markup.textOf(row).replace(/\n|Price |Add to basket/g, ""));
    assert.deepEqual([texts(".row"), texts("h1")], [rows.map((row) => row.join("")), ["Shop"]]);
  };
  fc.assert(fc.property(list, holds), { seed: 27, numRuns: 150 });
});

/** The texts of each `.row` after a step from each view to the next. A click is on the first button. */
function rowsAfter(views, reuse, kind = "click") {
  const ids = new Map();
  const [first, ...rest] = views.map((view) => {
    const state = stateOf(h("html", h("body", h("h1", "Shop"), view)), reuse, ids);
    walk(state, (part) => {
      if (part.name === "button") part.flags |= FLAGS.control;
    });
    return state;
  });
  const states = new States(first);
  for (const state of rest)
    states.add(state, { kind, id: kind === "scroll" ? undefined : all(states.last, "button.")[0].id });
  return all(states.merged, "row").map((row) =>
    all(row, "#text.")
      .map(({ text }) => text)
      .filter((text) => !/^(Next|Weiter|Mehr|Expand all)$/.test(text))
      .join("|"),
  );
}

function all(root, kind) {
  const found = [];
  walk(root, (part) => {
    if (kindOf(part).endsWith(kind)) found.push(part);
  });
  return found;
}

const REUSES = ["recycled", "keyed", "rebuilt"];
const cellsOf = (row) => row.split("|");
const listOf = (rows, build) => h("div.list", rows.map(cellsOf).map(ROWS[build]));

test("a row that has all the words of the one in its place is another row, if the list has moved on", () => {
  for (const reuse of REUSES)
    for (const build of ["table", "grid", "tagged"])
      for (const pages of [
        [
          ["Lamp|red", "Desk|oak"],
          ["Lamp|red|XL", "Sofa|blue"],
        ],
        [
          ["Lamp|red|XL", "Desk|oak"],
          ["Lamp|red", "Sofa|blue"],
        ],
        [
          ["Lamp|red", "Desk|oak"],
          ["Lamp|red|XL", "Desk|oak|XL"],
          ["Lamp|red|XL|tall", "Bed|pine"],
        ],
      ]) {
        for (const label of ["Next", "Weiter"]) {
          const views = pages.map((rows) => [listOf(rows, build), h("button", label)]);
          assert.deepEqual(rowsAfter(views, reuse, "first click"), pages.flat(), `${reuse} ${build} ${label}`);
        }
        if (pages.length > 2) continue;
        const views = pages.map((rows) => listOf(rows, build));
        assert.deepEqual(rowsAfter(views, reuse, "scroll"), pages.flat(), `${reuse} ${build}`);
      }
});

test("a row that scrolls into the element of one with the same name is another, and a live value is not", () => {
  const pages = [
    ["Ann|in|9", "Bob|in|10", "Cy|out|11"],
    ["Di|out|12", "Bob|in|13", "Eve|in|14"],
  ];
  const after = (views) =>
    rowsAfter(
      views.map((rows) => listOf(rows, "table")),
      "recycled",
      "scroll",
    );
  assert.deepEqual(after(pages), pages.flat());
  const live = ["Ann|in|19", "Bob|in|20", "Cy|out|11"];
  assert.deepEqual(after([pages[0], live]), live);
});

test("a row that is opened or filled stays one", () => {
  const [short, long] = [
    ["Lamp|red", "Desk|oak"],
    ["Lamp|red|It shines.", "Desk|oak|It stands."],
  ];
  const own = (row) =>
    h(
      "li.row",
      cellsOf(row).map((cell) => h("p", cell)),
      h("button", "Mehr"),
    );
  for (const reuse of REUSES) {
    const opened = [long[0], short[1]];
    assert.deepEqual(
      rowsAfter(
        [short, opened].map((rows) => h("ul", rows.map(own))),
        reuse,
      ),
      opened,
    );
    const views = [short, long].map((rows) => [listOf(rows, "grid"), h("button", "Expand all")]);
    assert.deepEqual(rowsAfter(views, reuse), long);
    assert.deepEqual(
      rowsAfter(
        [short, long].map((rows) => listOf(rows, "table")),
        reuse,
        "scroll",
      ),
      long,
    );
  }
});

test("a lone record that a click replaces is another one, wherever its new field is", () => {
  const field = (label, value) => h("div.field", h("label", label), h("span", value));
  const builds = [
    (name) => [h("div.head", h("b", name), h("i", "Oslo")), h("p", "Sales")],
    (name) => [h("h3", "Staff"), h("b", name), h("i", "Oslo")],
    (name) => [h("span", "Staff"), h("div.body", h("div.who", h("b", name), h("i", "Oslo")))],
    (name) => [field("Town", "Oslo"), field("Name", name)],
    (name) => [h("p", "Staff"), h("p", name), h("p", "Oslo")],
    (name) => [h("i", "Staff"), h("b", name), h("ul", h("li", "red"), h("li", "blue"))],
  ];
  const textsOf = (node) => (node.children ? node.children.flatMap(textsOf) : node);
  const names = ["Ann", "Bob", "Cy"];
  for (const reuse of REUSES) {
    for (const build of builds) {
      const expected = names.map((name) => build(name).flatMap(textsOf).join("|"));
      const beside = names.map((name) => [h("div.row", build(name)), h("button", "Weiter")]);
      assert.deepEqual(rowsAfter(beside, reuse), expected);
      const within = names.map((name) => h("article.row", build(name), h("button", "Next")));
      assert.deepEqual(rowsAfter(within, reuse, "first click"), expected);
    }
    const lamps = [[], h("i", "XL")].map((size) => [h("div.row", h("b", "Lamp"), size), h("button", "Next")]);
    assert.deepEqual(rowsAfter(lamps, reuse), ["Lamp", "Lamp|XL"]);
  }
});
