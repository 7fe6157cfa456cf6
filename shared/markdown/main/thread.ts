// A thread repeats one frame around each post: a profile, a signature and a row of commands. This keeps what was
// written, by whom and when.
import { type Element, isTag } from "domhandler";
import { nextElementSibling } from "domutils";
import {
  ancestorsOf,
  closest,
  descendants,
  isHeading,
  isSilent,
  isTop,
  oneLine,
  outermost,
  parentOf,
  textOf,
} from "../blocks/nodes.ts";
import { prune } from "./furniture.ts";
import { labelOf, shapeOf, toProfile, words, wordsIn } from "./names.ts";
import { DATE } from "./values.ts";
import { sizeOf, total, type Weigh, weigher } from "./weigh.ts";

const NAME = words("author user-?name nick(?:name)? creator poster");
const ATTACHED = words(String.raw`attach\w* poll accepted rating`);
const CLOSED = /\b(?:closed|locked|archived|(?:re)?solved|moved|merged)\b/i;
/** In characters. */
const MAX_NOTICE = 400;

/** So many shapes are tried as that of the messages. */
const MAX_SHAPES = 6;

/** Blocks of one shape that hold most of the running text. Those with the least besides come first. */
function shapesIn(region: Element, weigh: Weigh): Element[][] {
  const byShape = new Map<string, Element[]>();
  const open = new Set<string>();
  function visit(element: Element): void {
    if (sizeOf(element, weigh) === 0 || element.name === "pre") return;
    // Older forums give a message no class, but an id with its number.
    const shape =
      shapeOf(element) + (element.attribs.class ? "" : (/^\D+(?=\d)/.exec(element.attribs.id ?? "")?.[0] ?? ""));
    const isNew = /^(?:div|td|article|section|blockquote) ./.test(shape) && !open.has(shape);
    if (isNew && !byShape.get(shape)?.push(element)) byShape.set(shape, [element]);
    if (isNew) open.add(shape);
    for (const child of element.children) if (isTag(child)) visit(child);
    if (isNew) open.delete(shape);
  }
  visit(region);
  const running = (blocks: Element[]): number => total(blocks, (block) => weigh(block).running);
  const worth = (blocks: Element[]): number => running(blocks) * 1.5 - total(blocks, (block) => sizeOf(block, weigh));
  const shapes = [...byShape.values()].filter(
    (blocks) =>
      blocks.filter((block) => weigh(block).running > 0).length > 1 &&
      running(blocks) > Math.max(weigh(region).running * 0.5, sizeOf(region, weigh) * 0.2),
  );
  return shapes.sort((a, b) => worth(b) - worth(a)).slice(0, MAX_SHAPES);
}

/** A profile has the day on which its member joined, but no hour. */
const isMoment = (text: string): boolean => (DATE.test(text) && /\d:\d\d/.test(text)) || /\d ?[a-z]+ ago\b/.test(text);

/** Who wrote a post, and when: the first of each in its frame. */
function bylineOf(frame: Element[], weigh: Weigh): Element[] {
  const short = frame.filter((element) => sizeOf(element, weigh) > 1 && sizeOf(element, weigh) < 60);
  const says = (element: Element, pattern: RegExp): boolean =>
    pattern.test(wordsIn(`${element.attribs.class ?? ""} ${element.attribs.itemprop ?? ""}`));
  const author = short.find(toProfile) ?? short.find((element) => says(element, NAME));
  const dated = (): Element | undefined =>
    short
      .filter((element) => isMoment(oneLine(textOf(element))))
      .sort((a, b) => sizeOf(a, weigh) - sizeOf(b, weigh))[0];
  const time =
    short.find(({ name }) => name === "time") ?? short.find((element) => says(element, /date|time/)) ?? dated();
  return author || time ? [author ?? short[0], time].filter((part) => part !== undefined) : [];
}

interface Post {
  post: Element;
  /** All in it but its message. */
  frame: Element[];
  byline: Element[];
}

interface Thread {
  posts: Post[];
  messages: Set<Element>;
  /** How many messages each element holds. */
  holders: Map<Element, number>;
}

