// A stored DOM has its shadow trees flat. The copy declares them as trees again, so that their styles hold in them alone.
import { escapeAttribute } from "entities/escape";
import { SHADOW_MARK, SHEET_NUMBER } from "../syntax/built.ts";

const SHEET = new RegExp(`<style media="not all" ${SHEET_NUMBER}="(\\d+)">([^]*?)(?:</style>|$)`, "g");
const MARK = new RegExp(`<!--${SHADOW_MARK}(shadow|slot|fallback|sheet|end) ?([^\\s<>]*)-->`);
/** Each tree gets its own copy of a sheet. Past this, in one page, they go without. */
const MAX_STYLE_CHARACTERS = 64_000_000;

interface Tree {
  /** The host's own children, which its slots show. They belong to the `outer` tree. */
  given: string;
  outer?: Tree;
}

/** What has been written since a mark whose end is yet to come. */
interface Open {
  html: string;
  tree?: Tree;
  close(html: string): unknown;
}

const slotOf = (written: string): string =>
  `<slot${[...new URLSearchParams(written)]
    .flatMap(([name, value]) =>
      /^(?:name|slot|id|class|part|style|hidden)$/.test(name) ? ` ${name}="${escapeAttribute(value)}"` : [],
    )
    .join("")}>`;

export function withShadowTrees(dom: string): string {
  const sheets = new Map<string, string>();
  const [start = "", ...parts] = dom
    .replace(SHEET, (_, number, css) => {
      sheets.set(number, `<style>${css}</style>`);
      return "";
    })
    .split(MARK);
  const open: Open[] = [{ html: start, close() {} }];
  const top = (): Open => open.at(-1) as Open;
  const close = (): void => {
    const last = open.pop() as Open;
    last.close(last.html);
  };
  let styles = 0;
  for (let at = 0; at < parts.length; at += 3) {
    const [mark = "", detail = "", text = ""] = parts.slice(at, at + 3);
    const around = top();
    const { tree } = around;
    if (mark === "shadow") {
      const own = { given: "", outer: tree };
      const close = (html: string) => (around.html += `<template shadowrootmode="open">${html}</template>${own.given}`);
      open.push({ html: "", tree: own, close });
    } else if (mark === "slot" && tree) {
      around.html += `${slotOf(detail)}</slot>`;
      open.push({ html: "", tree: tree.outer, close: (html) => (tree.given += html) });
    } else if (mark === "fallback") {
      open.push({ html: "", tree, close: (html) => (around.html += `${slotOf(detail)}${html}</slot>`) });
    } else if (mark === "sheet") {
      const sheet = sheets.get(detail) ?? "";
      styles += sheet.length;
      if (styles <= MAX_STYLE_CHARACTERS) around.html += sheet;
    } else if (mark === "end" && open.length > 1) close();
    top().html += text;
  }
  while (open.length > 1) close();
  return top().html;
}
