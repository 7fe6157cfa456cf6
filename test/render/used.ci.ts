// Pages that are clicked or have shadow trees, from the crawl to what is made of it later.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../dashboard/browser.ts";
import { scratchCli } from "../support/cli.ts";
import { serveSite } from "../support/site.ts";

const TEXT = `<p>${"Words of its own. ".repeat(10)}</p>`;
const page = (html, script) => `<!doctype html><meta charset=utf-8>${TEXT}${html}<script>${script}</script>`;
const own = ({ _url, ...item }) => item;

test("each lone record is an item, in the crawl and from what is stored, and is whole in the Markdown", async (t) => {
  const boats = [
    { name: "Alba", note: null, parts: ["mast", "keel"] },
    { name: "Alba", note: "refitted", parts: ["mast", "keel"] },
    { name: "Brisa", note: null, parts: ["mast", "oar"] },
    { name: "Alba", note: null, parts: ["mast", "oar"] },
    { name: "Cora", note: "for sale", parts: ["sail"] },
  ];
  const script = `const boats = ${JSON.stringify(boats)}; let n = 0;
    (go.onclick = () => { const { name, note, parts } = boats[n++];
      boat.innerHTML = "<h1>Register</h1><h2>" + name + "</h2>" + (note ? "<em>" + note + "</em>" : "") +
        "<table>" + parts.map((part) => "<tr><th>Part<td>" + part).join("") + "</table>";
      if (n === boats.length) go.remove(); })();`;
  const web = await serveSite(t, {
    "/": page('<main><div id="boat"></div><button id="go">Nesaf</button></main>', script),
  });
  const cli = scratchCli(t);
  const spec = { seeds: [`${web.origin}/`], render: { click: "#go" } };
  const extract = [{ each: "#boat", fields: { name: "h2", note: "em", parts: ["td"] } }];
  await cli.ok("crawl", cli.write("spec.json", { ...spec, extract }));
  assert.deepEqual((await cli.exported("items")).map(own), boats);
  const later = cli.write("later.json", {
    ...spec,
    extract: [{ each: "#boat", fields: { name: "h2", note: "em", last: "tr:last-child td" } }],
  });
  assert.deepEqual(
    (await cli.exported("items", "--spec", later)).map(own),
    boats.map(({ name, note, parts }) => ({ name, note, last: parts.at(-1) })),
  );
  const [{ markdown }] = await cli.exported("markdown");
  assert.match(markdown, /Alba.*refitted.*keel.*Brisa.*oar.*Cora.*for sale.*sail/s);
});

