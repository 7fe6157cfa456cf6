import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path/posix";
import { test } from "node:test";
import { GENERATED, ROOT, source } from "../../scripts/docs/markdown.ts";
import { PAGES } from "../../scripts/docs/pages.ts";
import { WARNING_CODES } from "../../shared/api/codes.ts";
import { codeBlocks, filesUnder, MANUAL, tokensOf } from "./manual.ts";

const MAX_WORDS = 25_000;
const SOURCES = ["shared", "cli", "functions", "infra", "bench", "scripts"]
  .flatMap(filesUnder)
  .filter((file) => /\.(tsx?|mjs)$/.test(file));

/** A page's links, and its anchors as GitHub names them. */
function outline(text) {
  const [links, anchors] = [[], new Set()];
  const tokens = tokensOf(text);
  for (const [index, { children }] of tokens.entries()) {
    links.push(...(children ?? []).flatMap((child) => child.attrGet("href") ?? child.attrGet("src") ?? []));
    if (tokens[index - 1]?.type !== "heading_open") continue;
    const words = children.map(({ content }) => content).join("");
    anchors.add(
      words
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
  }
  return { links: links.filter((link) => !/^https?:/.test(link)), anchors };
}

function brokenLinks(pages) {
  const outlines = new Map([...pages].map(([file, text]) => [file, outline(text)]));
  return [...outlines].flatMap(([file, { links }]) =>
    links.flatMap((link) => {
      const [name, anchor] = link.split("#");
      const target = name ? path.join(path.dirname(file), name) : file;
      const isThere =
        anchor === undefined ? existsSync(new URL(target, ROOT)) : outlines.get(target)?.anchors.has(anchor);
      return isThere ? [] : `${file}: ${link}`;
    }),
  );
}

test("each generated page is current (`npm run docs` writes them)", () => {
  for (const [file, write] of Object.entries(PAGES)) assert.equal(MANUAL.get(file), write(), file);
});

test("every link and anchor in the manual leads somewhere", () => assert.deepEqual(brokenLinks(MANUAL), []));

test("a missing page, picture or anchor is found", () => {
  const text = "# A `b`, c\n\n[1](#a-b-c) [2](#none) [3](none.md) ![4](none.png) [5](package.json) `[6](code.md)`";
  assert.deepEqual(brokenLinks([["x.md", text]]), ["x.md: #none", "x.md: none.md", "x.md: none.png"]);
});

test("the README lists every page", () => {
  const { links } = outline(MANUAL.get("README.md"));
  assert.deepEqual(
    [...MANUAL.keys()].filter((file) => !links.includes(file)),
    ["README.md"],
  );
});

test("each page that the source names exists", () => {
  const named = SOURCES.flatMap((file) => source(file).match(/\bdocs\/[\w/-]+\.md/g) ?? []);
  assert.ok(named.length > 0);
  assert.deepEqual(
    named.filter((page) => !MANUAL.has(page)),
    [],
  );
});

test("each script, benchmark and test that the manual names exists", () => {
  const { scripts } = JSON.parse(source("package.json"));
  const named = (pattern) => [...[...MANUAL.values()].join("").matchAll(pattern)].map(([, name]) => name);
  assert.deepEqual(
    named(/npm run ([\w:]+)/g).filter((name) => !scripts[name]),
    [],
  );
  assert.deepEqual(
    named(/[` ]((?:bench|test|scripts)\/[\w./-]+)/g).filter((file) => !existsSync(new URL(file, ROOT))),
    [],
  );
});

test("each example file is shown in a guide as it is", () => {
  const blocks = [...MANUAL.values()].flatMap(codeBlocks);
  for (const file of filesUnder("examples").filter((name) => /\.(yaml|ts)$/.test(name))) {
    const shown = blocks.find(({ code }) => code.split("\n", 1)[0].endsWith(` ${file}`))?.code;
    assert.ok(shown && source(file).endsWith(shown.slice(shown.indexOf("\n") + 1)), file);
  }
});

test("each warning that a check gives has its meaning in shared/api/codes.ts", () => {
  const checks = SOURCES.filter((file) => /warnings(\/|\.ts$)/.test(file))
    .map(source)
    .join("");
  const codes = [...checks.matchAll(/\bcode(?::| =) "([a-z\d-]+)"/g)].map(([, code]) => code);
  assert.ok(codes.length > 20);
  assert.deepEqual(
    codes.filter((code) => !WARNING_CODES[code]),
    [],
  );
});

test("the written pages stay short enough to read", () => {
  const words = [...MANUAL.values()]
    .filter((text) => !text.startsWith(GENERATED))
    .join(" ")
    .match(/\S+/g).length;
  assert.ok(words <= MAX_WORDS, `${words} words`);
});
