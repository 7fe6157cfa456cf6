// The URLs in CSS.
import { type CSSToken, TokenType, tokenizer } from "@csstools/css-tokenizer";
import { charsetOf, declaredCharset, decodeBytes, encodingOf } from "../../web/charset.ts";
import type { Document } from "../../web/types.ts";

const MAY_HOLD_URL = /url\(|@import|image-set\(|\\/i;
/** The functions whose strings are URLs. */
const TAKES_URL = /^(?:url|src|(?:-webkit-)?image-set)$/i;

export interface StyleUrl {
  href: string;
  /** Of the whole token: a string with its quotes, or, if `bare`, `url(…)` with no quotes inside. */
  span: [number, number];
  bare: boolean;
}

/** By the content type, or by the name where the server gave none, since browsers then take it too. */
export const isStyleSheet = ({ url, contentType }: Pick<Document, "url" | "contentType">): boolean =>
  contentType ? /^\s*text\/css\b/i.test(contentType) : /^[^?]*\.css(?:\?|$)/i.test(url);

export function decodeStyleSheet(document: Document): string {
  const rule = /^@charset "([\w-]+)";/.exec(document.body.toString("latin1", 0, 64))?.[1] ?? "";
  // A rule that could be read as ASCII is not in UTF-16, whatever it says.
  const own = encodingOf(rule)?.replace(/^utf-16.*/, "utf-8");
  return decodeBytes(document.body, declaredCharset(document) ?? own ?? charsetOf(document));
}

/** Each `url()`, `@import` and `image-set()` that loads something. */
export function* styleUrls(css: string): Generator<StyleUrl> {
  if (!MAY_HOLD_URL.test(css)) return;
  const tokens = tokenizer({ css });
  const open: string[] = [];
  let rule = "";
  let previous: CSSToken | undefined;
  while (!tokens.endOfFile()) {
    const token = tokens.nextToken();
    if (token[0] === TokenType.Whitespace || token[0] === TokenType.Comment) continue;
    if (token[0] === TokenType.AtKeyword) rule = token[4].value.toLowerCase();
    else if (token[0] === TokenType.Semicolon || token[0] === TokenType.OpenCurly) rule = "";
    else if (token[0] === TokenType.Function) open.push(token[4].value);
    else if (token[0] === TokenType.OpenParen) open.push("");
    else if (token[0] === TokenType.CloseParen) open.pop();
    else if (token[0] === TokenType.URL || token[0] === TokenType.String) {
      const bare = token[0] === TokenType.URL;
      const imported = rule === "import" && previous?.[0] === TokenType.AtKeyword;
      const loads = (bare || imported || TAKES_URL.test(open.at(-1) ?? "")) && !/^(namespace|supports)$/.test(rule);
      const href = token[4].value.trim();
      // A fragment alone names a part of the page that the style applies to.
      if (loads && href && !href.startsWith("#")) yield { href, span: [token[2], token[3] + 1], bare };
    }
    previous = token;
  }
}
