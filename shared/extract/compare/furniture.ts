// The site's menus and banners, which a comparison passes over. What is in doubt is content: a missed change is worse
// than a false alarm.
import type { Element } from "domhandler";
import { names } from "../elements.ts";
import { words, wordsIn } from "../markdown/main/furniture.ts";
import { descendants, oneLine, rawText } from "../markdown/nodes.ts";

const SECTIONS = names("article aside section");
const CONTROLS = names("button input select");
const MENU_ROLES = names("navigation menu menubar search");
const MENU = words("(?:top|site|main|sub)?(?:nav|menu)(?:bar|igation)?");
const HEADER = /^(?:(?:site|global|top|dokuwiki) )?(?:header|masthead|banner|top ?bar)$/;
const FOOTER = /^(?:(?:site|global|page|dokuwiki) )?footer$/;
/** A trail of breadcrumbs may show the visitor's own path. */
const NEVER_CONTENT = words(`
  breadcrumbs? advert(?:isement)? adsbygoogle ad-(?:slot|unit|container|wrapper|banner)
  cookies?-(?:banner|bar|consent|notice|law|popup) consent-(?:banner|manager|sdk) cybot-cookiebot onetrust didomi`);

/** The site's footer has content, such as opening hours, among its menus. */
export type Furniture = "skipped" | "footer";

const isMain = ({ name, attribs }: Element): boolean => name === "main" || attribs.role === "main";
const lengthOf = (element: Element): number => oneLine(rawText(element)).length;

function isMostlyLinks(element: Element): boolean {
  const links = descendants(element, ({ name }) => name !== "a").filter(({ name }) => name === "a");
  return links.reduce((sum, link) => sum + lengthOf(link), 0) > lengthOf(element) * 0.7;
}

/** The elements that hold the page's own content, whatever they are called: its `main`, or else its heading. */
function holdersIn(body: Element): Set<Element> {
  const elements = descendants(body);
  const headings = elements.filter(({ name }) => name === "h1");
  // A logo is often a heading too: it is a link, and comes first.
  const heading = headings.filter((one) => !one.children.some((child) => "name" in child && child.name === "a")).at(-1);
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

  function kindOf(element: Element, within: "site" | "section" | "main"): Furniture | undefined {
    const { name, attribs } = element;
    const labels = [attribs.id ?? "", ...(attribs.class ?? "").split(/\s+/)].map(wordsIn);
    const isNamed = (pattern: RegExp): boolean => labels.some((label) => pattern.test(label));
    // In the content, an id is often made from a heading's words.
    if (within === "main") labels.shift();
    if (isNamed(NEVER_CONTENT)) return "skipped";
    if (within === "main") {
      const isMenu = name === "nav" && isMostlyLinks(element);
      return isMenu && !descendants(element).some((inner) => CONTROLS.has(inner.name)) ? "skipped" : undefined;
    }
    if (name === "nav" || MENU_ROLES.has(attribs.role ?? "") || attribs.role === "banner") return "skipped";
    if (within !== "site") return undefined;
    if (isNamed(MENU) && isMostlyLinks(element)) return "skipped";
    if (atTop && (name === "header" || isNamed(HEADER))) {
      atTop = false;
      return "skipped";
    }
    return name === "footer" || attribs.role === "contentinfo" || isNamed(FOOTER) ? "footer" : undefined;
  }

  function visit(element: Element, within: "site" | "section" | "main"): void {
    const kind = holders.has(element) ? undefined : kindOf(element, within);
    if (kind) found.set(element, kind);
    if (kind === "skipped") return;
    if (isMain(element) || (element.name === "h1" && holders.has(element))) atTop = false;
    const inner = isMain(element) ? "main" : within === "site" && SECTIONS.has(element.name) ? "section" : within;
    for (const child of element.children) if ("attribs" in child) visit(child, inner);
  }
  holders.add(body);
  visit(body, "site");
  return found;
}
