// Tells a shell: a page that a script has yet to fill. Every crawl asks this of every page, so it listens only until
// the page has shown some text, and after that only to see whether a mount point is empty.
import { type Collector, type Element, Page } from "../page.ts";
import { names } from "../syntax/elements.ts";

/** A shell has fewer characters of text than this. With an empty mount point, it may also have a menu or a footer. */
const MAX_TEXT = { notice: 30, bare: 100, withMount: 1000 };
const UNSHOWN = names("script style noscript title");
const BOXES = names("div main section ul tbody");
const MOUNT_ID =
  /^(?:(?:[a-z]{1,12}[-_])?(?:app|root)|application|mount|main|_{0,3}(?:next|nuxt|gatsby|svelte))(?:\s|$)/i;
const DATA_TYPE = /^(?!\S*(?:script|module|babel))[a-z]/i;

export interface Shell {
  /** JSON-LD and templates do not count. */
  hasScript: boolean;
  /** It has a script, and almost no text. */
  isShell: boolean;
  /** It shows no text, or only that it is loading. */
  showsNothing: boolean;
  /**
   * It is a shell that is worth a warning. A stub that forwards is not, nor is a picture with a heading and no place
   * for a script to fill. `auto` renders those all the same, as a needless render costs less than a missed page.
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

function isMount(element: Element): boolean {
  const { name } = element;
  if (name === "div" || name === "main" || name === "section") return MOUNT_ID.test(element.get("id") ?? "");
  return name === "app" || name === "app-root";
}

/** It counts text until it has seen `enough`. */
export function shellOf(page: Page, enough = MAX_TEXT.bare): Collector<Shell> {
  const has = { script: false, heading: false, picture: false, refresh: false, box: false, mount: false };
  let [length, saysLoading] = [0, false];
  /** The name of the open element whose content is not shown, and the open element that has had no content yet. */
  let unshown: string | undefined;
  let bare: Element | undefined;
  return {
    wants: "script app [id*=app|root|mount|main|next|nuxt|gatsby|svelte]",
    listening: true,
    open(element) {
      const { name } = element;
      if (name === "script") has.script ||= !DATA_TYPE.test(element.get("type") ?? "");
      this.listening ||= isMount(element);
      if (unshown || !this.listening) return;
      if (UNSHOWN.has(name)) unshown = name;
      else bare = element;
      has.heading ||= name === "h1" || name === "h2" || name === "h3";
      has.picture ||= name === "img" || name === "video";
      has.refresh ||= name === "meta" && element.get("http-equiv")?.toLowerCase() === "refresh";
    },
    close(name) {
      if (name === unshown) unshown = undefined;
      else if (name === bare?.name && !unshown) {
        has.box ||= BOXES.has(name) && bare.written.has("id");
        has.mount ||= isMount(bare);
      }
    },
    text(raw) {
      saysLoading ||= length < MAX_TEXT.notice && /^\s*loading/i.test(raw);
      const added = unshown ? 0 : textLength(raw, page.charset === "utf-8");
      if (added) bare = undefined;
      length += added;
      this.listening = length < enough || bare !== undefined;
    },
    found() {
      // With a mount point, more text is allowed than was counted.
      if (has.mount && length >= enough && enough < MAX_TEXT.withMount)
        return page.read(() => shellOf(page, MAX_TEXT.withMount));
      const isShell = has.script && length < (has.mount ? MAX_TEXT.withMount : MAX_TEXT.bare);
      const isPicture = has.heading && has.picture && !has.box;
      return {
        hasScript: has.script,
        isShell,
        showsNothing: length === 0 || (length < MAX_TEXT.notice && saysLoading),
        seemsUnbuilt: isShell && (has.mount || !(has.refresh || isPicture)),
      };
    },
  };
}

const read = (body: Buffer, charset = "utf-8"): Shell =>
  new Page({ url: "about:blank", contentType: "text/html", body }, charset).read(shellOf);
export const hasScript = (body: Buffer, charset?: string): boolean => read(body, charset).hasScript;
export const isShell = (body: Buffer, charset?: string): boolean => read(body, charset).isShell;
export const showsNothing = (body: Buffer): boolean => read(body).showsNothing;
export const seemsUnbuilt = (body: Buffer, charset?: string): boolean => read(body, charset).seemsUnbuilt;
