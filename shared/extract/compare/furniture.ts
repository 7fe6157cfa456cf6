// The site's menus and banners, which a comparison passes over. What is in doubt is content: a missed change is worse
// than a false alarm.
import { type Element, isTag } from "domhandler";
import { names } from "../../html/syntax/elements.ts";
import { descendants, oneLine, rawText } from "../../markdown/blocks/nodes.ts";
import { words, wordsIn } from "../../markdown/main/names.ts";

const SECTIONS = names("article aside section");
const CONTROLS = names("button input select");
const MENU_ROLES = names("banner navigation menubar search");
const MENU = /^(?:top|site|main|primary|sub)? ?(?:nav|menu)(?: ?bar|igation)?$/;
const HEADER = /^(?:(?:site|global|top|dokuwiki) )?(?:header|masthead|banner|top ?bar)$/;
const FOOTER = /^(?:(?:site|global|page|dokuwiki) )?footer$/;
const PRICE = /\p{Sc} ?\d|\d ?\p{Sc}|\d ?(?:EUR|USD|GBP|CHF|kr|zł|Kč|円|元)|(?:EUR|USD|GBP|CHF) ?\d/u;
/** A trail of breadcrumbs may show the visitor's own path. */
const NEVER_CONTENT = words(`
  breadcrumbs? adsbygoogle ad-(?:slot|unit|container|wrapper|banner)
  cookies?-(?:banner|bar|consent|notice|law|popup) consent-(?:banner|manager|sdk) cybot-cookiebot onetrust didomi`);

/** The site's footer has content, such as opening hours, among its menus. */
export type Furniture = "skipped" | "footer";

type Region = "site" | "section" | "main";

const isMain = ({ name, attribs }: Element): boolean => name === "main" || attribs.role === "main";
const lengthOf = (element: Element): number => oneLine(rawText(element)).length;

/** A site's menu leads to other pages. */
const isLink = ({ name, attribs }: Element): boolean => name === "a" && !/^(?:#[^/!]|$)/.test(attribs.href ?? "");
const linksIn = (element: Element): Element[] => descendants(element, ({ name }) => name !== "a").filter(isLink);
const isMostlyLinks = (element: Element): boolean =>
  linksIn(element).reduce((sum, link) => sum + lengthOf(link), 0) > lengthOf(element) * 0.7;
/** A box to order from, or a café's menu, may have a menu's markup. */
const isPlainMenu = (element: Element): boolean =>
  isMostlyLinks(element) &&
  !PRICE.test(rawText(element)) &&
  !descendants(element).some(({ name }) => CONTROLS.has(name));

/** The elements that hold the page's own content, whatever they are called: its `main`, or else its heading. */
function holdersIn(body: Element): Set<Element> {
  const elements = descendants(body);
  const headings = elements.filter(({ name }) => name === "h1");
  // A logo is often a heading too: it is a link, and comes first.
  const heading = headings.filter((one) => !one.children.some((child) => isTag(child) && child.name === "a")).at(-1);
  const holders = new Set<Element>();
  for (const start of [...elements.filter(isMain), heading]) {
    for (let at = start; at && !holders.has(at); at = at.parent as Element | undefined) holders.add(at);
  }
  return holders;
}

export function furnitureIn(body: Element): Map<Element, Furniture> {
  const holders = holdersIn(body);
  const found = new Map<Element, Furniture>();
  // A later header is that of a card or a box.
  let atTop = true;

  function kindOf(element: Element, within: Region): Furniture | undefined {
    const { name, attribs } = element;
    const labels = [attribs.id ?? "", ...(attribs.class ?? "").split(/\s+/)].map(wordsIn);
    const isNamed = (pattern: RegExp): boolean => labels.some((label) => pattern.test(label));
    // In the content, an id is often made from a heading's words.
    if (within === "main") labels.shift();
    if (isNamed(NEVER_CONTENT)) return "skipped";
    const isMenu = name === "nav" || (within !== "main" && MENU_ROLES.has(attribs.role ?? ""));
    if (within !== "site") return isMenu && isPlainMenu(element) ? "skipped" : undefined;
    if (isMenu || (isNamed(MENU) && isPlainMenu(element))) return "skipped";
    if (atTop && (name === "header" || isNamed(HEADER)) && (element.parent === body || linksIn(element).length > 0)) {
      atTop = false;
      return "skipped";
    }
    const isFooter = name === "footer" || attribs.role === "contentinfo" || isNamed(FOOTER);
    // That of a card or a box holds its button.
    return isFooter && (holders.has(element.parent as Element) || attribs.role) ? "footer" : undefined;
  }

  function visit(element: Element, within: Region): void {
    const kind = holders.has(element) ? undefined : kindOf(element, within);
    if (kind) found.set(element, kind);
    if (kind === "skipped") return;
    if (isMain(element) || (element.name === "h1" && holders.has(element))) atTop = false;
    const inner = isMain(element) ? "main" : within === "site" && SECTIONS.has(element.name) ? "section" : within;
    for (const child of element.children) if (isTag(child)) visit(child, inner);
  }
  holders.add(body);
  visit(body, "site");
  return found;
}
