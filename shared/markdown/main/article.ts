// An article is one run of paragraphs among bylines, teasers and comments. This finds the run.
import { type Element, isTag } from "domhandler";
import { isWithin } from "../../html/selectors/walk.ts";
import { type Claims, metadataOf } from "../blocks/metadata.ts";
import { ancestorsOf, CAPTION, closest, descendants, oneLine, parentOf, textOf } from "../blocks/nodes.ts";
import { BESIDE, entriesIn, isBeside, ownWords, teasersIn } from "./beside.ts";
import { factsIn, withFacts } from "./facts.ts";
import { isMain, prune } from "./furniture.ts";
import { COMMENTS, isAnswered, isArticle, isStory, type Kind, namedStory } from "./kind.ts";
import { citesOn } from "./links.ts";
import { fullLabel, labelOf, words } from "./names.ts";
import { sectionsIn } from "./sections.ts";
import { foldCaptions, trim } from "./trim.ts";
import { sizeOf, total, type Weigh, weigher } from "./weigh.ts";

interface Page {
  kind: Kind;
  url: string;
  /** Those of the body, from before any was removed. */
  elements: Element[];
  title?: string;
  claims: Claims;
}

const OPENING = words("standfirst dek deck lede lead intro subtitle subheadline summary abstract chapo");
/** The heading that says what the title says, else the first `h1`. */
function headlineOf({ elements, title, claims }: Page, weigh: Weigh): Element | undefined {
  const titles = [claims.meta.get("og:title"), title].map((text) => oneLine(text ?? "").toLowerCase());
  const headings = elements.filter((element) => /^h[1-3]$/.test(element.name)).slice(0, 200);
  const repeats = (heading: Element): boolean => {
    const text = oneLine(textOf(heading)).toLowerCase();
    return titles.some((whole) => text.length > whole.length * 0.4 && whole.includes(text));
  };
  const tops = headings.filter(({ name }) => name === "h1");
  const isPlain = (heading: Element): boolean => weigh(heading).prose > 0 && weigh(heading).links === 0;
  return (
    tops.findLast((top) => isPlain(top) && repeats(top)) ??
    tops.find(repeats) ??
    headings.find(repeats) ??
    tops.find(isPlain)
  );
}

/** The element that holds the most paragraphs itself, or nearly so. What is named as lying beside counts for less. */
function seedOf(
  region: Element,
  weigh: Weigh,
  headline: Element | undefined,
  teasers: Set<Element>,
): Element | undefined {
  const scores = new Map<Element, number>();
  const aboveHeadline = ancestorsOf(headline);
  const credit = (element: Element | undefined, score: number): void => {
    if (element) scores.set(element, (scores.get(element) ?? 0) + score);
  };
  function visit(element: Element, worth: number): void {
    const { own, running } = weigh(element);
    if (running === 0) return;
    const label = aboveHeadline.has(element) || element === region ? "" : fullLabel(element);
    let here = worth;
    if (COMMENTS.test(label) || /\b(?:popup|modal)\b/.test(label)) here = Math.min(here, 0.05);
    else if (element.name === "aside" || BESIDE.test(label) || /caption|gallery/.test(label))
      here = Math.min(here, 0.3);
    if (element.attribs.itemprop === "articleBody") here = 2;
    if (own > 0) {
      let holder =
        /^(?:div|td|section|article|main|body)$/.test(element.name) && own > 600 ? element : parentOf(element);
      // A wrapper of one paragraph is that paragraph.
      while (holder && holder !== element && holder !== region && weigh(holder).running === own) {
        if (sizeOf(holder, weigh) > sizeOf(element, weigh)) break;
        holder = parentOf(holder);
      }
      credit(element === region ? region : holder, own * here);
    }
    for (const child of element.children) if (isTag(child)) visit(child, teasers.has(child) ? here * 0.1 : here);
  }
  visit(region, 1);
  let best: Element | undefined;
  for (const [element, score] of scores) if (!best || score > (scores.get(best) ?? 0)) best = element;
  return best;
}

/** Whether what an element holds beside the core goes on in the core's own manner. */
function continues(core: Element, above: Element, weigh: Weigh): boolean {
  const others = descendants(above, (element) => element !== core).filter((other) => other !== core);
  const isAlike = (other: Element): boolean =>
    other.name === core.name &&
    other.attribs.class === core.attribs.class &&
    (core.attribs.class !== undefined || core.name === "section");
  const isSection = (other: Element): boolean => /^h[2-4]$/.test(other.name) && weigh(other).links === 0;
  const siblings = others.filter((other) => other.parent === above);
  const loose = siblings.filter(({ name }) => name === "p").reduce((sum, other) => sum + weigh(other).running, 0);
  return (
    others.some((other) => isAlike(other) && weigh(other).running > 0) ||
    loose > 300 ||
    weigh(above).own > 0 ||
    (loose > 0 && (core.name === "section" || siblings.some(isSection)))
  );
}

