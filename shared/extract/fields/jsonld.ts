// A page's JSON-LD, as its author meant it: with no HTML entities, and with what an `@id` refers to.
import type { Element } from "domhandler";
import { decodeHTMLStrict } from "entities/decode";
import type { Markup } from "./css.ts";
import { embeddedJson } from "./embedded.ts";
import { isThing, type Thing, type Things, thingsIn, typesOf } from "./things.ts";

/** References may multiply a page's size, so one thing follows them only while it has fewer values than this, and only so far. */
const MAX_VALUES = 20_000;
const MAX_HOPS = 3;

/** Templates escape a text once or twice. Only whole entities count, so `?a=1&copy=2` stays. */
function decoded(text: string): string {
  if (!text.includes("&")) return text;
  // HTML in a value keeps the escapes that are its own.
  const isHtml = (value: string): boolean => /<\/[a-z]+\d?>|<br\s*\/?>/i.test(value);
  const once = isHtml(text) ? text : decodeHTMLStrict(text);
  return isHtml(once) ? once : decodeHTMLStrict(once);
}

/** What is said of each `@id`, wherever that is. */
function index(
  value: unknown,
  idOf: (thing: Thing) => string | undefined,
  known = new Map<string, Thing>(),
): Map<string, Thing> {
  if (!isThing(value)) return known;
  const id = idOf(value);
  const first = id === undefined ? undefined : known.get(id);
  // Some sites give one id to different things, so the fullest account stands alone.
  if (id !== undefined && Object.keys(value).length > Object.keys(first ?? {}).length) known.set(id, value);
  for (const inner of Object.values(value)) index(inner, idOf, known);
  return known;
}

export const JSON_LD = 'script[type*="ld+json" i]';

export function jsonLdOf(markup: Markup, scripts: Element[] = markup.find(markup.root, JSON_LD)): Things {
  const values = scripts.flatMap((script) => embeddedJson(markup.textOf(script)));
  const idOf = ({ "@id": id }: Thing): string | undefined =>
    typeof id !== "string" ? undefined : /^(https?|_):/.test(id) ? id : (URL.parse(id, markup.base)?.href ?? id);
  let known: Map<string, Thing> | undefined;

  function whole(top: Thing): Thing {
    let left = MAX_VALUES;
    /** `within` has the ids on the way here, at which a circle ends. */
    function copy(value: unknown, within: string[], hops: number): unknown {
      left--;
      if (typeof value === "string") return decoded(value);
      if (Array.isArray(value)) return value.map((entry) => copy(entry, within, hops));
      if (!isThing(value)) return value;
      const id = idOf(value);
      let thing = value;
      const refers = id !== undefined && Object.keys(value).every((key) => /^(@id|@type|name|url)$/.test(key));
      if (refers && !within.includes(id) && hops < MAX_HOPS && left > 0) {
        known ??= index(values, idOf);
        const target = known.get(id) ?? value;
        if (target !== value && (!value["@type"] || typesOf(value).some((type) => typesOf(target).includes(type))))
          thing = { ...target, ...value };
      }
      const path = id === undefined ? within : [...within, id];
      const far = thing === value ? hops : hops + 1;
      return Object.fromEntries(Object.entries(thing).map(([key, inner]) => [key, copy(inner, path, far)]));
    }
    return copy(top, [], 0) as Thing;
  }
  return { outermost: thingsIn(values), whole };
}
