// Pages that must be scrolled and clicked, in a real browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { bundled, range, shown } from "./shown.ts";
import { js } from "./support.ts";

const { resolve } = createRequire(import.meta.url);

test("every row of DataTables is read, by Next or by the pages' numbers, and Markdown has one table", async () => {
  const rows = range(57, (n) => [`Keeper ${String(n).padStart(2, "0")}`, ["Oslo", "Bergen"][n % 2], String(n % 7)]);
  const routes = { "/table.js": js(readFileSync(resolve("datatables.net"))) };
  const html = '<main><h1>Staff</h1><table id="t"></table></main><script src="/table.js"></script>';
  const script = `new DataTable("#t", { data: ${JSON.stringify(rows)}, columns: ["Name", "Town", "Boats"].map((title) => ({ title })) })`;
  for (const click of [".dt-paging-button.next", ".dt-paging-button"]) {
    const { texts, items, warnings, markdown } = await shown(html, script, { click }, routes);
    assert.deepEqual(
      [texts("#t tbody tr"), texts("#t thead tr"), warnings],
      [rows.map((row) => row.join("|")), ["Name|Town|Boats"], []],
    );
    assert.deepEqual(
      await items("#t tbody tr", "td:nth-child(2)"),
      rows.map(([, town]) => town),
    );
    assert.equal((await markdown()).match(/^\|/gm).length, 59);
  }
});

for (const [where, box, scroller] of [
  [
    "an element",
    "height:400px;overflow:auto",
    "getScrollElement: () => box, observeElementRect: v.observeElementRect, observeElementOffset: v.observeElementOffset, scrollToFn: v.elementScroll",
  ],
  [
    "the window",
    "",
    "getScrollElement: () => window, observeElementRect: v.observeWindowRect, observeElementOffset: v.observeWindowOffset, scrollToFn: v.windowScroll",
  ],
]) {
  test(`every row of TanStack Virtual is read in ${where}, with Preact using its elements again`, async () => {
    const app = bundled(`import * as v from "@tanstack/virtual-core"; import { h, render } from "preact";
      const draw = (list) => render(h("div", { style: { position: "relative", height: list.getTotalSize() + "px" } },
        list.getVirtualItems().map(({ index, start }, slot) => h("div", {
          key: slot, class: "row", "data-index": index, ref: (row) => row && queueMicrotask(() => list.measureElement(row)),
          style: { position: "absolute", transform: "translateY(" + start + "px)", height: 40 + (index % 3) * 20 + "px" },
        }, h("div", null, "Buoy"), h("div", null, "no. " + index), h("div", null, index % 2 ? "red" : "green")))), box);
      const list = new v.Virtualizer({ count: 300, estimateSize: () => 45, onChange: draw, ${scroller} });
      list._didMount(); list._willUpdate(); draw(list);`);
    const html = `<div id="box" style="${box}"></div><script src="/app.js"></script>`;
    const { texts, warnings } = await shown(html, "", { scroll: 20 }, { "/app.js": app });
    assert.deepEqual([texts(".row"), warnings], [range(300, (n) => `Buoy|no. ${n}|${n % 2 ? "red" : "green"}`), []]);
  });
}

const BOX =
  '<div id="box" style="height:400px;overflow:auto"><div id="inner" style="height:2400px;position:relative"></div></div>';

test("a pool of rows that are moved by their style is read in the order in which it is shown", async () => {
  const script = `const pool = Array.from({ length: 12 }, () => inner.appendChild(document.createElement("p")));
    (box.onscroll = () => { for (let n = Math.floor(box.scrollTop / 40), end = Math.min(60, n + 12); n < end; n++)
      Object.assign(pool[n % 12], { textContent: "row " + n, style: "position:absolute;margin:0;top:" + n * 40 + "px" }); })();`;
  assert.deepEqual(
    (await shown(BOX, script, { scroll: 1 })).texts("#inner p"),
    range(60, (n) => `row ${n}`),
  );
});

test("rows that stay blank until the scrolling stops are waited for, and each one's control is clicked", async () => {
  const script = `let timer;
    const draw = (filled) => { const first = Math.floor(box.scrollTop / 200);
      inner.innerHTML = [0, 1, 2].map((n) => first + n).filter((n) => n < 12).map((n) => '<div class="row" style="position:absolute;top:' + n * 200 + 'px">' +
        (filled ? "<b>row " + n + '</b><button onclick="this.outerHTML = \\'<i>note ' + n + '</i>\\'">More</button>' : "") + "</div>").join(""); };
    draw(true);
    box.onscroll = () => { draw(false); clearTimeout(timer); timer = setTimeout(draw, 150, true); };`;
  const { texts } = await shown(BOX, script, { scroll: 1, click: "button" });
  assert.deepEqual(texts(".row :is(b, i)"), range(12, (n) => [`row ${n}`, `note ${n}`]).flat());
});