/** Climbs from the seed for as long as that adds the rest of the article, and not what stands around it. */
function grown(seed: Element, region: Element, headline: Element | undefined, weigh: Weigh): Element {
  const aboveHeadline = ancestorsOf(headline);
  let [core, wrapper] = [seed, seed];
  let isPastHeadline = aboveHeadline.has(seed);
  for (let below = seed; below !== region; ) {
    // What lies outside the headline's own `article` is another text, however long.
    if (below.name === "article" && aboveHeadline.has(below) && weigh(below).code === weigh(region).code) break;
    const above = parentOf(below) ?? region;
    const [inner, outer] = [weigh(core), weigh(above)];
    const listed = isPastHeadline ? 0 : outer.listed - inner.listed;
    const gain = outer.running - inner.running + listed;
    const cost = sizeOf(above, weigh) - sizeOf(core, weigh) - gain;
    const hasData = outer.code > inner.code || (!isPastHeadline && (outer.heads > inner.heads || listed > 50));
    if (sizeOf(above, weigh) === sizeOf(core, weigh)) wrapper = above;
    else if (
      (hasData && outer.linked - inner.linked < (gain + cost) / 3) ||
      (gain > inner.running * 0.3 && gain > cost * 2) ||
      (gain > cost && (continues(core, above, weigh) || (wrapper !== core && continues(wrapper, above, weigh))))
    ) {
      [core, wrapper] = [above, above];
    }
    isPastHeadline ||= aboveHeadline.has(above);
    below = above;
  }
  return core;
}

/** An article starts at its headline. */
function dropBefore(headline: Element, core: Element, seed: Element): void {
  const path = ancestorsOf(headline);
  if (!path.has(core)) return;
  const aboveSeed = ancestorsOf(seed);
  for (const element of path) {
    const parent = parentOf(element);
    if (element === core || !parent || parent === seed) break;
    const at = parent.children.indexOf(element);
    if (parent.children.slice(0, at).some((child) => isTag(child) && aboveSeed.has(child))) break;
    parent.children = parent.children.slice(Math.max(0, at));
  }
}

/** The picture and the opening words that stand between the headline and the text, unless the description has those. */
function leadOf(
  headline: Element,
  core: Element,
  elements: Element[],
  described: string[],
  region: Element,
  weigh: Weigh,
): Element[] {
  const aboveCore = ancestorsOf(core);
  const remaining = new Set(descendants(region));
  const between = elements
    .slice(elements.indexOf(headline) + 1, Math.max(0, elements.indexOf(core)))
    .filter((element) => remaining.has(element) && !aboveCore.has(element));
  const picture = between.find(({ name, attribs }) => name === "img" && CAPTION in attribs);
  const opening = between.find((element) => weigh(element).running > 0 && OPENING.test(labelOf(element)));
  const isNew = opening && !described.includes(oneLine(textOf(opening))) && weigh(opening).images === 0;
  return between.filter((element) => element === picture || (isNew && element === opening));
}

/** Whether the page was no article after all, or its text lies in more places than one. */
function holdsTooLittle(core: Element, open: { running: number; size: number }, isSure: boolean): boolean {
  const { running, prose, linked } = weigher(core)(core);
  if (running < open.running * (isSure ? 0.3 : 0.6)) return true;
  return running < (isSure ? 350 : 2000) && prose + linked < open.size * 0.35;
}

/** The headline and the text of the article in a region. Undefined, with the tree as it was, if it has none. */
export function articleIn(region: Element, page: Page, before: Weigh): Element[] | undefined {
  const headline = headlineOf(page, (element) => weigher(element)(element));
  const cites = citesOn(page);
  const teasers = teasersIn(region, cites, before);
  const best = seedOf(region, before, headline, teasers);
  if (!best || (!isStory(page.claims) && isAnswered(best, region, before))) return undefined;
  const seed = isArticle(page.kind, best, region, headline, before) ? best : namedStory(best, region, headline, before);
  if (!seed) return undefined;

  const comments: Element[] = [];
  const others: Element[] = [];
  descendants(region, (element) => {
    if (before(element).running === 0) return false;
    const isComments = COMMENTS.test(fullLabel(element)) && !isWithin(headline, element);
    if (isComments) comments.push(element);
    if (isComments || teasers.has(element)) others.push(element);
    return others.at(-1) !== element;
  });
  if (comments.some((element) => isWithin(seed, element))) return undefined;
  const open = {
    running: before(region).running - total(others, (element) => before(element).running),
    size: sizeOf(region, before) - total(comments, (element) => sizeOf(element, before)),
  };
  const whole = new Map([region, ...descendants(region)].map((element) => [element, element.children]));
  const own = ownWords(seed, headline, before);
  const kept = new Set([...ancestorsOf(seed), ...ancestorsOf(headline)]);
  foldCaptions(region, kept, before);
  const isScope = (above: Element): boolean =>
    above === region || (isWithin(headline, above) && (above.name === "article" || region.name === "body"));
  const scope = closest(seed, isScope) ?? region;
  const facts = factsIn(scope, kept, teasers, metadataOf(page.claims, page.url).published, before);
  facts.push(...entriesIn(scope, seed, teasers, before));
  prune(region, (element) => !kept.has(element) && (teasers.has(element) || isBeside(element, seed, own, before)));

  const weigh = weigher(region);
  const core = grown(seed, region, headline, weigh);
  if (headline) dropBefore(headline, core, seed);
  trim(core, headline, cites, weigh);
  if (holdsTooLittle(core, open, page.kind === "article" && headline !== undefined)) {
    for (const [element, children] of whole) {
      element.children = children;
      if (element.name === "img") delete element.attribs[CAPTION];
    }
    return undefined;
  }
  const described = ["description", "og:description"].map((name) => oneLine(page.claims.meta.get(name) ?? ""));
  const parts =
    headline && !descendants(core).includes(headline)
      ? [headline, ...leadOf(headline, core, page.elements, described, region, weigh), core]
      : [core];
  const sections = sectionsIn(isMain(region) ? region : scope, { core, headline, described, cites, before }, weigh);
  return withFacts([...parts, ...sections], facts, whole);
}
