// Plain text and Markdown files.
import type { BlockContent } from "mdast";
import { parse } from "yaml";
import { cleanTitle } from "../../html/syntax/title.ts";
import { decodeText } from "../../web/charset.ts";
import type { Document } from "../../web/types.ts";
import { descriptionOf, isoDate, languageTag } from "../blocks/metadata.ts";
import { printable } from "../blocks/nodes.ts";
import { writeBlocks } from "../blocks/write.ts";
import { type Converted, MAX_MARKDOWN_SOURCE } from "../markdown.ts";
import { Unconvertible } from "./formats.ts";

const FRONT_MATTER = /^---[ \t]*\n(.{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/s;

function readText(document: Document, encoding: string | undefined): { text: string; warning?: string } {
  const whole = decodeText(document, encoding).text;
  if (whole.slice(0, 1024).includes("\0")) throw new Unconvertible("broken", "it is not text");
  const text = printable(whole.slice(0, MAX_MARKDOWN_SOURCE).replace(/\r\n?|\f/g, "\n"));
  const isCut = whole.length > MAX_MARKDOWN_SOURCE;
  return { text, ...(isCut && { warning: `only the first ${MAX_MARKDOWN_SOURCE} characters were read` }) };
}

/** Columns and indented lines mean something only in a fixed width, so they become code. */
function blockOf(paragraph: string): BlockContent {
  const whole = paragraph.split("\n").map((line) => line.trimEnd());
  const margin = whole.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  const lines = whole.map((line) => line.slice(margin));
  const isLaidOut = lines.some((line, at) => /\S(?: {3}|\t)/.test(line) || (at > 0 && /^(?: {4}|\t)/.test(line)));
  if (isLaidOut) return { type: "code", value: lines.join("\n") };
  return { type: "paragraph", children: [{ type: "text", value: lines.map((line) => line.trim()).join("\n") }] };
}

export function textToMarkdown(document: Document, encoding?: string): Converted {
  const { text, ...rest } = readText(document, encoding);
  const paragraphs: string[][] = [[]];
  for (const line of text.split("\n")) {
    if (line.trim()) paragraphs.at(-1)?.push(line);
    else if (paragraphs.at(-1)?.length) paragraphs.push([]);
  }
  const blocks = paragraphs.filter((lines) => lines.length > 0).map((lines) => blockOf(lines.join("\n")));
  return { markdown: writeBlocks(blocks), ...rest };
}

function fieldsOf(yaml: string | undefined): Record<string, unknown> | undefined {
  try {
    const fields = parse(yaml ?? "", { schema: "failsafe", logLevel: "error" });
    return typeof fields === "object" && !Array.isArray(fields) ? (fields ?? undefined) : undefined;
  } catch {
    return undefined;
  }
}

/** As it was written, with its front matter read into the columns. */
export function markdownFile(document: Document, encoding?: string): Converted {
  const { text, ...rest } = readText(document, encoding);
  const [front = "", yaml] = FRONT_MATTER.exec(text) ?? [];
  const fields = fieldsOf(yaml);
  const field = (name: string): string | undefined => (typeof fields?.[name] === "string" ? fields[name] : undefined);
  const body = (fields ? text.slice(front.length) : text).replace(/^\n+/, "").trimEnd();
  return {
    title: cleanTitle(field("title") ?? /^(?:# (.*)|(.+)\n=+(?:\n|$))/.exec(body)?.slice(1).join("") ?? ""),
    markdown: body && `${body}\n`,
    description: descriptionOf(field("description")),
    language: languageTag(field("lang") ?? field("language")),
    published: isoDate(field("date")),
    ...rest,
  };
}