test("scroll counts how often a feed grows, and not the lazy sections above it", async () => {
  const html = `${'<section style="min-height:900px"></section>'.repeat(4)}<ul id="feed"></ul><footer id="end">End</footer>`;
  const script = `let n = 0;
    const seen = new IntersectionObserver((all) => all.forEach(({ target, isIntersecting }) => {
      if (isIntersecting && target === end) setTimeout(() => feed.insertAdjacentHTML("beforeend", '<li style="height:2000px">post ' + n++), 100);
      else if (isIntersecting) target.innerHTML ||= '<h2 style="height:950px">part ' + [...document.querySelectorAll("section")].indexOf(target);
    }));
    document.querySelectorAll("section, footer").forEach((each) => seen.observe(each));`;
  const { texts } = await shown(html, script, { scroll: 3 });
  assert.deepEqual([texts("h2"), texts("li")], [range(4, (n) => `part ${n}`), range(3, (n) => `post ${n}`)]);
});

test("equal rows of one state all stay, and one that comes back is there once", async () => {
  const script = `const pages = [["pinned", "tea", "tea"], ["pinned", "rum", "gin"], ["pinned", "ale", "rum"]]; let n = 0;
    (next.onclick = () => (list.innerHTML = pages[n++ % 3].map((name) => '<div class="row"><span>' + name + "</span><em>Buy</em></div>").join("")))();`;
  const { texts, warnings } = await shown('<div id="list"></div><button id="next">Next</button>', script, {
    click: "#next",
  });
  assert.deepEqual([texts(".row span"), warnings], [["pinned", "tea", "tea", "rum", "gin", "ale"], []]);
});

test("a lone slide whose texts are replaced gives one item for each", async () => {
  const html =
    '<main><h1>Rooms</h1><div class="slide"><h2 id="a"></h2><p id="b"></p><small>a night</small></div><button id="next">Next</button></main>';
  const script = `let n = 0; (next.onclick = () => { if (n < 3) [a.textContent, b.textContent] = ["Room " + n, 50 + n++]; })();`;
  const { texts } = await shown(html, script, { click: "#next" });
  assert.deepEqual([texts(".slide"), texts("h1")], [range(3, (n) => `Room ${n}|${50 + n}|a night`), ["Rooms"]]);
});

test("each page of each tab is read with its rows' details, where the app builds all anew", async () => {
  const script = `let [tab, page, open] = [0, 0, -1];
    function draw() {
      app.innerHTML = "<nav>" + [0, 1, 2].map((n) => '<a class="tab" onclick="tab = ' + n + '; page = 0; open = -1; draw()">Tab ' + n + "</a>").join("") + "</nav><ul>" +
        [0, 1].map((n) => "<li><b>item " + tab + page + n + '</b><button class="more" onclick="open = open === ' + n + " ? -1 : " + n + '; draw()">' +
          (open === n ? "Less</button><p>about " + tab + page + n + "</p>" : "More</button>")).join("") +
        '</ul><button class="next" onclick="page++; open = -1; draw()"' + (page ? " disabled" : "") + ">Next</button>";
    }
    draw();`.replaceAll("open", "opened");
  const { texts, items, warnings } = await shown('<div id="app"></div>', script, { click: ".tab, .more, .next" });
  const names = range(12, (n) => `${n >> 2}${(n >> 1) & 1}${n & 1}`);
  assert.deepEqual(
    [texts("li b"), texts("li p"), warnings],
    [names.map((n) => `item ${n}`), names.map((n) => `about ${n}`), []],
  );
  assert.deepEqual(
    await items("li", "b", "p"),
    names.map((n) => `item ${n}|about ${n}`),
  );
});

test("a clock neither doubles its row nor keeps a dead control clicked", async () => {
  const script = `let [left, lots] = [500, 0];
    const add = () => list.insertAdjacentHTML("beforeend", "<li><b>lot " + lots++ + '</b><span class="left">' + left + " s</span>");
    add(); add();
    setInterval(() => { left--; for (const each of document.querySelectorAll(".left")) each.textContent = left + " s"; }, 300);
    more.onclick = () => fetch("/more").then(() => setTimeout(() => lots < 4 && add(), 400));`;
  const { texts, asked } = await shown(
    '<ul id="list"></ul><button id="more">More</button>',
    script,
    { click: "#more" },
    { "/more": "" },
  );
  assert.deepEqual([texts("li b"), asked.length], [range(4, (n) => `lot ${n}`), 3]);
});

