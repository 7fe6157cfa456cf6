// What the crawl makes of a DOM, besides reading it as it would any page.

import { sha256 } from "../../crawl/stored/keys.ts";
import { siteOf } from "../../web/cookies.ts";
import { paramDropper, withoutFragment } from "../../web/url.ts";

/** A DOM is written in one way, so a pattern can read it. Data in a script is content, and so is most `meta`. */
const MACHINERY =
  /<!--.*?(?:-->|$)|<script(?![^>]*type="application\/ld\+json")[ >].*?(?:<\/script>|$)|<style[ >].*?(?:<\/style>|$)|<link [^>]*>?|<meta name="[^"]*(?:csrf|token)[^>]*>?| nonce="[^"]*"/gs;
const dropId = paramDropper(["id"]);

/** It stays the same when only the site's code does not. */
export const contentHash = (html: string): string => sha256(html.replace(MACHINERY, "")).slice(0, 32);

/**
 * Names failed requests so that one which always fails, such as a tracker's, has the same name in every crawl. So
 * queries and the parts of a path that have digits are left out, and of another site all but its domain.
 */
export function missedKeys(urls: string[], pageUrl: string): string[] {
  const names = urls.map((url) => {
    const parts = siteOf(url) === siteOf(pageUrl) ? new URL(url).pathname.split("/") : [];
    return [siteOf(url), ...parts.filter((part) => !/\d/.test(part))].join("/");
  });
  return [...new Set(names)].map((name) => sha256(name).slice(0, 8)).sort();
}

/** On a site that names a heading as `#/guide?id=install`, such a link leads to the page `#/guide`. */
export function withoutHeadings(links: string[], pageUrl: string): string[] {
  const start = `${withoutFragment(pageUrl)}#`;
  return [...new Set(links.map((link) => (link.startsWith(start) ? start + dropId(link.slice(start.length)) : link)))];
}

const CLOSED_SHADOW = /(<template\s[^<>]{0,200}?shadowrootmode=["']?)closed/gi;

/** A shadow tree that the markup declares closed could not be read. */
export const withOpenShadows = (body: Buffer): Buffer =>
  body.includes("shadowrootmode")
    ? Buffer.from(body.toString("latin1").replace(CLOSED_SHADOW, "$1open"), "latin1")
    : body;
