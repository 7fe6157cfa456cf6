// The things that a page describes for programs, in JSON-LD or in microdata, by their type.

export type Thing = Record<string, unknown>;

/** `Product`, `schema:Product` and `https://schema.org/Product` are one name. It comes in lower case. */
export const bare = (name: string): string =>
  name
    .trim()
    .replace(/^(?:(?:https?:)?(?:\/\/)?(?:www\.)?(?:schema|data-vocabulary)\.org\/|schema:)|\/$/gi, "")
    .toLowerCase();

export const isThing = (value: unknown): value is Thing => typeof value === "object" && value !== null;

export const typesOf = (thing: Thing): string[] =>
  [thing["@type"]].flat().flatMap((name) => (typeof name === "string" ? bare(name) : []));

/** Lists and `@graph` only hold things, and are no level of their own. */
export function thingsIn(value: unknown): Thing[] {
  if (Array.isArray(value)) return value.flatMap(thingsIn);
  return isThing(value) ? [value, ...thingsIn(value["@graph"])] : [];
}

/** A page's things, and a way to fill in those that one of them only refers to. */
export interface Things {
  outermost: Thing[];
  whole(thing: Thing): Thing;
}

/**
 * The things of a type, the outermost first. Unless `all` are wanted, only those of the first level that has any: the
 * page's own product must not get the price of one that it recommends.
 */
export function ofType({ outermost, whole }: Things, type: string, all: boolean): Thing[] {
  const wanted = bare(type);
  let found: Thing[] = [];
  let level = outermost;
  while (level.length && (all || !found.length)) {
    found = found.concat(level.filter((thing) => typesOf(thing).includes(wanted)));
    level = level.flatMap((thing) =>
      Object.entries(thing).flatMap(([key, value]) => (key === "@graph" || key === "@context" ? [] : thingsIn(value))),
    );
  }
  return found.map(whole);
}
