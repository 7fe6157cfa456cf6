// What the crawl makes of a DOM, besides reading it as it would any page.
import { paramDropper, withoutFragment } from "../../../web/url.ts";
import { sha256 } from "../../stored/keys.ts";

/** A DOM is written in one way, so a pattern can read it. Data in a script is content, and so is most `meta`. */
const MACHINERY =
  /<!--.*?(?:-->|$)|<script(?![^>]*type="application\/ld\+json")[ >].*?(?:<\/script>|$)|<style[ >].*?(?:<\/style>|$)|<link [^>]*>?|<meta name="[^"]*(?:csrf|token)[^>]*>?| nonce="[^"]*"/gs;
const dropId = paramDropper(["id"]);

/** It stays the same when only the site's code does not. */
export const contentHash = (html: string): string => sha256(html.replace(MACHINERY, "")).slice(0, 32);

/** On a site that names a heading as `#/guide?id=install`, such a link leads to the page `#/guide`. */
export function withoutHeadings(links: string[], pageUrl: string): string[] {
  const start = `${withoutFragment(pageUrl)}#`;
  return [...new Set(links.map((link) => (link.startsWith(start) ? start + dropId(link.slice(start.length)) : link)))];
}
