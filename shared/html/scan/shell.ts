// Tells a shell: a page that a script has yet to fill. Every crawl asks this of every page, so it listens only until
// the page has shown some text, and after that only to see whether a place for content is empty.
import { type Collector, type Element, Page } from "../page.ts";
import { names } from "../syntax/elements.ts";
import { LOADING } from "../syntax/loading.ts";

/** A shell has fewer characters of text than this. With an empty place for content, its menus do not count. */
const MAX_TEXT = { bare: 100, withMount: 1000 };
const UNSHOWN = names("script style noscript title");
const BOXES = names("div main section ul tbody");
const MENUS = names("nav header footer aside select a");
const HEADINGS = names("h1 h2 h3");
const PICTURES = names("img video");
/** What fills a place with no text. A lone `img` or `svg` is as likely a spinner. */
const FILLERS = names("video audio canvas iframe object embed input textarea figure picture");
const MOUNT_ID =
  /^(?:(?!(?:fb|modal|portal|dialog|overlay|popup|toast|tooltip|chat)[-_])(?:[a-z]{1,12}[-_])?(?:app|root)|application|mount|main|(?:(?:main|page)[-_])?content|_{0,3}(?:next|nuxt|gatsby|svelte))(?:\s|$)/i;
const DATA_TYPE = /^(?!\S*(?:script|module|babel))[a-z]/i;
const WANTS_SCRIPTS = /\b(?:enable|requires?|needs?|turn on|without)\b.{0,20}javascript/i;
const MAX_NOTICE = 300;

export interface Shell {
  /** JSON-LD and templates do not count. */
  hasScript: boolean;
  /** It has a script, and almost no text or an empty place for its content. */
  isShell: boolean;
  /** It shows no text, or only that it is loading. */
  showsNothing: boolean;
  /**
   * It is a shell that is worth a warning. A stub that forwards is not, nor is a short page that has something to say
   * and no place for a script to fill. `auto` renders those all the same, as a needless render costs less than a missed page.
   */
  seemsUnbuilt: boolean;
}

/** Without white space. In UTF-8, the bytes after a character's first are not counted. */
function textLength(raw: string, isUtf8: boolean): number {
  let length = 0;
  for (let at = 0; at < raw.length && length < MAX_TEXT.withMount; at++) {
    const code = raw.charCodeAt(at);
    if (code > 0x20 && code !== 0xa0 && !(isUtf8 && code >> 6 === 2)) length++;
  }
  return length;
}

const isMain = (element: Element): boolean => element.name === "main" || element.get("role") === "main";

function isMount(element: Element): boolean {
  const { name } = element;
  if (name !== "div" && name !== "section") return name === "main" || name === "app" || name === "app-root";
  return isMain(element) || MOUNT_ID.test(element.get("id") ?? "");
}

/** Follows one element to its end tag. */
class Span {
  #name: string | undefined;
  #depth = 0;

  get isOpen(): boolean {
    return this.#depth > 0;
  }

  open(name: string, begins: boolean): void {
    if (!this.isOpen && begins) this.#name = name;
    if (name === this.#name && (begins || this.isOpen)) this.#depth++;
  }

  /** True if that was its end. */
  close(name: string): boolean {
    return name === this.#name && this.isOpen && --this.#depth === 0;
  }

  drop(): void {
    this.#depth = 0;
  }
}

/** Only a page with a script can be one. */
export const mayBeShell = ({ markup }: Page): boolean => /<script/i.test(markup);

/** With `whole`, it listens until it has seen enough text outside the menus. */
export function shellOf(page: Page, whole = false): Collector<Shell> {
  const has = {
    script: false,
    picture: false,
    heading: false,
    refresh: false,
    box: false,
    mount: false,
    notice: false,
  };
  /** Characters in all, outside the menus, and outside the headings too. */
  const count = { all: 0, content: 0, prose: 0 };
  const [unshown, menu, heading, main] = [new Span(), new Span(), new Span(), new Span()];
  /** A mount point, and a box with an id, that have had no content yet. */
  const mount = new Span();
  let bare: Element | undefined;
  const isHungry = (): boolean => (whole ? count.content < MAX_TEXT.withMount : count.all < MAX_TEXT.bare);
  return {
    wants: "script main app [role*=main] [id*=app|root|mount|main|content|next|nuxt|gatsby|svelte]",
    listening: true,
    open(element) {
      const { name } = element;
      if (name === "script") has.script ||= !DATA_TYPE.test(element.get("type") ?? "");
      const mounts = isMount(element);
      this.listening ||= mounts;
      if (!this.listening) return;
      unshown.open(name, UNSHOWN.has(name));
      if (unshown.isOpen) return;
      bare = element;
      // The innermost counts, so that one after a wrapper's menu is seen.
      if (mounts) mount.drop();
      mount.open(name, mounts);
      if (FILLERS.has(name) || (name === "img" && element.get("alt") && !LOADING.test(element.get("alt") ?? "")))
        mount.drop();
      main.open(name, mounts && isMain(element));
      // The links in a page's content may be all that it is about.
      menu.open(name, MENUS.has(name) && !main.isOpen);
      heading.open(name, HEADINGS.has(name));
      has.heading ||= HEADINGS.has(name);
      has.picture ||= PICTURES.has(name);
      has.refresh ||= name === "meta" && element.get("http-equiv")?.toLowerCase() === "refresh";
    },
    close(name) {
      if (unshown.isOpen) return void unshown.close(name);
      if (name === bare?.name) has.box ||= BOXES.has(name) && bare.written.has("id");
      if (mount.close(name)) has.mount = true;
      menu.close(name);
      heading.close(name);
      main.close(name);
    },
    text(raw) {
      const length = unshown.isOpen ? 0 : textLength(raw, page.charset === "utf-8");
      const short = length && length < MAX_NOTICE ? page.textOf(raw) : "";
      if (short && !heading.isOpen && (LOADING.test(short) || WANTS_SCRIPTS.test(short))) has.notice = true;
      else if (length) {
        bare = undefined;
        mount.drop();
        count.all += length;
        if (!menu.isOpen) count.content += length;
        if (!menu.isOpen && !heading.isOpen) count.prose += length;
      }
      this.listening = isHungry() || mount.isOpen || unshown.isOpen;
    },
    found() {
      if (has.script && has.mount && !whole && !isHungry()) return page.read(() => shellOf(page, true));
      const isShell = has.script && (has.mount ? count.content < MAX_TEXT.withMount : count.all < MAX_TEXT.bare);
      const saysSomething = count.prose > 0 || (has.heading && (has.picture || count.all > count.content));
      return {
        hasScript: has.script,
        isShell,
        showsNothing: count.all === 0,
        seemsUnbuilt: isShell && (has.mount || !(has.refresh || (saysSomething && !has.box && !has.notice))),
      };
    },
  };
}

export const readShell = (body: Buffer, charset = "utf-8"): Shell =>
  new Page({ url: "about:blank", contentType: "text/html", body }, charset).read((page) => shellOf(page));
export const hasScript = (body: Buffer, charset?: string): boolean => readShell(body, charset).hasScript;
export const isShell = (body: Buffer, charset?: string): boolean => readShell(body, charset).isShell;
