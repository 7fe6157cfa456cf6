// The places in a page that a fragment can name, and the fragments that its links name.
import { ANY_ANCHOR, anchorDigest, lacksAnchor, namesAnchor } from "../../web/anchors.ts";
import { canonicalUrl } from "../../web/url.ts";
import { allBut } from "../syntax/elements.ts";
import { refreshTarget, withEncodedQuery } from "../syntax/references.ts";
import { MAX_LINK_CHARACTERS, MAX_LINKS } from "./links.ts";
import type { Markup } from "./markup.ts";

/** Their digest lies on the page's row, which DynamoDB holds to 400 kB. */
export const MAX_ANCHORS = 20_000;

const UNWANTED = allBut("a area meta", ["id"]);

export interface Anchors {
  /** As `anchorDigest` makes it. */
  anchors: string;
  /** URLs with their fragments. Of the links within the page, only those that miss. */
  fragments: string[];
  warning?: string;
}

const canonicalFragment = (written: string): string =>
  /^[\w.:-]*$/.test(written) ? written : new URL(`about:#${written}`).hash.slice(1);

export function pageAnchors({ each, base, charset }: Markup, pageUrl: string): Anchors {
  const names = new Set<string>();
  const hrefs = new Set<string>();
  let forwards = false;
  each(UNWANTED, ({ name, get }) => {
    for (const anchor of [get("id"), name === "a" && get("name")]) if (anchor) names.add(anchor);
    const href = name === "a" || name === "area" ? (get("href") ?? get("xlink:href")) : undefined;
    if (href?.includes("#") && hrefs.size < MAX_LINKS) hrefs.add(href);
    if (name === "meta" && get("http-equiv")?.toLowerCase() === "refresh") {
      forwards ||= Boolean(refreshTarget(get("content") ?? ""));
    }
  });

  const tooMany = names.size > MAX_ANCHORS;
  // A page that stands in for a redirect hands the fragment on by script.
  const anchors = tooMany || forwards ? ANY_ANCHOR : anchorDigest(names);
  let warning = tooMany ? `its anchors are not checked, since it has over ${MAX_ANCHORS}` : undefined;
  const fragments = new Set<string>();
  const urls = new Map<string, string | undefined>();
  let characters = 0;
  for (const href of hrefs) {
    characters += base.length + href.length;
    if (characters > MAX_LINK_CHARACTERS) break;
    // Most links of a page differ only in their fragments.
    const bare = href.slice(0, href.indexOf("#") + 1);
    if (!urls.has(bare)) urls.set(bare, canonicalUrl(withEncodedQuery(bare, charset), base));
    const url = urls.get(bare);
    const fragment = canonicalFragment(href.slice(bare.length));
    if (!url || !namesAnchor(fragment)) continue;
    if (url !== pageUrl || lacksAnchor(anchors, fragment)) fragments.add(`${url}#${fragment}`);
  }
  if (hrefs.size === MAX_LINKS || characters > MAX_LINK_CHARACTERS) warning ??= "not all its fragments were read";
  return { anchors, fragments: [...fragments], warning };
}
