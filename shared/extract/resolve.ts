// The pages of a folder share most of their links, and looking one up is several times quicker than parsing it.
import QuickLRU from "quick-lru";
import { canonicalUrl } from "../web/url.ts";

/** These lead to the same URL from every page of a folder, unlike `?page=2`, `http:` or an empty one. */
const SAME_IN_FOLDER = /^(?:https?:\/\/|[./]|[\w-]+[./])/;
const FOLDER = /^https?:[^?#]*\//;
const MAX_KEY_LENGTH = 300;

const known = new QuickLRU<string, string>({ maxSize: 4000 });

/** Gives what `canonicalUrl` does with this base. */
export function resolverFor(base: string, routes: boolean): (href: string) => string | undefined {
  const folder = FOLDER.exec(base)?.[0];
  const prefix = `${routes ? "#" : ""}${folder} `;
  return (href) => {
    if (!folder || prefix.length + href.length > MAX_KEY_LENGTH || !SAME_IN_FOLDER.test(href))
      return canonicalUrl(href, base, routes);
    // Joined, the key is a copy, and does not keep the whole page alive.
    const key = [prefix, href].join("");
    let url = known.get(key);
    if (url === undefined) {
      url = canonicalUrl(href, base, routes);
      if (url) known.set(key, url);
    }
    return url;
  };
}