test("a click may unmask a row's text, bring rows that only an id tells apart, or take its time", async () => {
  const firms = range(
    2,
    (n) => `<li><b>firm ${n}</b><i>hidden</i><button onclick="this.previousSibling.innerText = 555${n}">Show</button>`,
  );
  assert.deepEqual((await shown(firms.join(""), "", { click: "button" })).texts("li i"), ["5550", "5551"]);
  const script = `let n = 0; const draw = () => { list.innerHTML = '<li data-id="' + n + '">Five stars'; next.disabled = n++ === 1; };
    draw(); next.onclick = () => setTimeout(draw, 1400);`;
  const { find } = await shown('<ul id="list"></ul><button id="next">Next</button>', script, { click: "#next" });
  assert.deepEqual(
    find("li").map(({ attribs }) => attribs["data-id"]),
    ["0", "1"],
  );
});

test("a rule with no `each` gives one item of a page with tabs, and its values stood together", async () => {
  const html = '<h1>Lamp</h1><b id="price">10</b><p><button class="on">red</button><button>blue</button></p>';
  const script = `const all = [...document.querySelectorAll("button")];
    all.forEach((one, n) => (one.onclick = () => {
      for (const other of all) other.className = other === one ? "on" : "";
      price.textContent = 10 + n; }));`;
  const { items } = await shown(html, script, { click: "button" });
  assert.deepEqual(await items(undefined, "h1", "#price", ".on"), ["Lamp|10|red"]);
  assert.deepEqual(await items("body", "h1", "#price", ".on"), ["Lamp|10|red", "Lamp|11|blue"]);
});

test("each row of an accordion is one item, whether it is changed or built anew", async () => {
  const titles = ["Shipping", "Can I pay later?", "What do I do if my parcel has not come?"];
  for (const rebuilds of [false, true]) {
    const script = `function draw(open) {
        if (${rebuilds} || !faq.innerHTML)
          faq.innerHTML = ${JSON.stringify(titles)}.map((title) => "<section><button>" + title + "</button></section>").join("");
        [...faq.children].forEach((row, n) => {
          row.querySelector("p")?.remove();
          if (n === open) row.insertAdjacentHTML("beforeend", "<p>Answer " + n);
          row.firstChild.onclick = () => draw(n === open ? -1 : n);
        });
      }
      draw(-1);`;
    const { items, texts } = await shown('<div id="faq"></div>', script, { click: "button" });
    const expected = titles.map((title, n) => `${title}|Answer ${n}`);
    assert.deepEqual([await items("section", "button", "p"), texts("section")], [expected, expected]);
  }
});

test("each term of a list whose terms open one at a time is one item", async () => {
  const terms = ["Keel", "Mast", "Oar"];
  const script = `document.querySelectorAll("dt").forEach((term, n) => (term.onclick = () =>
    document.querySelectorAll("dd").forEach((each, at) => (each.textContent = at === n ? "Meaning " + n : ""))));`;
  const { items } = await shown(`<dl>${terms.map((term) => `<dt>${term}<dd>`).join("")}</dl>`, script, { click: "dt" });
  assert.deepEqual(
    await items("dt", ":scope", "+ dd"),
    terms.map((term, n) => `${term}|Meaning ${n}`),
  );
});

test("rows that differ only in a picture or a film are each read", async () => {
  const list =
    '<div id="box" style="height:200px;overflow:auto"><div id="v" style="height:800px;position:relative"></div></div>';
  const draw = `(box.onscroll = () => { const top = Math.min(14, Math.floor(box.scrollTop / 40));
    v.innerHTML = [0, 1, 2, 3, 4, 5].map((n) => top + n).map((n) =>
      '<p style="position:absolute;margin:0;top:' + 40 * n + 'px"><img src="/' + n + '.jpg"> Download</p>').join(""); })()`;
  assert.deepEqual(
    await (await shown(list, draw, { scroll: 1 })).items("#v p", "img@src"),
    range(20, (n) => `http://site.test/${n}.jpg`),
  );
  const turn = `let n = 0; (go.onclick = () => n < 3 && (v.innerHTML = '<video src="/' + n++ + '.mp4"></video>'))()`;
  const films = await shown('<div id="v"></div><button id="go">Next</button>', turn, { click: "#go" });
  assert.deepEqual(
    await films.items("video", "@src"),
    range(3, (n) => `http://site.test/${n}.mp4`),
  );
});

