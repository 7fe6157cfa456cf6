// What passes between the steps of a field.
import type { Element, ParentNode } from "domhandler";
import type { Document } from "../../web/types.ts";
import type { Notation, Setting, Written } from "../values/typed.ts";
import type { Markup } from "./css.ts";

/** An element, or else a value: a text, or any JSON. */
export interface Found extends Written {
  node?: ParentNode;
  value?: unknown;
  /** The attribute or text node that an XPath found, from which another may go on. */
  at?: unknown;
  /** The keys that the rule's `type` gives the item. */
  entries?: [name: string, value: unknown][];
}

/** What became of a field in one item. `path` is its name, after those of the fields that hold it. */
export type Note =
  | { what: "found" | "blank" | "dropped"; path: string; ofHeader?: boolean }
  /** `text` was there, but was not of the field's type, or its `regex` or `json` found nothing in it. */
  | { what: "unfit" | "unmatched"; path: string; text: string; why: string };

/** One answer, as one rule reads it. */
export interface Source extends Setting {
  document: Document;
  root: Found;
  /** Unless the rule reads JSON. */
  markup?: Markup;
  notes: Note[];
  /** The characters of the item so far. Nested matches repeat each other's text, so it can outgrow the page. */
  length: number;
  /** The fields that are the same for all the page's items, by their readers. */
  shared: Map<unknown, { value: unknown; notes: Note[]; length: number }>;
}

/** With `all` unset, only the first match will be used. */
export type Step = (from: Found, source: Source, all: boolean) => Iterable<Found>;

const FOR_PEOPLE = /^(title|alt|label|placeholder|aria-(label|valuetext|description))$/i;
/** HTML, microdata, RDFa and ARIA prescribe a dot in these. */
const FOR_PROGRAMS = /^(content|value|datetime|min|max|low|high|step|aria-value(now|min|max))$/i;

export const notationOfAttribute = (name: string): Notation | undefined =>
  FOR_PROGRAMS.test(name) ? "machine" : FOR_PEOPLE.test(name) ? undefined : "either";

/** Of the text in an element. A script is code, and an XML element may hold data or prose. */
export const notationIn = (node: ParentNode | null | undefined, { xml }: Markup): Notation | undefined =>
  (node as Element | undefined)?.name === "script" ? "machine" : xml ? "either" : undefined;

/** An element's text, or the value itself. */
export const contentOf = ({ node, value }: Found, { markup }: Source): unknown => (node ? markup?.textOf(node) : value);
