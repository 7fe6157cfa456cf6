// Lists and grids that take more than scrolling down to their bottom, in a real browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { range, shown } from "./shown.ts";

const BOX = `<style>#box { width: 600px; height: 300px; overflow: auto } .row { flex: none; width: 200px; height: 60px }</style>
  <div id=box></div>`;
const ROWS = `const rows = (from, to, style = () => "") => Array.from({ length: to - from }, (_, n) =>
  '<div class=row style="' + style(from + n) + '"><b>row ' + (from + n) + "</b><i>Reply</i></div>").join("");`;
const virtual = (top) => `box.innerHTML = '<div style="height:3600px;position:relative"></div>'; box.scrollTop = ${top};
  (box.onscroll = () => { const first = Math.floor(box.scrollTop / 60);
    box.firstChild.innerHTML = rows(first, Math.min(60, first + 6), (n) => "position:absolute;top:" + 60 * n + "px"); })();`;
const sliding = (first, top) => `let n = ${first}; box.innerHTML = rows(n, n + 20); box.scrollTop = ${top};
  box.onscroll = () => { const by = box.scrollTop < 10 && n > 0 ? -10 : box.scrollTop > 880 && n < 40 ? 10 : 0;
    if (by) [box.innerHTML, box.scrollTop] = [rows((n += by), n + 20), box.scrollTop - 60 * by]; };`;
const chat = (oldest) => `let n = ${oldest + 40}, isBusy; box.innerHTML = rows(n, n + 20); box.scrollTop = 9999;
  box.onscroll = () => { if (box.scrollTop > 0 || n === 0 || isBusy) return; isBusy = true;
    setTimeout(() => { box.insertAdjacentHTML("afterbegin", rows(n - 20, n)); [n, isBusy, box.scrollTop] = [n - 20, false, 1200]; }, 200); };`;
const negative = (style, isAtEnd) => `let n = 20; box.style = "display:flex;${style}"; box.innerHTML = rows(0, n);
  box.onscroll = () => ${isAtEnd} && n < 60 && box.insertAdjacentHTML("beforeend", rows(n, (n += 20)));`;

const names = async (script, scroll) => {
  const { texts, warnings } = await shown(BOX, ROWS + script, { scroll });
  assert.deepEqual(warnings, []);
  return texts(".row b");
};

for (const [name, script] of Object.entries({
  "a chat that loads older rows at its top": chat(0),
  "a thread that opens in its middle": `let [first, end] = [20, 40]; box.innerHTML = rows(first, end); box.scrollTop = 500;
    box.onscroll = () => {
      if (box.scrollTop === 0 && first) box.insertAdjacentHTML("afterbegin", rows((first = 0), 20));
      else if (box.scrollTop > box.scrollHeight - 310 && end < 60) box.insertAdjacentHTML("beforeend", rows(40, (end = 60))); };`,
  "a virtual list that opens at its end": virtual(9999),
  "a virtual list that opens in its middle": virtual(1500),
  "a feed that drops as many rows as it loads": sliding(0, 0),
  "a chat that drops as many rows as it loads": sliding(40, 9999),
  "a box that draws its own scroll bar": `${sliding(0, 0)} box.style.overflow = "hidden";
    box.onwheel = (event) => (event.preventDefault(), (box.scrollTop += event.deltaY));`,
  "a box that only the wheel moves": `let n = 0; box.style.overflow = "hidden"; box.innerHTML = rows(0, 5);
    box.onwheel = (event) => (event.preventDefault(), (n = Math.min(55, n + Math.round(event.deltaY / 60))), (box.innerHTML = rows(n, n + 5)));`,
  "a reversed column": negative("flex-direction:column-reverse", "-box.scrollTop > box.scrollHeight - 310"),
  "a row that reads from the right": negative("direction:rtl", "-box.scrollLeft > box.scrollWidth - 610"),
})) {
  test(`every row of ${name} is read, in order`, async () => {
    assert.deepEqual(
      await names(script, 10),
      range(60, (n) => `row ${n}`),
    );
  });
}