test("a sentence or a link that a row's control replaces stays in the page, and the item has the new one", async () => {
  const rows = range(2, (n) => `<li><b>Row ${n}</b><p>Guten Tag, Welt</p><a href="/${n}">Translate</a></li>`);
  const script = `for (const link of document.links) link.onclick = (event) => {
    event.preventDefault(); link.previousSibling.textContent = "Good day, world"; link.href = "/undo"; };`;
  const { items, find, markdown } = await shown(`<ul>${rows.join("")}</ul>`, script, { click: "a" });
  assert.deepEqual(await items("li", "b", "p"), ["Row 0|Good day, world", "Row 1|Good day, world"]);
  assert.equal(find('a[href="/0"], a[href="/1"]').length, 2);
  assert.match(await markdown(), /Good day, world.*Guten Tag, Welt/s);
});

test("a page that shows too much is left with what it has", async () => {
  const script = 'let n = 0; next.onclick = () => (out.innerHTML = "<li hidden>" + n++ + "x".repeat(3e6))';
  const { find, warnings } = await shown('<ul id="out"></ul><button id="next">Next</button>', script, {
    click: "#next",
  });
  assert.deepEqual([find("li").length, warnings], [4, ["it was left once it had shown 12000000 characters of HTML"]]);
});

test("a click is trusted, and one on a covered control does not hit what covers it", async () => {
  const html = '<button id="b">More</button><p id="out"></p>';
  const script = 'b.onpointerup = ({ isTrusted }) => (out.textContent = "trusted: " + isTrusted)';
  assert.deepEqual((await shown(html, script, { click: "#b" })).texts("#out"), ["trusted: true"]);
  const cover = `<div style="position:fixed;inset:0" onclick="fetch('/agree')"></div>`;
  const { texts, asked } = await shown(html + cover, script, { click: "#b" });
  assert.deepEqual([texts("#out"), asked], [["trusted: false"], []]);
});

test("Markdown has what some state showed and what a control opens, and not what stayed hidden", async () => {
  const html = `<style>.off { display: none } .veiled { visibility: hidden }</style><main><h1>Lamp</h1><p>It is in stock, and is sent today.</p>
    <p class="off">Sold out.</p><p class="veiled">Try again.</p><button id="b">Size</button><div id="x" class="off"><p>Nine inches.</p></div>
    <h2><button aria-expanded="false">Care</button></h2><div class="off"><p>Wipe it dry.</p></div>
    <a href="#terms">Terms</a><div id="terms" class="off"><p>Thirty days.</p></div><details><summary>Oil</summary><p>Paraffin.</p></details>
    <p class="veiled" style="margin-top:2000px">It fades in.</p></main>`;
  const markdown = await (await shown(html, 'b.onclick = () => x.classList.toggle("off")', { click: "#b" })).markdown();
  assert.match(markdown, /in stock.*Nine inches.*Wipe it dry.*Thirty days.*Paraffin.*fades in/s);
  assert.doesNotMatch(markdown, /Sold out|Try again/);
});

test("a skeleton, aria-busy and Loading are waited for, and one that stays is named", async () => {
  for (const html of [
    '<div class="CardSkeleton" style="height:40px"></div>',
    '<p aria-busy="true">Old</p>',
    "<p>Loading prices...</p>",
  ]) {
    const script = 'let n = 0; setInterval(() => ++n === 5 && (view.innerHTML = "<h1>Here</h1>"), 300)';
    assert.deepEqual((await shown(`<main id="view">${html}</main>`, script)).texts("h1"), ["Here"], html);
  }
  assert.deepEqual((await shown("<p>Loading…</p>", "")).warnings, ["it still showed that it was loading"]);
  assert.deepEqual((await shown("<h2>Loading</h2><table><td>Loading</table><code>Loading…</code>", "")).warnings, []);
});

