// The tokenizer of the HTML standard, cut down to tags. It jumps over text, comments and scripts, and makes a string
// only of what is asked for. `bench/parse.ts` compares it with htmlparser2's, which visits every character.

/** Later attributes of one tag are not read. */
export const MAX_ATTRIBUTES = 1024;

const BANG = 0x21;
const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const SLASH = 0x2f;
const EQUALS = 0x3d;
const GREATER = 0x3e;
const QUESTION = 0x3f;

const isSpace = (code: number): boolean =>
  code <= 0x20 && (code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0d || code === 0x0c);
const isLetter = (code: number): boolean => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
const endsName = (code: number): boolean => code <= GREATER && (code === GREATER || code === SLASH || isSpace(code));

/** The next `<` that is not text, or else the end. */
export function nextMarkup(text: string, from: number): number {
  for (let at = text.indexOf("<", from); at >= 0 && at + 1 < text.length; at = text.indexOf("<", at + 1)) {
    const code = text.charCodeAt(at + 1);
    if (code === SLASH || isLetter(code) || code === BANG || code === QUESTION) return at;
  }
  return text.length;
}

/** Whether the markup there is a tag, and not a comment or the like. */
export const isTagAt = (text: string, at: number): boolean =>
  isLetter(text.charCodeAt(text.charCodeAt(at + 1) === SLASH ? at + 2 : at + 1));

/** Only ASCII letters have a case in a name. */
const lowerCase = (name: string): string =>
  /[^\0-\x7f]/.test(name) ? name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : name.toLowerCase();

const COMMENT_END = /--!?>/g;
const SCRIPT_MARK = /<!(?=--)|-->|<\/?script[\t\n\f\r />]/gi;
const SPACE = "[\\t\\n\\r ]";
/** Most attributes are written just so, and a pattern reads them several times quicker than a loop. */
const TIDY = `${SPACE}+[a-z\\d:-]+=(?:"[^"]*"|'[^']*')`;
/** By an attribute's name: up to its value, or else up to the end of a tag that has none. */
const tidyUpTo = new Map<string, RegExp>();
const TIDY_END = new RegExp(`(?:${TIDY}){0,16}${SPACE}*/?>`, "iy");
const RAW_TEXT_END = new Map(
  ["title", "textarea", "style", "xmp", "iframe", "noembed", "noframes"].map((name) => [
    name,
    new RegExp(`</${name}[\\t\\n\\f\\r />]`, "gi"),
  ]),
);

/** A tag's tidy attributes and the space after them, unless one starts as one of these patterns. */
function attributesOtherThan(starts: string[]): string {
  const tidy = starts.length ? `(?!${SPACE}+(?:${starts.join("|")}))${TIDY}` : TIDY;
  return `(?:${tidy}){0,16}${SPACE}*`;
}

/**
 * A pattern for `skip`: a run of tidy tags, with the text between them, up to a start tag of one of these names or of
 * raw text, or one with an attribute that starts as one of these patterns.
 * The bounds keep its backtracking small. Whatever it does not match is left to `next`.
 */
export function tagsOtherThan(names: string[], attributes: string[] = []): RegExp {
  const stops = [...new Set([...names, "script", "plaintext", ...RAW_TEXT_END.keys()])].sort().join("|");
  const start = `(?!(?:${stops})(?![a-z0-9]))[a-z][a-z0-9]*${attributesOtherThan(attributes)}/?>`;
  return new RegExp(`(?:[^<]*<(?:/[a-z][a-z0-9]*>|${start})){1,256}`, "iy");
}

/** The same inside an `svg`: a run of whole elements of these names, which hold text at most. */
export const leavesNamed = (names: string[], attributes: string[]): RegExp =>
  new RegExp(`(?:[^<]*<(${names.join("|")})${attributesOtherThan(attributes)}(?:/>|>[^<]*</\\1>)){1,256}`, "iy");

/** A cursor over the tags of some markup. Any text in which ASCII stands for itself will do, such as bytes as latin1. */
export class Tags {
  /** In lower case. */
  name = "";
  closing = false;
  selfClosing = false;
  /** Set this in XML, SVG and MathML. Elsewhere `<![CDATA[` is a comment that ends at the first `>`. */
  cdata = false;
  readonly text: string;
  #at = 0;
  #attributesAt = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** Where this tag's attributes begin. */
  get attributesAt(): number {
    return this.#attributesAt;
  }

  /** Where the cursor is: after the tag, or after its raw text once that is read. */
  get at(): number {
    return this.#at;
  }

  /** Moves to the tag whose `<` is at `start`. Returns the place after it, which is past the text's end if it is cut. */
  moveTo(start: number): number {
    const text = this.text;
    this.closing = text.charCodeAt(start + 1) === SLASH;
    const nameStart = start + (this.closing ? 2 : 1);
    let at = nameStart;
    let plain = true;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (endsName(code)) break;
      if (code < 0x5b && code > 0x40) plain = false;
    }
    this.name = plain ? text.slice(nameStart, at) : lowerCase(text.slice(nameStart, at));
    this.#attributesAt = at;
    TIDY_END.lastIndex = at;
    if (!TIDY_END.test(text)) this.#at = this.#readAttributes(at);
    else {
      this.#at = TIDY_END.lastIndex;
      this.selfClosing = text.charCodeAt(this.#at - 2) === SLASH;
    }
    return this.#at;
  }