test("scroll counts how often a chat grows", async () => {
  assert.deepEqual(
    await names(chat(1000), 2),
    range(60, (n) => `row ${1000 + n}`),
  );
});

/** It guesses 40 pixels for each row that it has not drawn. `more` rows come at its end. */
const guessing = (
  count,
  more,
) => `box.innerHTML = '<div style="position:relative"></div>'; let [count, drawn] = [${count}, 0];
  (box.onscroll = () => { const first = Math.floor(box.scrollTop / 60), end = Math.min(count, first + 6);
    if (box.scrollTop && box.scrollTop > box.scrollHeight - 301 && drawn === count) count += ${more};
    drawn = Math.max(drawn, end);
    box.firstChild.style.height = 40 * count + 20 * drawn + "px";
    box.firstChild.innerHTML = rows(first, end, (n) => "position:absolute;top:" + 60 * n + "px"); })();`;

test("a virtual list that grows as it measures its rows uses up no round, but one that loads more does", async () => {
  assert.equal((await names(guessing(60, 0), 1)).length, 60);
  const { length } = await names(guessing(20, 20), 3);
  assert.ok(length >= 60 && length < 80, `${length} rows`);
});

test("scroll bounds an endless virtual list that loads only a few rows at a time", async () => {
  const script = `box.innerHTML = '<div style="position:relative"></div>'; let count = 20;
    (box.onscroll = () => { const first = Math.floor(box.scrollTop / 60);
      if (first + 5 === count) count += 3;
      box.firstChild.style.height = 60 * count + "px";
      box.firstChild.innerHTML = rows(first, Math.min(count, first + 6), (n) => "position:absolute;top:" + 60 * n + "px"); })();`;
  const { length } = await names(script, 3);
  assert.ok(length >= 26 && length < 40, `${length} rows`);
});

test("a virtual list whose guesses are far too small uses up no round", async () => {
  const script = `box.innerHTML = '<div style="position:relative"></div>'; let drawn = 0;
    (box.onscroll = () => { const first = Math.floor(box.scrollTop / 60);
      drawn = Math.min(100, Math.max(drawn, 7 * Math.ceil((first + 7) / 7)));
      box.firstChild.style.height = 20 * 100 + 40 * drawn + "px";
      box.firstChild.innerHTML = rows(first, Math.min(100, first + 6), (n) => "position:absolute;top:" + 60 * n + "px"); })();`;
  assert.equal((await names(script, 1)).length, 100);
});

test("scroll bounds an endless list that replaces its last row", async () => {
  const script = `let n = 20; const more = () => "<li>Showing " + n + "</li>"; box.innerHTML = rows(0, n) + more();
    box.onscroll = () => { if (box.scrollTop < box.scrollHeight - 301) return;
      box.lastChild.remove(); box.insertAdjacentHTML("beforeend", rows(n, (n += 3)) + more()); };`;
  assert.equal((await names(script, 3)).length, 29);
});

test("the spare rows of a virtual list are left out", async () => {
  const script = `${virtual(0)} box.addEventListener("scroll", () => { const ahead = Math.floor(box.scrollTop / 60) + 15;
    if (ahead < 60) box.firstChild.insertAdjacentHTML("beforeend", rows(ahead, ahead + 1, () => "position:absolute;top:-9999px")); });`;
  assert.deepEqual(
    await names(script, 1),
    range(60, (n) => `row ${n}`),
  );
});

test("the pages of a virtual list that keeps its place come in order", async () => {
  const script = `${ROWS} let page = 0; box.innerHTML = '<div style="height:1200px;position:relative"></div>';
    (box.onscroll = () => { const first = Math.floor(box.scrollTop / 60);
      box.firstChild.innerHTML = rows(20 * page + first, 20 * page + Math.min(20, first + 6), (n) => "position:absolute;top:" + 60 * (n % 20) + "px"); })();
    next.onclick = () => { next.disabled = ++page === 2; box.onscroll(); };`;
  const { items } = await shown(`${BOX}<button id=next>Next</button>`, script, { scroll: 1, click: "#next" });
  assert.deepEqual(
    await items(".row", "b"),
    range(60, (n) => `row ${n}`),
  );
});

