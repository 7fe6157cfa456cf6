// Variables in a request's URL. A value never changes which part of the URL it stands in.
import { canonicalUrl } from "../web/url.ts";
import { fill, textOf, type Variables, variablesIn, wholeVariable } from "./template.ts";

const PARTS = /^((?:https?:)?\/\/[^/?#]*)?([^?#]*)(.*)$/is;
const LABELS = /^[\p{L}\p{M}\p{N}_.-]+$/u;
const HOST = /^([\p{L}\p{M}\p{N}_.-]+|\[[\da-f:.]+\])(:\d+)?$/iu;
const DOT_SEGMENT = /^(\.|%2e){1,2}$/i;

/** `origin` is empty in a relative URL, and `query` is the rest from its question mark, or from a route. */
export function splitUrl(template: string): { origin: string; path: string; query: string } {
  const [, origin = "", path = "", query = ""] = PARTS.exec(template) ?? [];
  return { origin, path, query };
}

/** The variable under which the page that `name` came from travels. No variable of a user's has an @. */
export const sourceOf = (name: string): string => `@${name}`;

function fillOrigin(template: string, variables: Variables, isOwn: (name: string) => boolean): string | undefined {
  let fits = true;
  const origin = fill(template, (name, offset) => {
    const value = textOf(variables.get(name));
    const last = offset + name.length + 2 === template.length;
    const before = template.charAt(offset - 1);
    if (last && before === "/") fits &&= HOST.test(value);
    // In `https://example.com{path}`, a site's text may add a path, but never lengthen the host.
    else if (last && !".:".includes(before)) fits &&= value.startsWith("/") || (isOwn(name) && LABELS.test(value));
    else fits &&= LABELS.test(value);
    return value;
  });
  return fits ? origin : undefined;
}

/**
 * The canonical URL, or nothing where a value cannot stand in its place.
 * `isOwn` tells the variables whose values the spec itself spells out. `routes` is as in `canonicalUrl`.
 */
export function fillUrl(
  template: string,
  variables: Variables,
  base: string | undefined,
  isOwn: (name: string) => boolean,
  routes = false,
): string | undefined {
  const whole = wholeVariable(template);
  if (whole !== undefined) {
    const value = variables.get(whole);
    const link = typeof value === "object" || typeof value === "boolean" ? "" : textOf(value).trim();
    return link
      ? canonicalUrl(link, (variables.get(sourceOf(whole)) as string | undefined) ?? base, routes)
      : undefined;
  }

  const escaped = (name: string): string =>
    encodeURIComponent(textOf(variables.get(name)).replace(/\p{Cs}/gu, "\ufffd"));
  const parts = splitUrl(template);
  const origin = fillOrigin(parts.origin, variables, isOwn);
  if (origin === undefined) return undefined;

  const segments: string[] = [];
  for (const segment of parts.path.split("/")) {
    const filled = fill(segment, escaped);
    // No escape helps here: URL parsers climb a folder for %2e%2e too.
    if (DOT_SEGMENT.test(filled) && variablesIn(segment).length) return undefined;
    segments.push(filled);
  }
  const path = segments.join("/");
  // An empty value must not turn `/{a}/{b}` into the host `//{b}`.
  const anchor = !origin && path.startsWith("//") ? "/." : "";
  return canonicalUrl(origin + anchor + path + fill(parts.query, escaped), base, routes);
}