test("a mirror has the styles of shadow trees, and they hold in those alone", async (t) => {
  const html = `<style>u { color: rgb(9, 9, 9) }</style><x-card><b slot="top">given</b>plain</x-card><x-card></x-card><i>outside</i>`;
  const script = `const sheet = new CSSStyleSheet();
    sheet.replaceSync(":host { display: block; order: 3 } i { color: rgb(1, 2, 3); background: url(/dot.svg) }");
    for (const card of document.querySelectorAll("x-card")) {
      const root = card.attachShadow({ mode: "closed" });
      root.adoptedStyleSheets = [sheet];
      root.innerHTML = '<style>::slotted(b) { color: rgb(4, 5, 6) }</style><slot name="top">none</slot><i>inside</i><u>line</u><x-box><slot></slot></x-box>';
      root.querySelector("x-box").attachShadow({ mode: "open" }).innerHTML = "<style>q { color: rgb(7, 8, 9) }</style><q><slot></slot></q>";
    }`;
  const dot = { type: "image/svg+xml", body: '<svg xmlns="http://www.w3.org/2000/svg"/>' };
  const web = await serveSite(t, { "/": page(html, script), "/dot.svg": dot });
  const cli = scratchCli(t);
  await cli.ok("crawl", `${web.origin}/`, "--render", "--assets");
  await cli.ok("export", "mirror", "--to", "copy");
  assert.equal((await cli.ok("cat", `${web.origin}/`, "--rendered")).stdout.match(/order: 3; /g).length, 1);

  const browser = await launchChromium();
  t.after(() => browser.close());
  const tab = await browser.newPage({ offline: true });
  await tab.goto(pathToFileURL(path.join(cli.dir, "copy/index.html")).href);
  await tab.waitForSelector("x-card");
  const styles = (selector, name) =>
    tab.locator(selector).evaluateAll((all, key) => all.map((each) => getComputedStyle(each)[key]), name);
  assert.deepEqual(await styles("x-card", "order"), ["3", "3"]);
  assert.deepEqual((await styles("i", "color")).sort(), ["rgb(0, 0, 0)", "rgb(1, 2, 3)", "rgb(1, 2, 3)"]);
  assert.deepEqual(await styles("b", "color"), ["rgb(4, 5, 6)"]);
  assert.deepEqual(await styles("u", "color"), ["rgb(0, 0, 0)", "rgb(0, 0, 0)"]);
  assert.deepEqual(await styles("q", "color"), ["rgb(7, 8, 9)", "rgb(7, 8, 9)"]);
  assert.match((await styles("x-card i", "backgroundImage"))[0], /^url\("file:.*dot\.svg/);
  const plain = await tab.evaluate(
    () => document.querySelector("x-card").lastChild.assignedSlot.assignedSlot.parentNode.localName,
  );
  assert.equal(plain, "q");
});

test("a member's unknown control posts nothing new, unless allowActions names it, and paging by POST goes on", async (t) => {
  const script = `let n = 0;
    const load = () => fetch("/rpc", { method: "POST", body: JSON.stringify({ op: 1, page: n++ }) })
      .then((reply) => reply.text()).then((rows) => rows && (list.innerHTML = rows));
    load(); go.onclick = load;
    zap.onclick = () => setTimeout(() => fetch("/rpc", { method: "POST", body: JSON.stringify({ op: 2, page: 0 }) }), 200);`;
  const ops = [];
  const web = await serveSite(t, {
    "/": page('<a role="button" id="zap">Zap</a><ul id="list"></ul><button id="go">Nesaf</button>', script),
    "/rpc": ({ body }) => {
      const { op, page: n } = JSON.parse(body);
      ops.push(op);
      return n < 3 ? `<li>row ${n}` : "";
    },
  });
  const cli = scratchCli(t);
  const spec = {
    seeds: [`${web.origin}/`],
    headers: { authorization: "Bearer a-members-key" },
    render: { click: "#zap, #go" },
    extract: [{ fields: { rows: ["li"] } }],
  };
  await cli.ok("crawl", cli.write("spec.json", spec));
  assert.deepEqual([(await cli.exported("items"))[0].rows, ops.includes(2)], [["row 0", "row 1", "row 2"], false]);
  assert.match((await cli.exported("pages"))[0].warning, /unknown control.*allowActions/);
  await cli.ok("crawl", cli.write("spec.json", { ...spec, allowActions: ["**/rpc"] }));
  assert.ok(ops.includes(2));
});

test("a member's Next may post for a page of a list, but not send a step of a form", async (t) => {
  const script = `const post = (url, body) => fetch(url, { method: "POST", body }).then((reply) => reply.text());
    let n = 1;
    rows.onclick = async () => (list.innerHTML = await post("/rows", JSON.stringify({ cursor: "c" + n++ })) || list.innerHTML);
    step.onclick = () => post("/survey", "step=1&answer=no");`;
  const html = '<ul id="list"><li>row c0</ul><button id="rows">Next</button><p><button id="step">Next</button>';
  const web = await serveSite(t, {
    "/": page(html, script),
    "/rows": ({ body, nth }) => (nth < 3 ? `<li>row ${JSON.parse(body).cursor}` : ""),
    "/survey": "saved",
  });
  const cli = scratchCli(t);
  const spec = {
    seeds: [`${web.origin}/`],
    headers: { authorization: "Bearer a-members-key" },
    render: { click: "button" },
    extract: [{ fields: { rows: ["li"] } }],
  };
  await cli.ok("crawl", cli.write("spec.json", spec));
  assert.deepEqual([(await cli.exported("items"))[0].rows, web.hits("/survey")], [["row c0", "row c1", "row c2"], 0]);
  assert.match((await cli.exported("pages"))[0].warning, /names no page.*allowActions/);
});
