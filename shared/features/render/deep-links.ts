// A host that knows nothing of an app's routes may send the app as its 404 page. Whether such a page exists only the app
// can tell, so it is held against what the same app shows at an address that cannot exist.
import { LRUCache } from "lru-cache";
import type { Rendered } from "../../browser/types.ts";

const NOWHERE = "orbweaver-no-such-page";
const NOT_FOUND =
  /\b404\b|not found|n[o']t exist|n[o']t be found|n[o']t find|no such page|nicht gefunden|introuvable|no encontrad/i;
const UNSHOWN = /<!--.*?(?:-->|$)|<(script|style)[ >].*?(?:<\/\1>|$)/gs;
const HEADLINE = /<(title|h1|h2)[ >].*?(?:<\/\1>|$)/gs;
/** A page this short says one thing. */
const MAX_NOTICE = 300;
const FOLDERS_KEPT = 100;

/** A DOM is written in one way, so a pattern can read it. */
const textsOf = (html: string): string[] =>
  html
    .replace(UNSHOWN, "")
    .split(/<[^>]*>/)
    .flatMap((text) => text.trim() || []);

export function saysNotFound(html: string): boolean {
  const text = textsOf(html).join(" ");
  const headlines = html.replace(UNSHOWN, "").match(HEADLINE) ?? [];
  return NOT_FOUND.test(text.length < MAX_NOTICE ? text : textsOf(headlines.join("")).join(" "));
}

/** Its texts, without the words of its own address, which a notice may well repeat. */
function wordingOf(html: string, url: URL): string[] {
  const last = url.pathname.replace(/\/$/, "").split("/").at(-1) ?? "";
  const own = new Set(`${last}${url.search} ${NOWHERE}`.toLowerCase().split(/[^\p{L}\p{N}]+/u));
  return textsOf(html).map((text) =>
    text
      .toLowerCase()
      .split(/[^\p{L}\p{N}]+/u)
      .filter((word) => !own.has(word))
      .join(" "),
  );
}

export class DeepLinks {
  /** By the address that cannot exist, and the shell's hash. */
  readonly #nowhere = new LRUCache<string, string>({
    max: FOLDERS_KEPT,
    maxSize: 2 ** 24,
    sizeCalculation: (html) => html.length + 1,
  });

  /** Undefined if the app shows the same as for no page at all, and does not say so. `run` renders its shell at a URL. */
  async exists(
    address: string,
    shell: string,
    result: Rendered,
    run: (url: string) => Promise<Rendered>,
  ): Promise<boolean | undefined> {
    const url = new URL(address);
    const name = url.pathname.replace(/\/$/, "").split("/").at(-1) ?? "";
    // Some 404 pages hand the path on to the app at the root. Others only send the visitor home.
    if ("redirect" in result) return name !== "" && result.redirect.includes(name) ? true : undefined;
    if (!("dom" in result) || saysNotFound(result.dom.html)) return false;

    const nowhere = new URL(url.pathname.endsWith("/") && name ? `../${NOWHERE}/` : NOWHERE, url).href;
    let html = this.#nowhere.get(`${nowhere} ${shell}`);
    if (html === undefined) {
      const other = await run(nowhere);
      if ("failed" in other) return undefined;
      html = "dom" in other ? other.dom.html : "";
      this.#nowhere.set(`${nowhere} ${shell}`, html);
    }
    const common = new Set(wordingOf(html, url));
    return wordingOf(result.dom.html, url).some((text) => text && !common.has(text)) || undefined;
  }
}
