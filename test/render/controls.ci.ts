// Controls that take more than one plain click, in a real browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { range, shown } from "./shown.ts";

const ROWS = `const rows = (from, to, row) => Array.from({ length: to - from }, (_, n) => row(from + n)).join("");`;

test("each option of a menu is chosen, or just the one that is named", async () => {
  const html = "<select id=town><option>Oslo<option>Bergen<option disabled>Rome<option>Riga</select><ul id=list></ul>";
  const script = `${ROWS} (town.onchange = () => (list.innerHTML = rows(0, 2, (n) => "<li><b>" + town.value + n + "</b></li>")))();`;
  const names = async (click) => (await (await shown(html, script, { click })).items("li", "b")).join(" ");
  assert.equal(await names("select"), "Oslo0 Oslo1 Bergen0 Bergen1 Riga0 Riga1");
  assert.equal(await names("option:last-child"), "Oslo0 Oslo1 Riga0 Riga1");
});

test("a click that only closes the dialog of the row before is made again", async () => {
  const html = `<ul id=list></ul><div id=cover hidden style="position: fixed; inset: 0"></div>`;
  const script = `${ROWS} list.innerHTML = rows(0, 4, (n) => "<li><b>Person " + n + "</b><button value=" + n + ">Details</button></li>");
    list.onclick = ({ target }) => { cover.hidden = !cover.hidden;
      if (!cover.hidden) cover.innerHTML = "<p><i>Born in 199" + target.value + "</i></p>"; };`;
  assert.deepEqual(
    await (await shown(html, script, { click: "button" })).items("#cover p", "i"),
    range(4, (n) => `Born in 199${n}`),
  );
});

test("rows that have no word of their own are opened before Next takes them away", async () => {
  const script = `${ROWS} let page = 0;
    const draw = () => (list.innerHTML = rows(4 * page, 4 * page + 4, (n) =>
      "<li><b>" + ["S", "M", "L", "XL"][n >> 1] + "</b><u>" + ["red", "blue"][n % 2] + "</u><button aria-expanded=false value=" + n + "></button></li>"));
    list.onclick = ({ target }) => { target.ariaExpanded = "true"; target.insertAdjacentHTML("afterend", "<i>" + target.value + " left</i>"); };
    next.onclick = () => { next.disabled = ++page === 1; draw(); };
    draw();`;
  const { items } = await shown("<ul id=list></ul><button id=next>Next</button>", script, { click: "button" });
  assert.deepEqual(
    await items("li", "i"),
    range(8, (n) => `${n} left`),
  );
});

test("a Next above and below its list waits until the page has been scrolled over", async () => {
  const pager = "<nav><span></span><button>Next</button></nav>";
  const script = `${ROWS} let page = 0;
    function draw(count) {
      list.innerHTML = rows(10 * page, 10 * page + count, (n) => "<li style=height:400px><b>row " + n + "</b></li>");
      for (const label of document.querySelectorAll("nav span")) label.textContent = "Page " + (page + 1);
    }
    onscroll = () => scrollY > 1000 && list.children.length === 5 && draw(10);
    onclick = () => page < 2 && (page++, scrollTo(0, 0), draw(5));
    draw(5);`;
  const { items } = await shown(`${pager}<ul id=list></ul>${pager}`, script, { click: "button", scroll: 10 });
  assert.deepEqual(
    await items("li", "b"),
    range(30, (n) => `row ${n}`),
  );
});