  /** Jumps over what a pattern of `tagsOtherThan` matches. */
  skip(pattern: RegExp): void {
    pattern.lastIndex = this.#at;
    if (pattern.test(this.text)) this.#at = pattern.lastIndex;
  }

  /** Moves to the next tag. One that the end of the text cuts short does not count. `onText` gets what lies before it. */
  next(onText?: (raw: string) => void): boolean {
    const text = this.text;
    for (let from = this.#at; ; ) {
      const at = nextMarkup(text, from);
      if (at > from) onText?.(text.slice(from, at));
      if (at === text.length) return false;
      if (isTagAt(text, at)) return this.moveTo(at) <= text.length;
      from = this.afterComment(at + 1);
    }
  }

  /** The values as written, by names in lower case. Of a repeated attribute the first counts. */
  attributes(at = this.#attributesAt): Map<string, string> {
    const found = new Map<string, string>();
    this.#readAttributes(at, found);
    return found;
  }

  /** One value of `attributes`, without reading the others. Null where only `attributes` can tell. */
  tidyValue(name: string, at: number): string | undefined | null {
    let pattern = tidyUpTo.get(name);
    if (!pattern) {
      if (tidyUpTo.size === MAX_ATTRIBUTES || !/^[a-z:-]+$/.test(name)) return null;
      pattern = new RegExp(`(?:${TIDY}){0,16}?(?:${SPACE}+${name}=["']|${SPACE}*/?>)`, "iy");
      tidyUpTo.set(name, pattern);
    }
    pattern.lastIndex = at;
    const text = this.text;
    if (!pattern.test(text)) return null;
    const start = pattern.lastIndex;
    const quote = text.charAt(start - 1);
    return quote === ">" ? undefined : text.slice(start, text.indexOf(quote, start));
  }

  /** If this start tag is of an HTML element that holds no markup, moves past its content and returns that. */
  rawText(): string | undefined {
    const start = this.#at;
    let end: number;
    if (this.name === "script") end = this.#scriptEnd();
    else if (this.name === "plaintext") end = this.text.length;
    else {
      const pattern = RAW_TEXT_END.get(this.name);
      if (!pattern) return undefined;
      end = this.#find(pattern, start)?.index ?? this.text.length;
    }
    this.#at = end;
    return this.text.slice(start, end);
  }

  #find(pattern: RegExp, from: number): RegExpExecArray | null {
    pattern.lastIndex = from;
    return pattern.exec(this.text);
  }

  #after(end: string, from: number): number {
    const at = this.text.indexOf(end, from);
    return at < 0 ? this.text.length : at + end.length;
  }

  /** The place after the comment, doctype or CDATA whose `<` is just before `at`. */
  afterComment(at: number): number {
    const text = this.text;
    if (this.cdata && text.startsWith("![CDATA[", at)) return this.#after("]]>", at);
    const isLong = text.startsWith("!--", at) && !text.startsWith(">", at + 3) && !text.startsWith("->", at + 3);
    if (!isLong) return this.#after(">", at);
    return this.#find(COMMENT_END, at + 3) ? COMMENT_END.lastIndex : text.length;
  }

  /** Inside `<!--`, a script may write a whole `<script>…</script>` without ending itself. */
  #scriptEnd(): number {
    let state: "plain" | "escaped" | "nested" = "plain";
    for (let mark = this.#find(SCRIPT_MARK, this.#at); mark; mark = SCRIPT_MARK.exec(this.text)) {
      const kind = mark[0][1];
      if (kind === "-") state = "plain";
      else if (kind === "!") state = state === "plain" ? "escaped" : state;
      else if (kind !== "/") state = state === "escaped" ? "nested" : state;
      else if (state === "nested") state = "escaped";
      else return mark.index;
    }
    return this.text.length;
  }

  /** Returns the place after the tag, which is past the end of the text if the tag is not closed. */
  #readAttributes(from: number, found?: Map<string, string>): number {
    const text = this.text;
    const { length } = text;
    let at = from;
    let slash = false;
    while (at < length) {
      const code = text.charCodeAt(at++);
      if (code === GREATER) {
        if (!found) this.selfClosing = slash;
        return at;
      }
      slash = code === SLASH;
      if (slash || isSpace(code)) continue;

      const nameStart = at - 1;
      while (at < length && !endsName(text.charCodeAt(at)) && text.charCodeAt(at) !== EQUALS) at++;
      const nameEnd = at;
      while (at < length && isSpace(text.charCodeAt(at))) at++;
      let start = at;
      let end = at;
      if (at < length && text.charCodeAt(at) === EQUALS) {
        do at++;
        while (at < length && isSpace(text.charCodeAt(at)));
        const quote = text.charCodeAt(at);
        if (quote === QUOTE || quote === APOSTROPHE) {
          start = at + 1;
          at = this.#after(quote === QUOTE ? '"' : "'", start);
          end = at - 1;
        } else {
          start = at;
          while (at < length && !isSpace(text.charCodeAt(at)) && text.charCodeAt(at) !== GREATER) at++;
          end = at;
        }
      }
      if (found && found.size < MAX_ATTRIBUTES) {
        const name = lowerCase(text.slice(nameStart, nameEnd));
        if (!found.has(name)) found.set(name, text.slice(start, end));
      }
    }
    return length + 1;
  }
}
