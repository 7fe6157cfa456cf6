// Renders a page in a real browser, and reads what is stored of it.
import assert from "node:assert/strict";
import { after } from "node:test";
import { buildSync } from "esbuild";
import { createRenderer } from "../../shared/browser/browser.ts";
import { Markup } from "../../shared/extract/fields/css.ts";
import { extractItems } from "../../shared/extract/items.ts";
import { toMarkdown } from "../../shared/markdown/markdown.ts";
import { jobFor, js } from "./support.ts";

const renderer = createRenderer({ tabs: 1 });
after(() => renderer.close());
const MENU = `<header>${"Words of its own. ".repeat(10)}</header>`;
export const range = (count, name = (n) => n) => Array.from({ length: count }, (_, n) => name(n));
export const bundled = (contents) =>
  js(
    buildSync({ stdin: { contents, resolveDir: import.meta.dirname }, bundle: true, write: false }).outputFiles[0].text,
  );

/** `texts` gives those of a selector's matches in the stored DOM, with a bar between the parts of each. */
export async function shown(html, script, options, routes) {
  const job = jobFor(`<meta charset=utf-8>${MENU}${html}<script>${script}</script>`, routes, options);
  const result = await renderer.render(job);
  assert.ok(result.dom, JSON.stringify(result));
  const document = { url: job.url, contentType: "text/html; charset=utf-8", body: Buffer.from(result.dom.html) };
  const markup = new Markup(document);
  const partsOf = (node) => (node.type === "text" ? node.data.trim() || [] : (node.children ?? []).flatMap(partsOf));
  const find = (selector) => markup.find(markup.root, selector);
  const texts = (selector) => find(selector).map((node) => partsOf(node).join("|"));
  const items = async (each, ...fields) =>
    (await extractItems({ extract: [{ each, fields: { ...fields } }] }, document)).items.map((line) =>
      Object.values(JSON.parse(line)).slice(0, -1).join("|"),
    );
  return {
    ...result,
    asked: job.asked,
    find,
    texts,
    items,
    markdown: async () => (await toMarkdown(document)).markdown,
  };
}
