// Tells a page's content from the site's furniture. It starts from all of the page and removes what it has a reason
// to, since scoring paragraphs, as reader modes do, loses the code, tables and lists that reference pages consist of.
// Only a page that is an article is then narrowed to its running text.
import { type Element, isTag, isText, type ParentNode } from "domhandler";
import { isWithin } from "../../html/selectors/walk.ts";
import type { Claims } from "../blocks/metadata.ts";
import { descendants, isSilent, nameOf, parentOf } from "../blocks/nodes.ts";
import { isHidden } from "../blocks/unfold.ts";
import { articleIn } from "./article.ts";
import { FURNITURE_TAGS, isFurniture, prune } from "./furniture.ts";
import { kindOf } from "./kind.ts";
import { type Weigh, weigher } from "./weigh.ts";

const CONTENT_NAME =
  /(?:^|\s)(?:main|(?:main|page|post|entry|article)?[_-]?content|(?:post|article)[_-]?body)(?:$|\s)/i;

const isMain = ({ name, attribs }: Element): boolean => name === "main" || attribs.role === "main";
const isTop = ({ name }: Element): boolean => name === "h1";

/** The element that the page marks as its content, if there is one that really holds it. */
function regionOf(body: Element, weigh: Weigh): Element {
  const elements = descendants(body, (element) => !isSilent(element) && !isHidden(element));
  const size = (element: Element): number => weigh(element).prose + weigh(element).linked;
  const mains = elements.filter((element) => isMain(element) && !isHidden(element) && size(element) > 0).slice(0, 20);
  // Of several, the one with the page's heading is the page's own.
  const headed = mains.filter((main) => weigh(main).running > 0 && descendants(main).some(isTop));
  if (mains.length > 0) {
    return (headed.length > 0 ? headed : mains).reduce((best, next) => (size(next) > size(best) ? next : best));
  }

  const all = weigh(body);
  const holdsMost = (element: Element): boolean =>
    weigh(element).prose > all.prose * 0.7 && weigh(element).code === all.code;
  const articles = elements.filter(({ name }) => name === "article");
  const marked = articles.length === 1 ? articles : [];
  return [...marked, ...elements.filter((element) => CONTENT_NAME.test(nameOf(element)))].find(holdsMost) ?? body;
}

/** Linked pictures before the first words of a page are its logos. */
function dropLogos(body: Element, weigh: Weigh): void {
  const first = body.children.findIndex((child) =>
    isTag(child) ? weigh(child).prose + weigh(child).headings > 0 : isText(child) && child.data.trim() !== "",
  );
  const isLogo = (child: Element): boolean => weigh(child).links > 0 && weigh(child).linked === 0;
  body.children = body.children.filter((child, index) => index >= first || !isTag(child) || !isLogo(child));
}

/** A column of links that comes before the one with the page's heading and nearly all its text is a menu. */
function dropMenus(region: Element, weigh: Weigh): void {
  const all = weigh(region);
  const holdsAll = (element: Element): boolean =>
    weigh(element).running > all.running * 0.9 && weigh(element).code === all.code && descendants(element).some(isTop);
  for (let parent = region, level = 0; level < 8; level++) {
    const column = parent.children.filter(isTag).find(holdsAll);
    if (!column) return;
    const isMenu = (child: Element): boolean => weigh(child).links >= 5 && weigh(child).linked > weigh(child).prose * 3;
    const end = parent.children.indexOf(column);
    parent.children = parent.children.filter((child, at) => at >= end || !isTag(child) || !isMenu(child));
    parent = column;
  }
}

/** Many themes put the page's heading just above the region. */
function headingAbove(body: Element, region: Element, weigh: Weigh): Element | undefined {
  if (descendants(region).some(isTop)) return undefined;
  const above = descendants(body, (element) => element !== region && !FURNITURE_TAGS.has(element.name));
  const heading = above
    .slice(0, above.indexOf(region))
    .findLast((element) => isTop(element) && weigh(element).links === 0);
  // The words under the heading come with it.
  const block = heading && parentOf(heading);
  const isOpening = block && weigh(block).links === 0 && weigh(block).running > 0 && weigh(block).prose < 1000;
  return isOpening && !isWithin(region, block) ? block : heading;
}

/** The elements that make up the main content. It takes the furniture out of the tree. */
export function mainContent(root: ParentNode, page: { url: string; title?: string; claims: Claims }): Element[] {
  const body = descendants(root, ({ name }) => name === "html").find(({ name }) => name === "body");
  if (!body) return [];
  const weigh = weigher(body);
  const elements = descendants(body, (element) => !isSilent(element));
  const kind = kindOf(page.claims, body, elements);
  const marked = regionOf(body, weigh);
  // Some pages mark a strip of links as their main part.
  const region =
    (kind === "article" || kind === "likely") && weigh(marked).running < weigh(body).running / 10 ? body : marked;
  prune(region, (element) => isFurniture(element, region, weigh));

  const article = kind === "other" ? undefined : articleIn(region, { ...page, kind, elements });
  if (article) return article;
  if (!isMain(region)) dropMenus(region, weigh);
  if (region === body) dropLogos(body, weigh);
  const heading = region === body ? undefined : headingAbove(body, region, weigh);
  return heading ? [heading, region] : [region];
}
