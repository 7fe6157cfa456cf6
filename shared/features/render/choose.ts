// Which pages are rendered. It follows from the served HTML and the spec alone, so two runs agree.

import type { FetchEntry } from "../../crawl/stored/model.ts";
import { hasScript, isShell } from "../../html/scan/shell.ts";
import { kept } from "../../memoize.ts";
import { extractPlace, ruleAt, tallyKeys } from "../../spec/rules.ts";
import type { Spec, Tallies } from "../../spec/types.ts";
import { globMatcher } from "../../web/glob.ts";
import type { Headers } from "../../web/types.ts";

const matcherOf = kept(globMatcher);

/** In such a sandbox the served page is all there is, and the script that reads a page would not run either. */
export const forbidsScripts = (headers: Headers): boolean =>
  headers
    .flatMap(([name, value]) => (name === "content-security-policy" ? value.split(/[;,]/) : []))
    .some((directive) => /^\s*sandbox(\s|$)/i.test(directive) && !/\sallow-scripts(\s|$)/i.test(directive));

/** Why the page is rendered whatever its rules find, if it is. */
export function reasonToRender({ render }: Spec, url: string, body: Buffer, charset: string): string | undefined {
  if (render?.when === "always") return "the spec renders every page";
  if (render?.match && matcherOf(render.match)(url)) return "render.match names it";
  if (isShell(body, charset)) return "it has a script, and almost no text or an empty place for its content";
  return url.includes("#") && hasScript(body, charset)
    ? "its URL has a route, which only a script can follow"
    : undefined;
}

/** Whether a rule that names the page ran on it and found nothing. */
export function ruleFoundNothing(spec: Spec, { request }: FetchEntry, tallies: Tallies = {}): boolean {
  const places = (spec.extract ?? []).flatMap(({ match }, index) => (match === undefined ? [] : extractPlace(index)));
  const own = request && ruleAt(spec, request.place);
  if (request && typeof own === "object" && own.items) places.push(request.place);
  const hasValue = (place: string): boolean =>
    Object.keys(tallies).some((name) => name.startsWith(tallyKeys.field(place, "")));
  return places.some((place) => tallyKeys.pages(place) in tallies && !hasValue(place));
}
