// Feeds parse5's tree builder from our own scanner. parse5's tokenizer builds each string a character at a time, and
// makes a token of each word. This one slices, and gives up on what it is not sure of.
import { decodeHTML } from "entities/decode";
import { html, Token, TokenizerMode } from "parse5";
import { isTagAt, nextMarkup, Tags } from "../../web/tags.ts";
import { appendText } from "./nodes.ts";
import { type BoundedParser, LazyTag } from "./parser.ts";
import { nameOf, Shortcut } from "./shortcut.ts";

const { CHARACTER, WHITESPACE_CHARACTER, COMMENT, END_TAG, EOF } = Token.TokenType;
const SLASH = 0x2f;
const RUNS = /[\t\n\f ]+|[^\t\n\f ]+/g;
const WHOLE_COMMENT = /^<!--(?:-?|(.*)--!?)>$/s;

const spacesAtStart = (text: string): number => text.search(/[^\t\n\f ]|$/);

/** After its first word, the spaces in a text are text like any other. */
function feedText(parser: BoundedParser, chars: string): void {
  const spaces = spacesAtStart(chars);
  if (spaces === chars.length) {
    if (spaces) parser.onWhitespaceCharacter({ type: WHITESPACE_CHARACTER, chars, location: null });
  } else if (parser.openElements.currentTagId === html.TAG_ID.TEMPLATE) {
    // After a `col` there, words are dropped and the spaces between them are kept.
    for (const [run] of chars.matchAll(RUNS)) {
      if (spacesAtStart(run)) feedText(parser, run);
      else parser.onCharacter({ type: CHARACTER, chars: run, location: null });
    }
  } else if (spaces === 0) {
    parser.onCharacter({ type: CHARACTER, chars, location: null });
  } else {
    feedText(parser, chars.slice(0, spaces));
    feedText(parser, chars.slice(spaces));
  }
}

/** A comment or a doctype, or what passes for a comment. False if it is cut short, or is CDATA. */
function feedDeclaration(parser: BoundedParser, markup: string): boolean {
  if (!markup.endsWith(">") || (markup.startsWith("<![CDATA[") && parser.tokenizer.inForeignNode)) return false;
  if (markup === "</>") return true;
  if (/^<!doctype/i.test(markup)) {
    // In any other, parse5 may wait for more text to see whether PUBLIC follows.
    if (!/^<!doctype[\t\n ]+html(?:[\t\n ]*>|[\t\n ]+(?:public|system))/i.test(markup)) return false;
    parser.tokenizer.write(markup, false);
    return true;
  }
  let data = markup.slice(markup[1] === "?" ? 1 : 2, -1);
  if (markup.startsWith("<!--")) {
    const found = WHOLE_COMMENT.exec(markup);
    if (!found) return false;
    data = found[1] ?? "";
  }
  parser.onComment({ type: COMMENT, data, location: null });
  return true;
}

/** The tag that `tags` is at, and the raw text after it if it has any. Returns the length of that. */
function feedTag(parser: BoundedParser, tags: Tags, tag: LazyTag): number {
  if (tags.closing) {
    tag.type = END_TAG;
    parser.onEndTag(tag);
    return 0;
  }
  const { tokenizer } = parser;
  tag.selfClosing = tags.selfClosing;
  parser.onStartTag(tag);
  if (tokenizer.state === TokenizerMode.DATA) return 0;
  const raw = tags.rawText() ?? "";
  feedText(parser, tokenizer.state === TokenizerMode.RCDATA ? decodeHTML(raw) : raw);
  tokenizer.state = TokenizerMode.DATA;
  return raw.length;
}

/** False if the page needs parse5's own tokenizer. The parser is then of no more use. */
export function feedTokens(page: string, parser: BoundedParser): boolean {
  if (page.includes("\0")) return false;
  const text = page.includes("\r") ? page.replace(/\r\n?/g, "\n") : page;
  const { length } = text;
  // The second cursor reads attributes, whenever they are asked for.
  const [tags, later] = [new Tags(text), new Tags(text)];
  const shortcut = new Shortcut(parser, later);
  // Where the text that is not yet fed begins, and the first `&` from there on.
  let from = 0;
  let ampersand = -1;

  for (let at = 0; ; at = from) {
    at = nextMarkup(text, at);
    if (at > from) {
      if (ampersand < from) ampersand = text.indexOf("&", from);
      if (ampersand < 0) ampersand = length;
      const chars = ampersand < at ? decodeHTML(text.slice(from, at)) : text.slice(from, at);
      if (shortcut.current) appendText(shortcut.current, chars);
      else {
        feedText(parser, chars);
        shortcut.resume();
      }
    }
    if (at === length) break;

    const closing = text.charCodeAt(at + 1) === SLASH;
    from = closing ? shortcut.close(text, at) : 0;
    if (from > 0) continue;
    if (isTagAt(text, at)) {
      from = tags.moveTo(at);
      const name = nameOf(tags.name);
      // In a frameset, too, words are dropped and spaces kept.
      if (from > length || name.id === html.TAG_ID.FRAMESET) return false;
      if (!closing && !(parser.xml && tags.selfClosing) && shortcut.open(name, at, from)) continue;
      shortcut.handOver();
      from += feedTag(parser, tags, new LazyTag(name.name, name.id, later, at, from));
    } else {
      from = tags.afterComment(at + 1);
      shortcut.handOver();
      if (!feedDeclaration(parser, text.slice(at, from))) return false;
    }
    shortcut.resume();
  }
  shortcut.handOver();
  parser.onEof({ type: EOF, location: null });
  return true;
}
