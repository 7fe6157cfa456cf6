// Whether a page is an article. Narrowing any other page would lose its price, its replies or its list.
import { type Element, isTag } from "domhandler";
import { isWithin } from "../../html/selectors/walk.ts";
import type { Claims } from "../blocks/metadata.ts";
import { closest, descendants, hasClass, nameOf, oneLine, outermost, parentOf, rawText } from "../blocks/nodes.ts";
import { words, wordsIn } from "./furniture.ts";
import type { Weigh, Weight } from "./weigh.ts";

/** Many sites give every page Open Graph's type `article`, so that alone only makes it `likely`. */
export type Kind = "article" | "likely" | "unknown" | "other";

/** Characters of running text in one place. */
const MIN_ARTICLE = 200;
const MIN_NAMED = 500;
const MIN_UNDECLARED = 1000;
const MAX_PRODUCT = 3000;

const ARTICLE_TYPE = /^(?!tech|api)[a-z]*(?:article|blogposting)$/;
const OTHER_TYPE =
  /^(?:og:product.*|product(?:group)?|discussionforumposting|qapage|collectionpage|searchresultspage|techarticle|jobposting)$/;
const OTHER_GENERATOR =
  /wiki|sphinx|docutils|mkdocs|docusaurus|vitepress|vuepress|starlight|antora|asciidoc|docbook|publican|texi2|makeinfo|doxygen|javadoc|rustdoc|gitbook|mintlify|discourse|phpbb|vbulletin/i;
/** On forums and manuals that name no generator. */
const OTHER_CLASS =
  /(?:^|\s)(?:postbody|message--post|cPost|bbp-reply-content|td-content|rst-content|titlepage|mw-parser-output)(?:\s|$)/;
export const COMMENTS = words(`
  comments? comment-list disqus replies responses comentarios? commentaires? kommentare? commenti reacties komentarze`);
const BYLINE = words("byline dateline author date published");
const POST = /(?:^|[\s_-])(?:post|message|comment|reply|answer)(?:$|\s)/i;
const STORY = words("(?:article|story|post|entry|news|blog)-(?:body|content|text)");
const PRICE = /\p{Sc} ?\d|\d ?(?:\p{Sc}|USD|EUR|GBP|CHF|kr|zł|元)/u;

export function kindOf({ meta, types }: Claims, body: Element, elements: Element[]): Kind {
  const has = (pattern: RegExp): boolean => [...types].some((type) => pattern.test(type));
  if (OTHER_GENERATOR.test(meta.get("generator") ?? "")) return "other";
  if (elements.some((element) => hasClass(element, OTHER_CLASS))) return "other";
  if (has(OTHER_TYPE) && !has(/newsarticle|blogposting/)) return "other";
  const bodies = elements.filter(({ attribs }) => attribs.itemprop === "articleBody");
  if (has(ARTICLE_TYPE) || meta.has("article:published_time") || bodies.length === 1) return "article";
  // WordPress says so on the `body` of a post, and of no other page.
  if (hasClass(body, /(?:^|\s)single-post(?:\s|$)/)) return "article";
  const entries = elements.filter((element) => hasClass(element, /(?:^|\s)h-?entry(?:\s|$)/));
  return types.has("og:article") || entries.length === 1 ? "likely" : "unknown";
}

/** Whether the text lies in one of several posts. */
function isInThread(seed: Element, weigh: Weigh): boolean {
  const hasPeer = (post: Element): boolean =>
    parentOf(post)?.children.some(
      (other) =>
        other !== post && isTag(other) && other.name === post.name && hasClass(other, POST) && weigh(other).prose > 0,
    ) === true;
  return closest(seed, (element) => hasClass(element, POST) && hasPeer(element)) !== undefined;
}

/** What stands beside the text, in the block that holds both it and the heading. */
function around(seed: Element, headline: Element | undefined): Element[] {
  const block = closest(seed, (above) => isWithin(headline, above));
  return !block || block === seed ? [] : descendants(block, (element) => element !== seed && element.name !== "a");
}

const isPrice = (element: Element, weigh: Weigh): boolean =>
  weigh(element).prose > 0 && weigh(element).prose < 30 && PRICE.test(oneLine(rawText(element)));

const isByline = (element: Element, weigh: Weigh): boolean =>
  weigh(element).prose < 200 && (element.name === "time" || BYLINE.test(wordsIn(element.attribs.class)));

/** Readers' comments say nothing of what the page itself is. */
function withoutComments(region: Element, seed: Element, weigh: Weigh): Weight {
  const isComments = (element: Element): boolean => COMMENTS.test(wordsIn(nameOf(element))) && !isWithin(seed, element);
  const weight = { ...weigh(region) };
  for (const comments of outermost(region, isComments)) {
    for (const key of ["running", "prose", "linked", "code", "heads"] as const) weight[key] -= weigh(comments)[key];
  }
  return weight;
}

/** For a page that does not pass as an article: the one block that it calls its story, if that is mostly sentences. */
export function namedStory(
  seed: Element,
  region: Element,
  headline: Element | undefined,
  weigh: Weigh,
): Element | undefined {
  if (!headline || region.name === "main" || isInThread(seed, weigh)) return undefined;
  const isNamed = (element: Element): boolean =>
    STORY.test(wordsIn(nameOf(element))) || (element.name === "article" && isWithin(headline, element));
  const named = outermost(region, isNamed);
  if (named.filter((element) => weigh(element).running > 0).length !== 1) return undefined;
  const story = closest(seed, (element) => element === region || isNamed(element)) ?? region;
  if (story === region || around(story, headline).some((element) => isPrice(element, weigh))) return undefined;
  const { running, prose, linked, code, heads } = weigh(story);
  const holdsData = code === weigh(region).code && heads === weigh(region).heads;
  return running >= MIN_NAMED && running > (prose + linked) * 0.6 && holdsData ? story : undefined;
}

/** `seed` holds the most running text of the region. The less a page says of itself, the more it must show. */
export function isArticle(
  kind: Kind,
  seed: Element,
  region: Element,
  headline: Element | undefined,
  weigh: Weigh,
): boolean {
  const inner = weigh(seed);
  if (kind === "other" || inner.running < MIN_ARTICLE) return false;
  if (kind === "article") return true;
  const outer = withoutComments(region, seed, weigh);
  const beside = around(seed, headline);
  // A list of posts has a date on each.
  const bylines = beside.filter((element) => isByline(element, weigh)).length;
  const isSigned = bylines > 0 && bylines < 8 && inner.running >= MIN_UNDECLARED && outer.code === 0;
  // Beside a long, signed story, a price is that of a share or a subscription.
  const isLongStory = isSigned && kind === "likely" && inner.running > MAX_PRODUCT;
  if (isInThread(seed, weigh) || (!isLongStory && beside.some((element) => isPrice(element, weigh)))) return false;
  if (kind === "likely" || isSigned) return inner.running >= MIN_UNDECLARED || inner.running > outer.running * 0.4;
  const outside = outer.prose + outer.linked - inner.prose - inner.linked;
  return (
    seed !== region &&
    inner.running >= MIN_UNDECLARED &&
    inner.running > outer.running * 0.7 &&
    inner.running > outside * 0.7 &&
    outer.code + outer.heads === 0 &&
    // What follows the text may be what the page lists.
    outer.linked - inner.linked > outside * 0.3 &&
    (region.name !== "main" || region.children.some((child) => isTag(child) && child.name === "article"))
  );
}
