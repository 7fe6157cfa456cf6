import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "cheerio";
import fc from "fast-check";
import { MAX_ELEMENTS, parseDom } from "../../shared/html/tree/dom.ts";

test("within its limits the tree is parse5's own, also for content astray in tables", () => {
  const piece = fc.constantFrom(
    "<table>",
    "</table>",
    "<tr>",
    "<td>",
    "<b>",
    "</b>",
    "<p>",
    "<a x=1 x=2>",
    "<noscript>",
    "x",
    " ",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 15, size: "max" }), (parts) => {
      const text = parts.join("");
      assert.equal(load(parseDom(text).root).html(), load(text, { scriptingEnabled: false }).html());
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("markup past the deepest level is kept, side by side", () => {
  const $ = load(parseDom("<div>x".repeat(2000)).root);
  assert.deepEqual([$("div").length, $("div").last().parents().length], [2000, 512]);
});

test("a small page that unfolds into too many elements is cut, with a warning", () => {
  // Each paragraph opens all of these again.
  const open = Array.from({ length: 400 }, (_, n) => `<b id=${n}>`).join("");
  const { warning } = parseDom(`<p>${open}${"<p>x".repeat(5000)}`);
  assert.equal(warning, `only the first ${MAX_ELEMENTS} elements were read`);
});

test("markup that has the parser copy attributes over and over is cut, with a warning", () => {
  const attributes = Array.from({ length: 900 }, (_, n) => `a${n}`).join(" ");
  const bold = Array.from({ length: 200 }, (_, n) => `<b ${attributes} z=${n}>`).join("");
  assert.match(parseDom(bold).warning, /too tangled/);
});

test("a CDN's stand-ins for e-mail addresses are turned back, and broken ones stay", () => {
  const veiled = (text) => Buffer.from([0x5c, ...Buffer.from(text).map((byte) => byte ^ 0x5c)]).toString("hex");
  const link = "/cdn-cgi/l/email-protection";
  const broken = `<i data-cfemail="5cz1">x</i><a href="${link}#5c">y</a>`;
  const page = `<p>npm i <a href="${link}" data-cfemail="${veiled("knots@2.4.1")}">[email&#160;protected]</a> -g</p>
    <a href="${link}#${veiled("zoë@a.test?cc=b&amp;body=c")}"><span data-cfemail="${veiled("<b>@a.test")}">x</span></a>`;
  const $ = load(parseDom(`${page}<div>${broken}</div>`).root);
  assert.deepEqual(
    [$("p").contents().length, $("p").html(), $("a").attr("href"), $("a").html(), $("div").html()],
    [1, "npm i knots@2.4.1 -g", "mailto:zoë@a.test?cc=b&body=c", "&lt;b&gt;@a.test", broken],
  );
});