test("the DOM has frames with no address, closed trees, the controls' values, and a script's own nesting and rules", async () => {
  const html = `<iframe id="f"></iframe><iframe sandbox srcdoc="<p>boxed</p>"></iframe><iframe src="/other"></iframe><x-a></x-a>
    <input id="i" value="0"><input id="p" type="password"><input id="c" type="checkbox"><select id="s"><option selected>a<option>b</select>
    <textarea id="t">old</textarea><svg viewBox="0 0 1 1"><linearGradient/><title>a &lt; b</title></svg><template><u>inert</u></template>`;
  const script = `f.contentDocument.write("<p>written</p>"); f.contentDocument.close();
    document.querySelector("x-a").attachShadow({ mode: "closed" }).innerHTML = "<p>closed</p>";
    [i.value, p.value, c.checked, s.value, t.value] = ["1", ["sec", "ret"].join(""), true, "b", "</textarea>new"];
    let parent = document.body;
    for (const name of ["a", "a", "h1", "h2", "tr", "td"]) parent = parent.appendChild(document.createElement(name));
    parent.append("deep");
    const sheet = new CSSStyleSheet(); sheet.replaceSync("p { order: " + 7 + " }"); document.adoptedStyleSheets = [sheet];`;
  const { texts, find, dom } = await shown(html, script, {}, { "/other": "<p>other</p>" });
  assert.deepEqual(["p", "option[selected]", "textarea", "a > a > h1 > h2 > tr > td", "svg title"].map(texts), [
    ["written", "boxed", "closed"],
    ["b"],
    ["</textarea>new"],
    ["deep"],
    ["a < b"],
  ]);
  assert.deepEqual(
    [find("#i[value='1'], #c[checked], iframe[src]").length, find("svg")[0].attribs.viewBox],
    [3, "0 0 1 1"],
  );
  assert.match(dom.html, /order: 7/);
  assert.doesNotMatch(dom.html, /secret/);
});

test("a closed tree in a frame with no address is in the DOM", async () => {
  const script = `f.contentDocument.body.innerHTML = "<x-a></x-a>";
    f.contentDocument.querySelector("x-a").attachShadow({ mode: "closed" }).innerHTML = "<p>inside</p>"`;
  assert.deepEqual((await shown('<iframe id="f"></iframe>', script)).texts("p"), ["inside"]);
});

test("a screenshot covers an element that scrolls, whether or not its height is the window's", async () => {
  for (const height of ["100vh", "500px"]) {
    const html = `<main style="position:fixed;top:0;width:100%;height:${height};overflow:auto"><div style="height:3000px"></div></main>`;
    const { screenshot } = await shown(html, "", { screenshot: true });
    assert.ok(screenshot.readUInt32BE(20) >= 3000);
  }
  assert.deepEqual((await shown("<p id=p></p>", "p.textContent = innerHeight")).texts("p"), ["800"]);
});

test("a password or a key is not stored, though it is copied to the attribute or shown by a click", async () => {
  const html =
    '<input id="a" type="password"><input id="b" type="password"><input name="api_key"><button>Show</button>';
  const script = `for (const input of document.querySelectorAll("input")) input.value = "sec" + "ret";
    a.setAttribute("value", a.value); onclick = () => (b.type = "text");`;
  assert.doesNotMatch((await shown(html, script, { click: "button" })).dom.html, /secret/);
});

test("a lone record with no heading is a new one when only its name changes", async () => {
  const html = '<div class="card"><b id="who">Ann</b><span>Oslo</span><i>Sales</i></div><button>Next</button>';
  const script = 'const rest = ["Bob", "Cy"]; onclick = () => (who.textContent = rest.shift() ?? "Cy")';
  const { texts } = await shown(html, script, { click: "button" });
  assert.deepEqual(texts(".card"), ["Ann|Oslo|Sales", "Bob|Oslo|Sales", "Cy|Oslo|Sales"]);
});

for (const [name, animate] of Object.entries({
  "a transition": `list.style.opacity = 0; list.ontransitionend = () => list.style.opacity === "0" && turn()`,
  "an animation": "list.animate({ opacity: [1, 0] }, 400).finished.then(turn)",
  "a script's own steps": `let step = 0; const id = setInterval(() => {
    list.style.marginLeft = ++step + "px";
    if (step === 50) clearInterval(id), turn();
  }, 13)`,
  "an animation under a new label": `label.textContent = "Page " + (page + 2); list.animate({ opacity: [1, 0] }, 400).finished.then(turn)`,
})) {
  test(`rows that Next shows only after ${name} are all read`, async () => {
    const { texts, warnings } = await shown(
      `<p id=label>Page 1</p><ul id=list style="transition: opacity .4s"></ul><button id=next>Next</button>`,
      `let page = -1;
      function turn() {
        next.disabled = ++page === 2;
        list.innerHTML = [0, 1].map((n) => "<li>Row " + (2 * page + n)).join("");
        list.style.opacity = 1;
      }
      turn();
      let clicks = 0;
      next.onclick = () => { if (clicks++ > page) document.body.append(document.createElement("hr")); ${animate} };`,
      { click: "button" },
    );
    assert.deepEqual([texts("li"), texts("hr"), warnings], [range(6, (n) => `Row ${n}`), [], []]);
  });
}

