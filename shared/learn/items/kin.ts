// Which of a site's pages are of the same kind as the examples', and how a rule tells them from the others.

import type { Element } from "domhandler";
import { kept } from "../../memoize.ts";
import { globMatcher } from "../../web/glob.ts";
import { kindOf, lineOf } from "../page/names.ts";
import { type Sample, wordingOf } from "../page/sample.ts";
import { spotsOn } from "../page/spots.ts";
import { type Placed, valuesOf } from "./lists.ts";

const PLAIN = /^[\w.~%:-]*$/;

const segmentsOf = (url: string): string[] => (url.split(/[?#]/, 1)[0] as string).split("/");

/** The narrowest glob that has these URLs and their neighbours. Undefined if that would be the whole site. */
export function globOf(urls: string[]): string | undefined {
  const [first = [], ...rest] = urls.map(segmentsOf);
  const isShared = (segment: string, at: number): boolean =>
    PLAIN.test(segment) && !/\d/.test(segment) && rest.every((other) => other[at] === segment);
  const path = first.slice(3);
  // The last name is the page's own, unless a query is what tells pages apart.
  const own = urls.every((url) => url.includes("?"))
    ? path.length
    : path.findLastIndex((name) => name !== "" && !/^index\.\w+$/.test(name));
  const varied = path.findIndex((segment, at) => at >= own || !isShared(segment, at + 3));
  const fixed = path.slice(0, varied < 0 ? undefined : varied).join("/");
  if (!fixed) return undefined;
  return varied < 0 ? `**/${fixed}?**` : `**/${fixed}/**`;
}

const placeOf = (element: Element): string => lineOf(element).slice(0, 3).map(kindOf).join("<");
const placesOn = kept((page: Sample) => new Set([...wordingOf(page).spans.keys()].map(placeOf)));

export interface Kin {
  alike: Sample[];
  /** Pages of another kind that `match` does not keep out. */
  foreign: Sample[];
  match?: string;
}

/** A page is alike if it has places like those of most values, or if its address is like the examples'. */
export function kinOf(placed: Placed[], pages: Sample[]): Kin {
  const urls = placed.map(({ scope }) => scope.page.document.url);
  const others = pages.filter((page) => !placed.some(({ scope }) => scope.page === page));
  const wanted = placed
    .slice(0, 3)
    .flatMap(({ scope: { page }, row }) =>
      valuesOf(row).map((value) =>
        page.markup
          ? spotsOn(page, value)
              .slice(0, 20)
              .filter(({ attribute }) => !attribute)
              .map(({ line }) => placeOf(line[0] as Element))
          : [],
      ),
    )
    .filter((places) => places.length);
  const isBuiltAlike = (page: Sample): boolean =>
    !page.markup ||
    2 * wanted.filter((places) => places.some((place) => placesOn(page).has(place))).length > wanted.length;
  const near = globOf(urls);
  const isNear = ({ document: { url } }: Sample): boolean =>
    near !== undefined &&
    globMatcher([near])(url) &&
    segmentsOf(url).length === segmentsOf(urls[0] ?? "").length &&
    url.endsWith("/") === urls[0]?.endsWith("/");
  const alike = others.filter((page) => isNear(page) || isBuiltAlike(page));
  const match = globOf([...urls, ...alike.map(({ document }) => document.url)]);
  const matches = globMatcher([match ?? "**"]);
  return { alike, match, foreign: others.filter((page) => !alike.includes(page) && matches(page.document.url)) };
}
