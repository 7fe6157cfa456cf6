// A page's JSON-LD, by `@type`.
import type { Markup } from "./css.ts";
import { embeddedJson } from "./embedded.ts";

/** `Product`, `schema:Product` and `https://schema.org/Product` are one type. */
const bare = (type: string): string =>
  type.replace(/^(?:https?:\/\/(?:www\.)?schema\.org\/|schema:)/i, "").toLowerCase();

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** Lists and `@graph` only hold things, and are no level of their own. */
function thingsIn(value: unknown): Record<string, unknown>[] {
  if (Array.isArray(value)) return value.flatMap(thingsIn);
  return isObject(value) ? [value, ...thingsIn(value["@graph"])] : [];
}

/**
 * The things of a type, the outermost first. Unless `all` are wanted, only those of the first level that has any: the
 * page's own product must not get the price of one that it recommends.
 */
export function jsonLdOf(markup: Markup, type: string, all: boolean): unknown[] {
  const scripts = markup.find(markup.root, 'script[type*="ld+json" i]');
  const wanted = bare(type);
  const isWanted = (thing: Record<string, unknown>): boolean =>
    [thing["@type"]].flat().some((name) => typeof name === "string" && bare(name) === wanted);
  let found: unknown[] = [];
  let level = thingsIn(scripts.flatMap((script) => embeddedJson(markup.textOf(script))));
  while (level.length && (all || !found.length)) {
    found = found.concat(level.filter(isWanted));
    level = level.flatMap((thing) =>
      Object.entries(thing).flatMap(([key, value]) => (key === "@graph" || key === "@context" ? [] : thingsIn(value))),
    );
  }
  return found;
}
