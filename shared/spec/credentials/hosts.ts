// Which hosts may have a crawl's credentials, and which headers count as such.

import { kept } from "../../memoize.ts";
import { originOf } from "../../web/url.ts";
import { namedOrigins } from "../requests.ts";
import type { Spec } from "../types.ts";

/** These say who asks and for what. Any other header of the spec's may be a key. */
export const FOR_EVERY_HOST = /^(user-agent|accept|accept-language|from)$/;
/** What a browser sends of its own accord. Their values are no secrets. */
export const ORDINARY =
  /^(user-agent|accept(-.*)?|from|referer|origin|content-(type|language)|cache-control|pragma|connection|te|dnt|priority|range|if-.*|sec-(ch|fetch|gpc).*|upgrade-insecure-requests|x-requested-with)$/;

export const originsOf = kept((spec: Spec) => new Set(namedOrigins(spec)));

/** A host named with http may have them over https, but not the other way round. */
export function mayHaveCredentials(origins: ReadonlySet<string>, url: string): boolean {
  const origin = originOf(url);
  return origins.has(origin) || origins.has(origin.replace(/^https:/, "http:"));
}

export const headersLike = (names: RegExp, headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));
