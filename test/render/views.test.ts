// A page's items, links and text are the union of what each of its states showed. With no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { FLAGS, parseState } from "../../shared/browser/states/part.ts";
import { States } from "../../shared/browser/states/states.ts";
import { writeHtml } from "../../shared/browser/states/write.ts";
import { extractItems } from "../../shared/extract/items.ts";
import { readViews, withoutViews, writeViews } from "../../shared/html/syntax/views.ts";

const h = (tag, ...children) => ({ tag, children: children.flat() });
const button = (label) => h("button", label);
const BUTTON = 1;

function stateOf(view, idOf) {
  const json = (node, place) => {
    if (typeof node === "string") return node;
    const [name, kind] = node.tag.split(".");
    const attributes = name === "a" ? ["href", `/${kind}`] : kind ? ["class", kind] : [];
    const [id, flags] = name === "button" ? [BUTTON, FLAGS.control] : [idOf(place + name), 0];
    return [id, flags, name, attributes, ...node.children.map((child, at) => json(child, `${place}/${at}`))];
  };
  return parseState(JSON.stringify(json(h("html", h("body", view)), "")));
}

/** The stored DOM of a page whose button leads from each view to the next. */
function stored(views, { role = "lone", rebuilt = false } = {}) {
  const ids = new Map();
  const [first, ...rest] = views.map((view, n) =>
    stateOf(view, (place) => {
      const name = rebuilt && place.lastIndexOf("/") > 0 ? n + place : place;
      return ids.get(name) ?? ids.set(name, ids.size + 2).get(name);
    }),
  );
  const states = new States(first);
  const effects = rest.map((state, n) => states.add(state, { id: BUTTON, kind: n ? "click" : "first click", role }));
  const [html, kept] = [writeHtml(states.merged, true), states.views()];
  return { html: html + (kept ? writeViews(html, kept) : ""), added: effects.map(({ added }) => added) };
}

async function itemsOf(html, rule) {
  const document = { url: "http://site.test/", contentType: "text/html; charset=utf-8", body: Buffer.from(html) };
  const { items, problem } = await extractItems({ extract: [rule] }, document);
  return problem ?? items.map((line) => JSON.parse(line)).map(({ _url, ...item }) => item);
}

const FILLER = Array.from({ length: 35 }, (_, n) => h(["p", "b", "i.x", "u"][n % 4], `term ${n}`));
const BUILDS = {
  bare: () => [],
  titled: () => h("h1", "Staff"),
  long: () => FILLER,
};
const TAGS = {
  list: (tags) => h("ul", ...tags.map((tag) => h("li.tag", tag))),
  table: (tags) => h("table", h("tbody", ...tags.map((tag) => h("tr", h("th", "Tag"), h("td.tag", tag))))),
};

test("items, links and texts are the union of what each state showed", async () => {
  const record = fc.record({
    name: fc.constantFrom("Ann", "Bob", "Room 1", "Room 2"),
    size: fc.constantFrom(null, "XL", "tall"),
    tags: fc.subarray(["red", "oak", "new"]),
    link: fc.constantFrom("a", "b", "c"),
  });
  const page = fc.record({
    shown: fc
      .constantFrom(1, 1, 2, 3)
      .chain((most) => fc.array(fc.array(record, { minLength: 1, maxLength: most }), { minLength: 2, maxLength: 5 })),
    build: fc.constantFrom(...Object.keys(BUILDS)),
    tagged: fc.constantFrom(...Object.keys(TAGS)),
    label: fc.constantFrom("Next", "Weiter", "次へ", "Nesaf"),
    isWithin: fc.boolean(),
    rebuilt: fc.boolean(),
  });
  const holds = async ({ shown, build, tagged, label, isWithin, rebuilt }) => {
    // Under a label that says nothing, a step that the next one takes back is a panel that opens and closes.
    fc.pre(label !== "Nesaf" || !shown.some((records, n) => isDeepStrictEqual(records, shown[n + 2])));
    const viewOf = (records) => [
      ...records.map(({ name, size, tags, link }, at) =>
        h(
          "div.record",
          BUILDS[build](),
          h("b.name", name),
          size ? h("i.size", size) : [],
          TAGS[tagged](tags),
          h(`a.${link}`, h("b", "Open"), h("i", "now")),
          isWithin && at === 0 ? button(label) : [],
        ),
      ),
      ...(isWithin ? [] : [button(label)]),
    ];
    const { html, added } = stored(shown.map(viewOf), { rebuilt });
    const fields = { name: ".name", size: ".size", tags: [".tag"], link: "a@href" };
    const got = await itemsOf(html, { each: ".record", fields });
    const states = shown.map((records) =>
      records.map(({ name, size, tags, link }) =>
        JSON.stringify({ name, size, tags, link: `http://site.test/${link}` }),
      ),
    );
    const union = [];
    const count = (lines, line) => lines.filter((other) => other === line).length;
    for (const [n, lines] of states.entries()) {
      const before = union.length;
      for (const line of lines) if (count(union, line) < count(lines, line)) union.push(line);
      assert.ok(n === 0 || union.length === before || added[n - 1], "a new record keeps the clicks going");
    }
    assert.deepEqual(
      got.map((item) => JSON.stringify(item)),
      union,
    );
    for (const { name, size, tags, link } of shown.flat())
      for (const text of [`>${name}<`, `>${size ?? name}<`, `"/${link}"`, ...tags])
        assert.ok(withoutViews(html).includes(text), text);
  };
  await fc.assert(fc.asyncProperty(page, holds), { seed: 27, numRuns: 50 });
});