function threadOf(messages: Set<Element>, region: Element, weigh: Weigh): Thread {
  const holders = new Map<Element, number>();
  for (const message of messages) {
    for (const above of ancestorsOf(message)) holders.set(above, (holders.get(above) ?? 0) + 1);
  }
  const enters = (element: Element): boolean => !messages.has(element) && !isSilent(element);
  const posts = outermost(region, (element) => holders.get(element) === 1).map((post) => {
    const frame = enters(post) ? descendants(post, enters).filter((element) => !holders.has(element)) : [];
    return { post, frame, byline: bylineOf(frame, weigh) };
  });
  return { posts, messages, holders };
}

const signedIn = ({ posts }: Thread): number => posts.filter(({ byline }) => byline.length > 0).length;

/** In a list of threads, articles or reviews, each entry has a title of its own: a link or a heading. */
function isIndex({ posts }: Thread, weigh: Weigh): boolean {
  const titleIn = ({ frame }: Post): string[] =>
    frame
      .filter((one) => (one.name === "a" || isHeading(one)) && sizeOf(one, weigh) > 10)
      .filter((one) => ![one, ...descendants(one)].some(toProfile))
      .map((one) => oneLine(textOf(one)))
      .filter((text) => !/\d:\d\d/.test(text) && !isMoment(text) && /\p{L}\S* \S*\p{L}|[^\0-\u2fff]/u.test(text))
      .slice(0, 1);
  const distinct = new Set(posts.flatMap(titleIn).map((title) => title.replace(/\d+/g, "")));
  return distinct.size > 2 && distinct.size > posts.length * 0.6;
}

/** The best shape may be that of wrappers, with many posts in one. Then another has far more bylines. */
function threadIn(region: Element, weigh: Weigh): Thread | undefined {
  let best: Thread | undefined;
  for (const messages of shapesIn(region, weigh)) {
    if (best && messages.length <= signedIn(best) * 2) continue;
    const thread = threadOf(new Set(messages), region, weigh);
    if (!best || signedIn(thread) > signedIn(best) * 2) best = thread;
  }
  return best && !isIndex(best, weigh) ? best : undefined;
}

/** For a page that does not say what it is: nearly all its text is in posts with a member's name and a time. */
export function looksLikeThread(region: Element): boolean {
  if (descendants(region).filter(toProfile).length <= 2) return false;
  const weigh = weigher(region, true);
  const thread = threadIn(region, weigh);
  // A list of staff may have the year in which each joined.
  const isSigned = ({ byline: [author, time] }: Post): boolean =>
    !!author && !!time && toProfile(author) && !/^\D*\d{4}\D*$/.test(textOf(time));
  const posts = thread?.posts.filter(isSigned) ?? [];
  return posts.length > 2 && total(posts, ({ post }) => weigh(post).running) > weigh(region).running * 0.8;
}

/** Leaves of a signed post its message, its byline, and what else is text. */
function dropFrame(
  { post, frame, byline }: Post,
  { messages, holders }: Thread,
  kept: Set<Element>,
  weigh: Weigh,
): void {
  const isAttached = (element: Element): boolean => ATTACHED.test(labelOf(element)) || kept.has(element);
  if (byline.length === 0) return;
  const whole = new Set([...byline, ...frame.filter(isAttached)]);
  const above = new Set([...whole].flatMap((element) => [...ancestorsOf(element)]));
  const stays = (element: Element): boolean => {
    const { running, code, heads } = weigh(element);
    return holders.has(element) || above.has(element) || running + code + heads > 0;
  };
  const isText = (element: Element): boolean =>
    messages.has(element) ||
    whole.has(element) ||
    weigh(element).own > 0 ||
    (/^(?:pre|table)$/.test(element.name) && !holders.has(element));
  for (const parent of [post, ...descendants(post, (element) => !isText(element))]) {
    if (!isText(parent)) parent.children = parent.children.filter((child) => !isTag(child) || stays(child));
  }
}

/** A signed and dated remark. */
const isComment = (item: Element, weigh: Weigh): boolean =>
  (item.name === "li" || /\bcomment$/.test(labelOf(item))) &&
  weigh(item).prose > weigh(item).linked &&
  descendants(item).some(toProfile) &&
  isMoment(oneLine(textOf(item)));

