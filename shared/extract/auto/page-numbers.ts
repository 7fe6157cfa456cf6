// What page numbers say of the next page: those of a pager, and those in an address.
import { type AnyNode, type Element, isTag } from "domhandler";
import { plainCharacters } from "../values/characters.ts";

/** A pager lies within so many levels of its links, and has no more nodes than this. */
const MAX_LEVELS = 4;
const MAX_NODES = 1500;
const MARKED =
  /(?:^|[\s_-])(?:current|cur|active|selected|sel|on|now|this)(?:page)?(?:$|[\s_-])|[a-z](?:Current|Active|Selected)|current/;

/** `3`, `[3]` and `Page 3` are all 3. */
export function pageNumber(text: string): number | undefined {
  const digits =
    /^[\s[(|·,-]*(?:(?:page|seite|p[aá]gina|第)\s*)?(\d{1,3}(?:[,.]\d{3})|\d{1,6})\s*[页頁]?[\s\])|·,.-]*$/i.exec(
      plainCharacters(text),
    )?.[1];
  return digits === undefined ? undefined : Number(digits.replace(/\D/, ""));
}

interface Entry {
  number: number;
  link?: Element;
  /** It is the page that is shown: no link, or one that is marked. */
  here: boolean;
}

function entriesIn(top: Element, leadsOn: (link: Element) => boolean): Entry[] | undefined {
  const entries: Entry[] = [];
  let nodes = 0;
  function visit(node: AnyNode, link: Element | undefined, marked: boolean): void {
    if (++nodes > MAX_NODES) return;
    if (isTag(node)) {
      if (["select", "script", "style"].includes(node.name)) return;
      const { class: names = "", "aria-current": current = "false" } = node.attribs;
      const isMarked = marked || current !== "false" || MARKED.test(names);
      for (const child of node.children) visit(child, node.name === "a" && leadsOn(node) ? node : link, isMarked);
    } else if (node.type === "text") {
      // The page that is shown may stand in one text with the pager's label, as in "Pages: 1".
      const text = link
        ? node.data
        : node.data.replace(/^[^:：]*[:：]|[<>«»‹›…]|\.\.+|^\D+[|\s]\s*(?=\[?\d+\]?[\s|]*$)(?<!of\s+)/g, "");
      const number = text.length < 200 ? pageNumber(text) : undefined;
      if (number !== undefined) entries.push({ number, link, here: marked || !link });
    }
  }
  for (const child of top.children) visit(child, undefined, false);
  return nodes > MAX_NODES ? undefined : entries;
}

/**
 * Where a numbered link stands in its pager. It is `next` if it follows the page that is shown, `other` if the pager
 * shows some other page, and `second` if it is a 2 that no 1 comes before.
 */
export function pagerReader(
  leadsOn: (link: Element) => boolean,
): (link: Element) => "next" | "other" | "second" | undefined {
  const known = new Map<Element, Entry[] | undefined>();
  return (link) => {
    let entries: Entry[] | undefined;
    let top = link.parent;
    for (let level = 0; level < MAX_LEVELS && top && isTag(top); level++, top = top.parent) {
      if (!known.has(top)) known.set(top, entriesIn(top, leadsOn));
      entries = known.get(top) ?? entries;
      const at = entries?.findIndex((entry) => entry.link === link) ?? -1;
      const [before, own] = [entries?.[at - 1], entries?.[at]];
      if (!entries || !own) return undefined;
      if (before?.here && !own.here && before.number === own.number - 1) return "next";
      if (
        before &&
        entries.some(
          ({ here, number }, n) =>
            here && Math.abs((entries?.[n - 1] ?? entries?.[n + 1] ?? own).number - number) === 1,
        )
      )
        return "other";
      if (before && before.number === own.number - 1) return undefined;
    }
    return entries?.find((entry) => entry.link === link)?.number === 2 ? "second" : undefined;
  };
}

const PAGE_NAME = "(?:[a-z_]*pag(?:e|ina)[a-z_]*(?:_\\d)?|p|pg|pn|pno|seite|strona|sayfa|sida)";
const OFFSET_NAME = "(?:[a-z_]*(?:start|offset)[a-z_]*|skip|from|st)";
const IN_QUERY = new RegExp(`^(?:(${PAGE_NAME})|${OFFSET_NAME})$`, "i");
const IN_PATH = /(?:[/_,-](?:page|pagina|seite|strona|sayfa|p)[/_=-]?|(?<=\/)index[_-]?)(\d{1,6})(?=\/?$|\.\w+$)/i;

/** An address as its list, and its place there. */
function placeOf({ pathname, searchParams }: URL): { list: string; rest: string[]; page?: number; offset?: number } {
  const inPath = IN_PATH.exec(pathname)?.[1];
  const list = pathname
    .replace(IN_PATH, "")
    .replace(/(?:\/index)?\/?(?:\.\w+)?$/, "")
    .replace(/\/+$/, "");
  const place: ReturnType<typeof placeOf> = { list, rest: [], page: inPath ? Number(inPath) : undefined };
  for (const [name, value] of searchParams) {
    const [known, page] =
      (/^\d{1,9}$/.test(value) && !/per|size|limit|count|_?id$/i.test(name) && IN_QUERY.exec(name)) || [];
    if (known) place[page ? "page" : "offset"] = Number(value);
    else if (value) place.rest.push(`${name}=${value}`);
  }
  return place;
}

/** How an address stands to the page's own: the `next` of the same list, one `ahead` in it, or one `back`. */
export function stepBetween(from: URL, to: URL): "next" | "ahead" | "back" | undefined {
  const [here, there] = [placeOf(from), placeOf(to)];
  if (
    here.list !== there.list ||
    !here.rest.every((part) => there.rest.includes(part) || /^s(?:id|ession\w*)?=/i.test(part))
  )
    return undefined;
  if (there.page !== undefined && there.page !== here.page) {
    // Some lists count from 0, so an unnumbered page may be followed by 1.
    if (there.page === (here.page ?? 1) + 1) return "next";
    return there.page > (here.page ?? 0) ? "ahead" : "back";
  }
  if ((there.offset ?? 0) > (here.offset ?? 0)) return "ahead";
  return (here.page ?? 0) > (there.page ?? 1) || (here.offset ?? 0) > (there.offset ?? 0) ? "back" : undefined;
}
