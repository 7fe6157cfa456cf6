// As much of HTML's tree construction as decides what a tag means: raw text, SVG and MathML, and templates.
import { leavesNamed, Tags, tagsOtherThan } from "../../web/tags.ts";

/** Deeper markup is still read, as if it were not nested. Browsers flatten it at this depth too. */
export const MAX_DEPTH = 512;

type Namespace = "html" | "svg" | "math";

export interface Place {
  namespace: Namespace;
  /** In a declarative shadow tree, whose links show but whose `title`, `base` and `meta` are not the page's. */
  shadow: boolean;
  /** The content of an element that holds no markup, as written. */
  text?: string;
  /** Its start tag also ends it, as `<script/>` does in XHTML. */
  empty: boolean;
}

export interface Visitor {
  /** Whether it needs `close` and `text` for now, and so every tag. */
  isListening(): boolean;
  open(tags: Tags, place: Place): void;
  close(name: string): void;
  text(raw: string): void;
}

interface Open {
  name: string;
  namespace: Namespace;
  /** The namespace of its children. */
  holds: Namespace;
  inert: boolean;
  shadow: boolean;
}

export const names = (list: string): Set<string> => new Set(list.split(" "));

export const VOID = names(
  "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr",
);
const LEAVES_FOREIGN = names(
  "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta " +
    "nobr ol p pre ruby s small span strong strike sub sup table tt u ul var",
);
/** Elements outside an `svg` are not tracked. The end of one of these is taken to close an `svg` left open. */
const WRAPPERS = names("a article aside button figure footer form header label main nav section td th tr");
const HOLDS_HTML = { svg: names("foreignobject desc title"), math: names("mi mo mn ms mtext") };
/** Most of a drawing is these. */
const SHAPES = names("path polygon polyline circle ellipse line rect stop text");
const PAGE: Open = { name: "", namespace: "html", holds: "html", inert: false, shadow: false };

function leavesForeign(tags: Tags): boolean {
  if (tags.name !== "font") return LEAVES_FOREIGN.has(tags.name);
  const attributes = tags.attributes();
  return ["color", "face", "size"].some((name) => attributes.has(name));
}

function namespaceOf(name: string, parent: Open): Namespace {
  if (name === "svg" && parent.name === "annotation-xml") return "svg";
  if (parent.holds !== "html") return parent.holds;
  return name === "svg" || name === "math" ? name : "html";
}

function opened(tags: Tags, namespace: Namespace, parent: Open): Open {
  const { name } = tags;
  const open = { name, namespace, holds: namespace, inert: parent.inert, shadow: parent.shadow };
  if (namespace !== "html") {
    const encoding = namespace === "math" && name === "annotation-xml" ? tags.attributes().get("encoding") : undefined;
    if (HOLDS_HTML[namespace].has(name) || /^(text\/html|application\/xhtml\+xml)$/i.test(encoding ?? "")) {
      open.holds = "html";
    }
  } else if (name === "template") {
    open[/^(open|closed)$/i.test(tags.attributes().get("shadowrootmode") ?? "") ? "shadow" : "inert"] = true;
  }
  return open;
}

/** The open elements from the outermost `svg`, `math` or `template` inwards. On most of a page it is empty. */
class Stack {
  top = PAGE;
  readonly #below: Open[] = [];
  /** The depths of the open elements of each name, and of those in HTML, so that a stray end tag costs no walk. */
  readonly #depths = new Map<string, number[]>();
  readonly #htmlDepths: number[] = [];

  push(open: Open): void {
    if (this.#below.length === MAX_DEPTH) return;
    const depth = this.#below.push(this.top);
    this.top = open;
    if (!this.#depths.get(open.name)?.push(depth)) this.#depths.set(open.name, [depth]);
    if (open.namespace === "html") this.#htmlDepths.push(depth);
  }

  leaveForeign(): void {
    while (this.top.holds !== "html") this.#pop();
  }

  close(name: string): void {
    if (name === "p" || name === "br") this.leaveForeign();
    const depth = this.#depths.get(name)?.at(-1);
    if (depth === undefined) {
      if (WRAPPERS.has(name) || LEAVES_FOREIGN.has(name)) this.leaveForeign();
      return;
    }
    // An SVG or MathML element stays open for as long as an HTML element inside it does.
    const isHtml = (this.#below[depth] ?? this.top).namespace === "html";
    if (isHtml || depth > (this.#htmlDepths.at(-1) ?? 0)) while (this.#below.length >= depth) this.#pop();
  }

  #pop(): void {
    const { name, namespace } = this.top;
    const depths = this.#depths.get(name);
    depths?.pop();
    if (depths?.length === 0) this.#depths.delete(name);
    if (namespace === "html") this.#htmlDepths.pop();
    this.top = this.#below.pop() ?? PAGE;
  }
}

/** What may be jumped over, outside any `svg`, `math` or `template`, and inside an `svg`. */
type Unwanted = Record<"page" | "svg", RegExp>;

/** For `eachElement`, given what a collector `wants`. */
export function allBut(list: string): Unwanted {
  const wanted = [...names(`${list} svg math template`)];
  const attributes = wanted.flatMap((name) => {
    const [, attribute, words] = /^\[([^*]+)(?:\*=(.+))?\]$/.exec(name) ?? [];
    return attribute ? `${attribute}=${words ? `(?:"[^"]*|'[^']*)(?:${words})` : ""}` : [];
  });
  const elements = wanted.filter((name) => /^\w/.test(name));
  const shapes = [...SHAPES].filter((name) => !elements.includes(name));
  return { page: tagsOtherThan(elements, attributes), svg: leavesNamed(shapes, attributes) };
}

/**
 * Visits each start tag that becomes an element of the page, as in a browser with scripts off.
 * Those that `unwanted` matches may be left out.
 */
export function eachElement(markup: string, xml: boolean, unwanted: Unwanted, visitor: Visitor): void {
  const tags = new Tags(markup);
  const stack = new Stack();
  for (;;) {
    const listening = visitor.isListening();
    tags.cdata = xml || stack.top.holds !== "html";
    if (stack.top === PAGE && !listening) tags.skip(unwanted.page);
    else if (stack.top.holds === "svg" && !listening) tags.skip(unwanted.svg);
    if (!tags.next(listening && !stack.top.inert ? visitor.text : undefined)) return;
    const { name } = tags;
    if (tags.closing) {
      if (stack.top !== PAGE) stack.close(name);
      if (listening && !stack.top.inert) visitor.close(name);
      continue;
    }
    if (stack.top.holds !== "html" && leavesForeign(tags)) stack.leaveForeign();
    const parent = stack.top;
    const namespace = namespaceOf(name, parent);
    const isHtml = namespace === "html";
    const isEmpty = tags.selfClosing && (xml || !isHtml);
    const text = isHtml && !isEmpty && (!xml || name === "title") ? tags.rawText() : undefined;
    if (!parent.inert) {
      visitor.open(tags, { namespace, shadow: parent.shadow, text, empty: isEmpty });
      if (text) visitor.text(text);
      if (isEmpty) visitor.close(name);
    }
    const isTracked = !isHtml || name === "template" || (parent !== PAGE && !VOID.has(name));
    if (isTracked && !isEmpty) stack.push(opened(tags, namespace, parent));
  }
}
