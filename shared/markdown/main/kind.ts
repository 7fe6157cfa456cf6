// Whether a page is an article. Narrowing any other page would lose its price, its replies or its list.
import { type Element, isTag } from "domhandler";
import { isWithin } from "../../html/selectors/walk.ts";
import type { Claims } from "../blocks/metadata.ts";
import {
  classes,
  closest,
  descendants,
  hasClass,
  isHeading,
  oneLine,
  outermost,
  parentOf,
  rawText,
} from "../blocks/nodes.ts";
import { isMain } from "./furniture.ts";
import { fullLabel, shapeOf, toProfile, words, wordsIn, wordsOf } from "./names.ts";
import { hasPrice, PRICE } from "./values.ts";
import type { Weigh, Weight } from "./weigh.ts";

/** Many sites give every page Open Graph's type `article`, so that alone only makes it `likely`. */
export type Kind = "article" | "likely" | "unknown" | "manual" | "thread" | "product" | "list";

export const mayBeArticle = (kind: Kind): boolean => kind === "article" || kind === "likely" || kind === "unknown";

/** Characters of running text in one place. */
const MIN_ARTICLE = 200;
const MIN_NAMED = 500;
const MIN_UNDECLARED = 1000;
const MAX_PRODUCT = 3000;
const MAX_QUESTION = 1500;
/** Fewer are a row of teasers. */
const MIN_ENTRIES = 6;

const ARTICLE_TYPE = /^(?!tech|api)[a-z]*(?:article|blogposting)$/;
const THREAD_TYPE = /^(?:discussionforumposting|qapage)$/;
const PRODUCT_TYPE = /^(?:og:product(?:.item)?|product(?:group)?)$/;
const LIST_TYPE = /^(?:og:product.group|collectionpage|searchresultspage)$/;
const MANUAL_GENERATOR =
  /wiki|sphinx|docutils|mkdocs|docusaurus|vitepress|vuepress|starlight|antora|asciidoc|docbook|publican|texi2|makeinfo|doxygen|javadoc|rustdoc|gitbook|mintlify/i;
const THREAD_GENERATOR = /discourse|phpbb|vbulletin/i;
/** On manuals and forums that name no generator. */
const MANUAL_CLASS = classes("td-content rst-content titlepage mw-parser-output");
const THREAD_CLASS = classes("postbody message--post cPost bbp-reply-content");
/** A forum's host or folder, and a thread's number. A manual has pages on threads and comments too. */
const THREAD_URL =
  /(?:\/\/(?:forums?|community|discuss|boards)\.[^/]{1,200}\/|\/(?:forums?|threads?|boards?|questions|comments|discussions?)\/|(?:viewtopic|showthread)\.php).{0,200}\d{3}/;
export const COMMENTS = words(`
  comments? comment-list disqus replies responses comentarios? commentaires? kommentare? commenti reacties komentarze`);
const REPLIES = words("comments? repl(?:y|ies) answers?");
const ANSWERS = words("replies answers");
const APART = words(String.raw`related\w* recommend\w* popular trending sidebar widget comments?`);
const BYLINE = words("byline dateline author date published");
const POST = /(?:^|[\s_-])(?:post|message|comment|reply|answer)(?:$|\s)/i;
const STORY = words("(?:article|story|post|entry|news|blog)-(?:body|content|text)");

/** Forums call their threads an `Article` too, but never one of these. */
export const isStory = ({ types }: Claims): boolean => [...types].some((type) => /newsarticle|blogposting/.test(type));

