// domhandler's elements and texts, made cheaply. Its own run three constructors each, and want all attributes at once.
// Here attributes stay in the page's text until they are asked for, which most never are.
import { type ChildNode, Document, Element, type ParentNode, Text } from "domhandler";
import { decodeHTMLAttribute } from "entities/decode";
import { memoize } from "../../memoize.ts";
import { Tags } from "../../web/tags.ts";

type Attributes = Element["attribs"];

/** What inherits from this inherits nothing, and yet is not kept as a hash table. */
const NOTHING = Object.create(null);

const noAttributes = (): Attributes => Object.create(NOTHING);

export function attributesAt(tags: Tags, start: number): Attributes {
  const attributes = noAttributes();
  tags.moveTo(start);
  tags.attributes().forEach((value, name) => {
    attributes[name] = value.includes("&") ? decodeHTMLAttribute(value) : value;
  });
  return attributes;
}

/** A site writes most of its short tags, such as `<span class="n">`, thousands of times. */
const MAX_SHARED_TAG = 50;
const attributesOfTag = memoize((tag) => attributesAt(new Tags(tag), 0));

function attributesBetween(tags: Tags, start: number, end: number): Attributes {
  if (end - start > MAX_SHARED_TAG) return attributesAt(tags, start);
  return Object.assign(noAttributes(), attributesOfTag(tags.text.slice(start, end)));
}

class Lazy {
  declare type: string;
  declare parent: null;
  declare prev: null;
  declare next: null;
  declare children: ChildNode[];
  declare name: string;
  declare namespace: string;
  /** A cursor over the page, and where the start tag lies in it. Cheerio takes a property for an attribute of its name. */
  declare pageTags: Tags | undefined;
  declare tagStart: number;
  declare tagEnd: number;
  declare knownAttribs: Attributes | undefined;

  constructor(name: string, namespace: string, tags?: Tags, start = 0, end = 0) {
    this.type = name === "script" || name === "style" ? name : "tag";
    this.parent = null;
    this.prev = null;
    this.next = null;
    this.children = [];
    this.name = name;
    this.namespace = namespace;
    this.pageTags = tags;
    this.tagStart = start;
    this.tagEnd = end;
    this.knownAttribs = undefined;
  }

  get attribs(): Attributes {
    this.knownAttribs ??= this.pageTags ? attributesBetween(this.pageTags, this.tagStart, this.tagEnd) : noAttributes();
    return this.knownAttribs;
  }

  set attribs(attributes: Attributes) {
    this.knownAttribs = attributes;
  }

  /** False only if no attribute's value has this word in it. */
  mayHold(word: string): boolean {
    if (this.knownAttribs || !this.pageTags) return true;
    if (this.tagEnd - this.tagStart < this.name.length + word.length) return false;
    const written = this.pageTags.text.slice(this.tagStart, this.tagEnd);
    return written.includes(word) || written.includes("&");
  }

  /** False only if the start tag, as it is written, does not match. */
  mayMatch(pattern: RegExp): boolean {
    if (this.knownAttribs || !this.pageTags) return true;
    return pattern.test(this.pageTags.text.slice(this.tagStart, this.tagEnd));
  }
}

class Plain {
  declare type: string;
  declare parent: null;
  declare prev: null;
  declare next: null;
  declare data: string;

  constructor(data: string) {
    this.type = "text";
    this.parent = null;
    this.prev = null;
    this.next = null;
    this.data = data;
  }
}

Object.setPrototypeOf(Lazy.prototype, Element.prototype);
Object.setPrototypeOf(Plain.prototype, Text.prototype);

export type LazyElement = Element & Pick<Lazy, "tagStart" | "tagEnd" | "mayHold" | "mayMatch">;
export const LazyElement = Lazy as unknown as new (...given: ConstructorParameters<typeof Lazy>) => LazyElement;
export const PlainText = Plain as unknown as new (data: string) => Text;

export function appendChild(parent: ParentNode, node: ChildNode): void {
  const { children } = parent;
  node.parent = parent;
  if (children.length === 0) {
    // Most elements have one child, and a push would make room for seventeen.
    parent.children = [node];
    return;
  }
  const last = children[children.length - 1] as ChildNode;
  last.next = node;
  node.prev = last;
  children.push(node);
}

export function appendText(parent: ParentNode, text: string): void {
  const { children } = parent;
  const last = children.length > 0 ? children[children.length - 1] : undefined;
  if (last !== undefined && last.type === "text") last.data += text;
  else appendChild(parent, new PlainText(text));
}

/** What a `template` holds after the page's scripts have run: a pattern for rows, and none itself. */
export class Inert extends Document {}
