import { readdirSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { ROOT, source } from "../../scripts/docs/markdown.ts";

export const filesUnder = (folder) =>
  readdirSync(new URL(folder, ROOT), { recursive: true }).map((name) => `${folder}/${name.replaceAll("\\", "/")}`);

/** The text of each page, by its path. */
export const MANUAL = new Map(
  ["README.md", "CHANGELOG.md", ...filesUnder("docs").filter((file) => file.endsWith(".md"))].map((file) => [
    file,
    source(file),
  ]),
);

export const tokensOf = (text) => new MarkdownIt({ html: true }).parse(text, {});

export const codeBlocks = (text) =>
  tokensOf(text).flatMap(({ type, info, content }) => (type === "fence" ? { language: info, code: content } : []));
