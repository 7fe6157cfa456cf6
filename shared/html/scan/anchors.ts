// The places in a page that a fragment can name, and the fragments that its links name.
import { ANY_ANCHOR, anchorDigest, lacksAnchor, namesAnchor } from "../../web/anchors.ts";
import { urlsAgainst } from "../../web/url.ts";
import type { Collector, Page } from "../page.ts";
import { refreshTarget, withEncodedQuery } from "../syntax/references.ts";
import { MAX_LINK_CHARACTERS, MAX_LINKS } from "./links.ts";

/** Their digest lies on the page's row, which DynamoDB holds to 400 kB. */
export const MAX_ANCHORS = 20_000;

export interface Anchors {
  /** As `anchorDigest` makes it. */
  anchors: string;
  /** URLs with their fragments. Of the links within the page, only those that miss. */
  fragments: string[];
  warning?: string;
}

const canonicalFragment = (written: string): string =>
  /^[\w.:-]*$/.test(written) ? written : new URL(`about:#${written}`).hash.slice(1);

export function anchorsOf(page: Page): Collector<Anchors> {
  const names = new Set<string>();
  const hrefs = new Set<string>();
  let forwards = false;
  return {
    wants: "a area meta [id]",
    open(element) {
      const { name, link } = element;
      const id = element.get("id");
      const older = name === "a" && element.get("name");
      if (id) names.add(id);
      if (older) names.add(older);
      if (link?.includes("#") && hrefs.size < MAX_LINKS) hrefs.add(link);
      if (name === "meta" && element.get("http-equiv")?.toLowerCase() === "refresh") {
        forwards ||= Boolean(refreshTarget(element.get("content") ?? ""));
      }
    },
    found: () => judged(page, names, hrefs, forwards),
  };
}

function judged({ base, charset, document }: Page, names: Set<string>, hrefs: Set<string>, forwards: boolean): Anchors {
  const tooMany = names.size > MAX_ANCHORS;
  // A page that stands in for a redirect hands the fragment on by script.
  const anchors = tooMany || forwards ? ANY_ANCHOR : anchorDigest(names);
  let warning = tooMany ? `its anchors are not checked, since it has over ${MAX_ANCHORS}` : undefined;
  const fragments = new Set<string>();
  const urls = new Map<string, string | undefined>();
  const urlOf = urlsAgainst(base);
  let characters = 0;
  for (const href of hrefs) {
    characters += base.length + href.length;
    if (characters > MAX_LINK_CHARACTERS) break;
    // Most links of a page differ only in their fragments.
    const bare = href.slice(0, href.indexOf("#") + 1);
    if (!urls.has(bare)) urls.set(bare, urlOf(withEncodedQuery(bare, charset)));
    const url = urls.get(bare);
    const isOwn = url === document.url;
    const fragment = canonicalFragment(href.slice(bare.length));
    if (!url || (isOwn && names.has(fragment)) || !namesAnchor(fragment)) continue;
    if (!isOwn || lacksAnchor(anchors, fragment)) fragments.add(`${url}#${fragment}`);
  }
  if (hrefs.size === MAX_LINKS || characters > MAX_LINK_CHARACTERS) warning ??= "not all its fragments were read";
  return { anchors, fragments: [...fragments], warning };
}