export function kindOf({ url, claims }: { url: string; claims: Claims }, body: Element, elements: Element[]): Kind {
  const { meta, types } = claims;
  const has = (pattern: RegExp): boolean => [...types].some((type) => pattern.test(type));
  const used = [...new Set(elements.map(({ attribs }) => attribs.class))].join(" ");
  const uses = (generator: RegExp, names: RegExp): boolean =>
    generator.test(meta.get("generator") ?? "") || names.test(used);
  if (uses(MANUAL_GENERATOR, MANUAL_CLASS)) return "manual";
  if (uses(THREAD_GENERATOR, THREAD_CLASS)) return "thread";
  if (!isStory(claims)) {
    if (has(THREAD_TYPE) || THREAD_URL.test(url) || (types.has("comment") && url.includes("forum"))) return "thread";
    if (has(/^(?:techarticle|jobposting)$/)) return "manual";
    if (has(LIST_TYPE)) return "list";
    if (has(PRODUCT_TYPE)) return "product";
  }
  // The story above a recipe has more sentences than the recipe.
  if (types.has("recipe")) return "list";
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

/** Whether the text is one entry of a blog's index: among several alike, each under a link to its own page. */
function isInIndex(seed: Element, region: Element, headline: Element | undefined, weigh: Weigh): boolean {
  const isEntry = (element: Element): boolean => {
    const heading = weigh(element).running > 0 ? descendants(element).find(isHeading) : undefined;
    return heading !== undefined && weigh(heading).linked > weigh(heading).prose;
  };
  const hasPeers = (entry: Element): boolean => {
    const isHeaded = isWithin(headline, entry);
    if (isHeaded && headline?.name === "h1" && weigh(headline).linked === 0) return false;
    // Under the page's own heading, the newest entry may be set unlike the others.
    const isPeer = (other: Element): boolean =>
      weigh(other).running > 0 && ((headline && !isHeaded) || shapeOf(other) === shapeOf(entry));
    const peers = parentOf(entry)?.children.filter(isTag).filter(isPeer) ?? [];
    return peers.length > 2 && isEntry(entry) && peers.filter(isEntry).length > 2;
  };
  return closest(seed, (element) => element === region || hasPeers(element)) !== region;
}

/** Whether the text is one of several that the headline stands over, as a release is in a changelog. */
function isInSeries(seed: Element, headline: Element | undefined, weigh: Weigh): boolean {
  const entry = closest(seed, ({ name }) => name === "article");
  if (!entry || isWithin(headline, entry)) return false;
  const isPeer = (other: Element): boolean =>
    shapeOf(other) === shapeOf(entry) && weigh(other).headings > 0 && weigh(other).prose > weigh(other).linked;
  return (parentOf(entry)?.children.filter(isTag).filter(isPeer).length ?? 0) > 2;
}

/** A text that members answer is a question. If it is long, comments make it one only if they are set like it. */
export function isAnswered(seed: Element, region: Element, weigh: Weigh): boolean {
  const isReplies = (element: Element): boolean => REPLIES.test(wordsOf(element)) && !isWithin(seed, element);
  const isAlike = ({ attribs }: Element): boolean =>
    attribs.class !== undefined && attribs.class === seed.attribs.class;
  const counts = (replies: Element): boolean =>
    weigh(seed).running <= MAX_QUESTION ||
    (ANSWERS.test(wordsOf(replies)) && !/comment/.test(wordsOf(replies))) ||
    descendants(replies).some(isAlike);
  return outermost(region, isReplies).some((replies) => counts(replies) && descendants(replies).some(toProfile));
}

/** Whether the text only introduces a list, of goods or of jobs: many entries alike, each a link and a few facts. */
function introducesList(beside: Element[], weigh: Weigh): boolean {
  const isEntry = (entry: Element): boolean => {
    const { links, prose, linked, running } = weigh(entry);
    return links > 0 && running === 0 && linked > 10 && (prose > 0 || hasPrice(entry));
  };
  const isList = (list: Element): boolean => {
    const entries = weigh(list).links < MIN_ENTRIES ? [] : list.children.filter(isTag).filter(isEntry);
    return entries.length >= MIN_ENTRIES && new Set(entries.map(shapeOf)).size < 3;
  };
  const parts = new Set(beside);
  const isApart = (above: Element): boolean => above.name === "aside" || APART.test(fullLabel(above));
  return beside.some((list) => isList(list) && !parts.has(closest(list, isApart) as Element));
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
  const isComments = (element: Element): boolean => COMMENTS.test(wordsOf(element)) && !isWithin(seed, element);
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
    STORY.test(wordsOf(element)) || (element.name === "article" && isWithin(headline, element));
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
  if (inner.running < MIN_ARTICLE) return false;
  if (isInIndex(seed, region, headline, weigh) || isInSeries(seed, headline, weigh)) return false;
  const beside = around(seed, headline);
  // A list of posts has a date on each.
  const bylines = beside.filter((element) => isByline(element, weigh)).length;
  if (bylines === 0 && introducesList(isMain(region) ? descendants(region, (one) => one !== seed) : beside, weigh))
    return false;
  const isPriced = (): boolean => beside.some((element) => isPrice(element, weigh));
  // Some plugins call every page an article, a shop's too.
  if (kind === "article") return bylines > 0 || weigh(region).running > MAX_PRODUCT || !isPriced();
  const outer = withoutComments(region, seed, weigh);
  const isSigned = bylines > 0 && bylines < 8 && inner.running >= MIN_UNDECLARED && outer.code === 0;
  // Beside a long, signed story, a price is that of a share or a subscription.
  const isLongStory = isSigned && kind === "likely" && inner.running > MAX_PRODUCT;
  if (isInThread(seed, weigh) || (!isLongStory && isPriced())) return false;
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
