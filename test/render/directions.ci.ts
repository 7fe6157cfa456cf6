// Lists that load more at another end than their bottom, in a real browser.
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