test("what an animation unveils as the page loads is in the Markdown", async () => {
  const style =
    "<style>@keyframes in { to { visibility: visible } } p { visibility: hidden; animation: in 0s .5s forwards }</style>";
  assert.match(await (await shown(`${style}<p>Unveiled</p>`, "")).markdown(), /Unveiled/);
});

test("a frame with no origin gives what it shows, and the page hears no message of ours", async () => {
  const html = `<iframe sandbox src="data:text/html;charset=utf-8,<p>café</p>"></iframe>
    <iframe src="data:text/html;base64,${btoa("<body><script>document.write('<p>written')</script>")}"></iframe>
    <iframe sandbox=allow-scripts srcdoc="<body><script>setTimeout(() => (document.body.innerHTML = '<p>built'))</script>"></iframe>`;
  const { texts } = await shown(html, `onmessage = () => document.body.append(document.createElement("p"))`);
  assert.deepEqual(texts("p"), ["café", "written", "built"]);
});

test("the browser, and not the markup, decides what is hidden", async () => {
  const html = `<style>.flex { display: flex } .block { display: block !important } .seen { visibility: visible }</style>
    <p hidden class=flex>One</p><p class=block style="color: red; display: none">Two</p><p hidden>No</p><p style="display: none">No</p>
    <div style="visibility: hidden"><p>No</p><p class=seen>Three</p></div><p style="margin-top: 2000px; visibility: hidden">Four</p>
    <p style="position: absolute; visibility: hidden">No</p><p hidden class=flex style="opacity: 0">No</p>
    <p hidden class=flex style="height: 0; overflow: hidden">No</p>`;
  const markdown = await (await shown(html, "")).markdown();
  assert.deepEqual(markdown.match(/One|Two|Three|Four|No\b/g), ["One", "Two", "Three", "Four"]);
});

const COVER = "position: fixed; inset: 0";
for (const [name, [style, start]] of Object.entries({
  "a banner's animation": ["", "splash.animate({ opacity: [1, 0] }, 600).finished.then(fill)"],
  "a splash screen's timer": [COVER, "setTimeout(fill, 2000)"],
  "a splash screen that a script fades": [
    COVER,
    "(function fade(at) { splash.style.opacity = 1 - at / 2000; at < 2000 ? requestAnimationFrame(fade) : fill() })(0)",
  ],
  "an interval": ["", "const id = setInterval(() => add() || clearInterval(id), 300)"],
})) {
  test(`rows that come after ${name} are read, though the page has text`, async () => {
    const script = `const add = () => list.appendChild(document.createElement("li")).append(list.children.length) ?? list.children.length < 5;
      function fill() { splash.remove(); while (add()); }
      ${start}`;
    const { texts, warnings } = await shown(`<p id=splash style="${style}">Welcome</p><ul id=list></ul>`, script);
    assert.deepEqual([texts("li"), warnings], [["1", "2", "3", "4", "5"], []]);
  });
}

test("a dialog that a click opens is in the Markdown, and one that opens by itself is not", async () => {
  const html = `<main><h1>Crew</h1><ul>${range(2, (n) => `<li><b>Sailor ${n}</b><button class=more data-n=${n}>Details</button>`).join("")}</ul></main>
    <div role=dialog><p>Take our newsletter.</p></div><dialog id=about></dialog>`;
  const script = `onclick = ({ target }) => {
    about.innerHTML = "<p>Born in 199" + target.dataset.n + ".</p><button>Close</button>"; about.show(); }`;
  const markdown = await (await shown(html, script, { click: ".more" })).markdown();
  assert.match(markdown, /Sailor 1.*Born in 1990.*Born in 1991/s);
  assert.doesNotMatch(markdown, /newsletter|Close/);
});

test("the template that a script copies for each row is no item, unless the rule names it", async () => {
  const script = `for (const name of ["Ann", "Bo"]) list.appendChild(pattern.content.firstChild.cloneNode(true)).firstChild.textContent = name`;
  const { items } = await shown("<ul id=list><template id=pattern><li><b>Name</b></li></template></ul>", script);
  assert.deepEqual([await items("li", "b"), await items("template", "b")], [["Ann", "Bo"], ["Name"]]);
});