for (const lock of ["body { position: fixed !important }", "html, body { height: 100%; overflow: hidden }"]) {
  test(`a page that a notice locks with "${lock}" is scrolled`, async () => {
    const script = `${ROWS} let n = 20; list.innerHTML = rows(0, n);
      new IntersectionObserver(([end]) => end.isIntersecting && n < 60 && list.insertAdjacentHTML("beforeend", rows(n, (n += 20)))).observe(foot);`;
    const html = `<style>${lock} .row { height: 60px }</style><div id=list></div><p id=foot>End</p>`;
    assert.equal((await shown(html, script, { scroll: 5 })).find(".row").length, 60);
  });
}

const grid = (width) => `box.innerHTML = '<div style="width:2000px;height:720px;position:relative"></div>';
  box.onscroll = () => { const [left, top] = [Math.floor(box.scrollLeft / 200), Math.floor(box.scrollTop / 60)];
    const cells = (row) => Array.from({ length: 10 }, (_, n) => "<b>" + row + ":" + n + "</b>").slice(left, left + 1 + ${width} / 200);
    box.firstChild.innerHTML = [0, 1, 2, 3, 4, 5].map((n) => top + n).filter((row) => row < 12)
      .map((row) => '<p role=row style="position:absolute;top:' + 60 * row + 'px">' + cells(row).join(" ") + "</p>").join(""); };
  new ResizeObserver(box.onscroll).observe(box);`;
const CELLS = range(12, (row) => range(10, (n) => `${row}:${n}`));

test("a grid that draws only the columns in view gives whole rows, also in a tab", async () => {
  const rows = CELLS.map((row) => row.join("|"));
  const { texts, warnings } = await shown(BOX, grid("box.clientWidth"), { scroll: 1 });
  assert.deepEqual([texts("[role=row]"), warnings], [rows, []]);
  const inTab = `onclick = () => { onclick = null; ${grid("box.clientWidth")} }`;
  const { items } = await shown(`<button>Stock</button>${BOX}`, inTab, { scroll: 1, click: "button" });
  assert.deepEqual(
    await items("[role=row]", "b:first-child", "b:last-child"),
    range(12, (row) => `${row}:0|${row}:9`),
  );
});

test("a grid that cannot be made wider gives every cell, and says that its rows are in pieces", async () => {
  const { texts, warnings } = await shown(BOX, grid(600), { scroll: 1 });
  assert.deepEqual(new Set(texts("b")), new Set(CELLS.flat()));
  assert.match(warnings.join(), /in pieces/);
});

test("a grid that only puts other texts into its cells gives whole rows", async () => {
  const script = `box.innerHTML = '<p role=row style="width:2000px;height:400px"></p>';
    box.onscroll = () => { const row = box.firstChild, count = Math.min(10, Math.floor(box.clientWidth / 200));
      while (row.children.length < count) row.append(document.createElement("b"));
      [...row.children].forEach((cell, n) => (cell.textContent = "0:" + (n + Math.floor(box.scrollLeft / 200)))); };
    new ResizeObserver(box.onscroll).observe(box);`;
  assert.deepEqual((await shown(BOX, script, { scroll: 1 })).texts("b"), CELLS[0]);
});

test("a wide table on a page that changes by itself is not taken for such a grid", async () => {
  const script = `${ROWS} box.innerHTML = rows(0, 20, () => "width:2000px");
    setInterval(() => (clock.innerHTML = "<time>" + Date.now() + "</time>"), 90);`;
  assert.deepEqual((await shown(`${BOX}<p id=clock></p>`, script, { scroll: 1 })).warnings, []);
});