/** What members wrote beside the messages, however short: the thread's title, comments, or what they comment on. */
function textsInFrames({ posts, messages }: Thread, title: string, weigh: Weigh): Set<Element> {
  const frames = posts.flatMap(({ frame }) => frame);
  // What the forum itself puts in a frame, it puts in others too.
  const wordsOf = (element: Element): string => oneLine(textOf(element)).replace(/\d+/g, "");
  const said = new Map<string, Element[]>();
  // A profile comes before the message, and an afterthought follows it.
  const afterwards = new Set<Element>();
  for (const message of messages) {
    for (let next = nextElementSibling(message); next && !messages.has(next); next = nextElementSibling(next)) {
      if (weigh(next).links === 0 && /\p{L}{2} \p{L}|[^\0-\u2fff]/u.test(textOf(next))) afterwards.add(next);
    }
  }
  for (const part of frames.filter(
    (one) => (one.name === "p" || afterwards.has(one)) && weigh(one).prose > weigh(one).linked,
  )) {
    if (!said.get(wordsOf(part))?.push(part)) said.set(wordsOf(part), [part]);
  }
  const once = [...said.values()].filter((parts) => parts.length === 1).flat();
  const heading = posts[0]?.frame.find((element) => {
    const text = sizeOf(element, weigh) < title.length * 2 ? oneLine(textOf(element)) : "";
    return text.length > title.length * 0.3 && title.includes(text);
  });
  return new Set([...once, ...frames.filter((one) => one === heading || isTop(one) || isComment(one, weigh))]);
}

/** Older forums lay their posts out in tables, in whose cells Markdown has no paragraphs or quotations. */
function undoLayout({ holders, messages }: Thread): void {
  const tables = [...holders.keys()].filter(({ name }) => name === "table");
  const isPart = ({ name }: Element): boolean => /^(?:t[dhr]|tbody|thead|tfoot)$/.test(name);
  for (const table of tables) {
    const parts = descendants(table, (part) => isPart(part) && !messages.has(part)).filter(isPart);
    for (const part of [table, ...parts]) part.name = "div";
  }
}

export function narrowThread(region: Element, title = ""): void {
  const weigh = weigher(region, true);
  const thread = threadIn(region, weigh);
  if (!thread) return;
  const kept = textsInFrames(thread, title, weigh);
  for (const post of thread.posts) dropFrame(post, thread, kept, weigh);
  if (signedIn(thread) > thread.posts.length / 2) undoLayout(thread);
  const [{ holders }, posts] = [thread, new Set(thread.posts.map(({ post }) => post))];
  // After the last post come the form for a reply, and other threads.
  const all = descendants(region, (element) => !posts.has(element));
  const after = all.slice(all.findLastIndex((element) => posts.has(element)) + 1);
  const running = total(after, (element) => weigh(element).own);
  // The last post may have no message, but only a picture.
  const shapes = [...holders.keys()].map(shapeOf);
  const repeated = new Set(shapes.filter((shape, at) => shapes.indexOf(shape) < at));
  const isPost = (element: Element): boolean =>
    element.attribs.class !== undefined && repeated.has(shapeOf(element)) && descendants(element).some(toProfile);
  // A signed text, or a headed one with no links, is the page's own: the best answer, or a summary of it.
  // So is the notice that ends the thread.
  const isOwn = (element: Element): boolean => {
    const { running, headings, links, fields } = weigh(element);
    const isBesidePosts = !holders.has(element) && holders.has(parentOf(element) ?? element);
    if (!isBesidePosts || isPost(element)) return isBesidePosts;
    const isSigned = links < 4 && descendants(element).some(toProfile);
    const isNotice = sizeOf(element, weigh) < MAX_NOTICE && links < 3 && CLOSED.test(textOf(element));
    return fields === 0 && (isNotice || (running > 0 && (isSigned || (headings > 0 && links === 0))));
  };
  const gone = new Set(after.filter((element) => weigh(element).code === 0 && !closest(element, isOwn)));
  if (running < weigh(region).running * 0.3) prune(region, (element) => gone.has(element));
}
