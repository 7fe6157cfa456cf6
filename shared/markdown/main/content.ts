// Tells a page's content from the site's furniture. It starts from all of the page and removes what it has a reason
// to, since scoring paragraphs, as reader modes do, loses the code, tables and lists that reference pages consist of.
// Only a page that is an article or a thread is then narrowed to its running text.
import { type Element, isTag, isText, type ParentNode } from "domhandler";
import { isWithin } from "../../html/selectors/walk.ts";
import type { Claims } from "../blocks/metadata.ts";
import { ancestorsOf, descendants, isSilent, isTop } from "../blocks/nodes.ts";
import { articleIn } from "./article.ts";
import { dropClutter } from "./clutter.ts";
import { FURNITURE_TAGS, isFurniture, isMain, prune } from "./furniture.ts";
import { kindOf, mayBeArticle } from "./kind.ts";
import { regionOf, uncover } from "./region.ts";
import { dropTemplate } from "./template.ts";
import { looksLikeThread, narrowThread } from "./thread.ts";
import { type Weigh, weigher } from "./weigh.ts";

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
function headingAbove(body: Element, region: Element, url: string, weigh: Weigh): Element | undefined {
  if (descendants(region).some(isTop)) return undefined;
  const above = descendants(body, (element) => element !== region && !FURNITURE_TAGS.has(element.name));
  const leadsHere = ({ attribs: { href } }: Element): boolean =>
    href !== undefined && URL.parse(href, url)?.href === url && new URL(url).pathname !== "/";
  // A short one that is a link to another page names the site.
  const isOwn = (heading: Element): boolean =>
    weigh(heading).links === 0 || weigh(heading).linked > 30 || descendants(heading).some(leadsHere);
  const heading = above.slice(0, above.indexOf(region)).findLast((element) => isTop(element) && isOwn(element));
  // The words under the heading come with it.
  const isOpening = (block: Element): boolean =>
    !isWithin(region, block) && weigh(block).linked * 2 < weigh(block).prose;
  const block = [...ancestorsOf(heading)].findLast(isOpening) ?? heading;
  if (block) prune(block, (element) => isFurniture(element, region, weigh));
  return block;
}

export const bodyOf = (root: ParentNode): Element | undefined =>
  descendants(root, ({ name }) => name === "html").find(({ name }) => name === "body");

/** The elements that make up the main content. It takes the furniture out of the tree. */
export function mainContent(
  root: ParentNode,
  page: { url: string; title?: string; claims: Claims; template?: number[] },
): Element[] {
  const body = bodyOf(root);
  if (!body) return [];
  let weigh = weigher(body);
  const elements = descendants(body, (element) => !isSilent(element));
  const claimed = kindOf(page, body, elements);
  uncover(body, elements, weigh);
  if (page.template?.length && dropTemplate(body, page.template, weigh)) weigh = weigher(body);
  const region = regionOf(body, elements, weigh);

  const left = claimed === "manual" ? weigh : weigher(region);
  const isOpen = claimed === "unknown" || claimed === "likely";
  const kind = isOpen && looksLikeThread(region) ? "thread" : claimed;
  const article = mayBeArticle(kind) ? articleIn(region, { ...page, kind, elements }, left) : undefined;
  if (article) return article;
  // A page with code is read as a manual, in which all that repeats or leads elsewhere is meant to.
  if (kind === "thread" || (kind !== "manual" && weigh(region).code === 0)) dropClutter(region, kind, left);
  if (kind === "thread") narrowThread(region, page.title);
  if (!isMain(region)) dropMenus(region, weigh);
  if (region === body) dropLogos(body, weigh);
  const heading = region === body ? undefined : headingAbove(body, region, page.url, weigh);
  return heading ? [heading, region] : [region];
}
