// Tells a page that a script has yet to fill. Every crawl asks this of every page, so it stops at the first proof.
import { decodeBytes } from "../../web/charset.ts";

/** A shell has fewer characters of text than this. With an empty mount point, it may also have a menu or a footer. */
const MAX_TEXT = { notice: 30, bare: 100, withMount: 1000 };
/** Most pages prove within so many bytes that they have text. */
const OPENING_BYTES = 16_384;

/** A run of what is no text. Each branch also ends at the end of the page, so nothing is searched twice. */
const NOT_TEXT =
  /(?:<!--.*?(?:-->|$)|<(script|style|noscript|title)(?=[\s>]).*?(?:<\/\1[^>]*>?|$)|<[a-z!/?][^>]*>?|\s+){1,200}/isy;
const LESS_THAN = 0x3c;
const SCRIPT = /<script(?=[\s>])[^>]*/gi;
const DATA_TYPE = /\stype\s*=\s*["']?(?![^\s"'>]*(?:script|module|babel))[a-z]/i;
const EMPTY_MOUNT =
  /<(?:(?:div|main|section)\s(?:[^<>]{0,200}\s)?id=["']?(?:(?:[a-z]{1,12}[-_])?(?:app|root)|application|mount|main|_{0,3}(?:next|nuxt|gatsby|svelte))(?=["'\s>])|app-root|app(?=[\s>]))[^<>]{0,200}>\s*<\//i;

/** Markup is ASCII in every other charset. */
const markupOf = (body: Buffer, charset = ""): string =>
  charset.startsWith("utf-16") ? decodeBytes(body, charset) : body.toString("latin1");

function holdsScript(markup: string): boolean {
  for (const [tag] of markup.matchAll(SCRIPT)) if (!DATA_TYPE.test(tag)) return true;
  return false;
}

/** Without white space. In UTF-8, the bytes after a character's first are not counted. */
function textLength(markup: string, isUtf8: boolean, enough: number): number {
  let length = 0;
  for (let at = 0; length < enough && at < markup.length; ) {
    const code = markup.charCodeAt(at);
    if (code === LESS_THAN) {
      NOT_TEXT.lastIndex = at;
      if (NOT_TEXT.test(markup)) {
        at = NOT_TEXT.lastIndex;
        continue;
      }
    }
    if (code > 0x20 && code !== 0xa0 && !(isUtf8 && code >> 6 === 2)) length++;
    at++;
  }
  return length;
}

/** JSON-LD and templates do not count. */
export const hasScript = (body: Buffer, charset?: string): boolean => holdsScript(markupOf(body, charset));

/** Whether a page in UTF-8 shows no text, or only that it is loading. */
export function showsNothing(body: Buffer): boolean {
  const markup = markupOf(body);
  const length = textLength(markup, true, MAX_TEXT.bare);
  return length === 0 || (length < MAX_TEXT.notice && />\s*loading/i.test(markup));
}

/** Whether an HTML page has a script, and almost no text. */
export function isShell(body: Buffer, charset?: string): boolean {
  const isUtf8 = charset === "utf-8";
  // Where a tag is cut after its "<", that counts as one character.
  const enough = MAX_TEXT.withMount + 1;
  if (textLength(markupOf(body.subarray(0, OPENING_BYTES), charset), isUtf8, enough) === enough) return false;
  const markup = markupOf(body, charset);
  const length = textLength(markup, isUtf8, MAX_TEXT.withMount);
  const isEmpty = length < MAX_TEXT.bare || (length < MAX_TEXT.withMount && EMPTY_MOUNT.test(markup));
  return isEmpty && holdsScript(markup);
}

const UNSHOWN = /<!--.*?(?:-->|$)|<(script|noscript|template)(?=[\s>]).*?(?:<\/\1[^>]*>?|$)/gis;
const REFRESH = /<meta\s[^<>]{0,500}http-equiv=["']?refresh/i;
const PICTURE_PAGE = [/<h[1-3][\s>]/i, /<(?:img|video)\s/i];
const EMPTY_BOX = /<(?:div|main|section|ul|tbody)\s(?:[^<>]{0,200}\s)?id=[^<>]{0,200}>\s*<\//i;

/**
 * Whether a shell is worth a warning. A stub that forwards is not, nor is a picture with a heading and no place for a
 * script to fill. `auto` renders those all the same, as a needless render costs less than a missed page.
 */
export function seemsUnbuilt(body: Buffer, charset?: string): boolean {
  if (!isShell(body, charset)) return false;
  const shown = markupOf(body, charset).replace(UNSHOWN, "");
  if (EMPTY_MOUNT.test(shown)) return true;
  return !REFRESH.test(shown) && (EMPTY_BOX.test(shown) || !PICTURE_PAGE.every((tag) => tag.test(shown)));
}