test("rows that differ only in what the rule does not take are each an item", async () => {
  const pageOf = (...names) => [h("ul", ...names.map((name) => h("li", h("b", name), h("i", "Oslo")))), button("Next")];
  const { html } = stored([pageOf("Ann", "Bob"), pageOf("Cy", "Di")]);
  assert.deepEqual(await itemsOf(html, { each: "li", fields: { town: "i" } }), Array(4).fill({ town: "Oslo" }));
  assert.deepEqual(await itemsOf(html, { fields: { towns: ["i"] } }), [{ towns: Array(4).fill("Oslo") }]);
});

test("a field of the page is that of the row's own view, and a rule with no `each` gives one item", async () => {
  const viewOf = (name, tag) => [h("h1", name), h("ul", h("li", h("b", tag))), button("Next")];
  const { html } = stored([viewOf("Ann", "red"), viewOf("Bob", "oak")]);
  const expected = [
    { name: "Ann", tag: "red" },
    { name: "Bob", tag: "oak" },
  ];
  assert.deepEqual(await itemsOf(html, { fields: { name: "h1", tags: ["li"] } }), [
    { name: "Ann", tags: ["red", "oak"] },
  ]);
  const fields = { name: { select: "h1", from: "page" }, tag: "b" };
  assert.deepEqual(await itemsOf(html, { each: "li", fields }), expected);
});

test("tabs and a button that opens something fill one item, and an empty item that is filled is dropped", async () => {
  const rule = { each: "main", fields: { name: "h1", care: ".care", size: ".size" } };
  const full = [{ name: "Lamp", care: "Wipe it.", size: "XL" }];
  const [care, size] = [h("p.care", "Wipe it."), h("p.size", "XL")];
  const lamp = (label, ...parts) => h("main", h("h1", "Lamp"), button(label), parts);
  assert.deepEqual(
    await itemsOf(stored([lamp("Size", care), lamp("Size", size)], { role: "choice" }).html, rule),
    full,
  );
  assert.deepEqual(await itemsOf(stored([lamp("Mehr", care), lamp("Mehr", care, size)]).html, rule), full);
  assert.deepEqual(await itemsOf(stored([lamp("Rhagor", care), lamp("Llai", care, size)]).html, rule), full);
  const toggled = [lamp("Maint", care), lamp("Maint", care, size), lamp("Maint", care)];
  assert.deepEqual(await itemsOf(stored(toggled).html, rule), full);
  const views = [h("main", h("h1"), button("Next")), lamp("Next", care, size)];
  assert.deepEqual(await itemsOf(stored(views).html, rule), full);
});

test("a price that a tab changes is kept, also on a page with a clock", async () => {
  const plan = (tag, name, price) => h(`${tag}.plan`, h("h3", name), h("u", "Support"), h("b", price));
  const viewOf = (...prices) => [
    h("p", "Updated 2 days ago"),
    h("section", plan("div", "Solo", prices[0]), plan("aside", "Team", prices[1])),
    button("Yearly"),
  ];
  const { html } = stored([viewOf("10", "20"), viewOf("100", "200")], { role: "choice" });
  const items = await itemsOf(html, { each: ".plan", fields: { name: "h3", price: "b" } });
  assert.deepEqual(
    items.map(({ price }) => price),
    ["10", "20", "100", "200"],
  );
});

test("a count beside a list that grows does not repeat its rows", async () => {
  const names = ["Ann", "Bob", "Cy", "Di"];
  const viewOf = (count) => [
    h("p", `Showing ${count} of 4`),
    h("ul", ...names.slice(0, count).map((name) => h("li", h("b", name)))),
    button("Load more"),
  ];
  const fields = { name: "b", count: { select: "p", from: "page" } };
  const items = await itemsOf(stored([2, 3, 4].map(viewOf)).html, { each: "li", fields });
  assert.deepEqual(
    items.map(({ name }) => name),
    names,
  );
});

test("a row whose clock has moved on between two views is one item", async () => {
  const row = (name, minutes) => h("li", h("b", name), h("i", `${minutes} minutes ago`));
  const { html } = stored([
    [h("ul", row("Pinned", 5), row("Ann", 7)), button("Next")],
    [h("ul", row("Pinned", 6), row("Bob", 9)), button("Next")],
  ]);
  const items = await itemsOf(html, { each: "li", fields: { name: "b", age: "i" } });
  assert.deepEqual(
    items.map(({ name }) => name),
    ["Pinned", "Ann", "Bob"],
  );
});

test("views are read back as they were, and a served page cannot make them endless", async () => {
  const piece = fc.constantFrom("<p>", "</p>", "<", "a", "<!--x-->", "--!>", "<@", "<=1,2", "< ", "<-->");
  const html = fc.array(piece).map((pieces) => `<html>${pieces.join("")}</html>`);
  const holds = (dom, texts) => {
    const views = texts.map((text) => ({ cause: "turns", html: text }));
    const tail = writeViews(dom, { live: false, views });
    assert.equal(tail.search(/--!?>/), tail.length - 3);
    assert.deepEqual([...readViews(dom + tail).views], views);
  };
  fc.assert(fc.property(html, fc.array(html, { minLength: 1 }), holds), { seed: 27 });
  const dom = `<p>${"x".repeat(1e5)}</p>`;
  const endless = `${dom}<!--orbweaver: views 3<@turns${"<=1,2".repeat(5000)}<-->`;
  assert.equal((await itemsOf(endless, { fields: { text: "p" } })).reason, "too-complex");
});
