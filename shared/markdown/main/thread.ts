// A thread repeats one frame around each post: a profile, a signature and a row of commands. This keeps what was
// written, by whom and when.
import { type Element, isTag } from "domhandler";
import { ancestorsOf, closest, descendants, isSilent, isTop, outermost, parentOf } from "../blocks/nodes.ts";
import { labelOf, prune, shapeOf, words, wordsIn } from "./furniture.ts";
import { sizeOf, total, type Weigh } from "./weigh.ts";

const NAME = words("author user-?name nick(?:name)? creator poster");
const ATTACHED = words(String.raw`attach\w* poll accepted`);

/** The blocks of one shape that hold most of the running text, and the least besides. */
function messagesIn(region: Element, weigh: Weigh): Element[] {
  const byShape = new Map<string, Element[]>();
  const open = new Set<string>();
  function visit(element: Element): void {
    if (sizeOf(element, weigh) === 0 || element.name === "pre") return;
    const shape = shapeOf(element);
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
  return shapes.sort((a, b) => worth(b) - worth(a))[0] ?? [];
}

/** Who wrote a post, and when: the first of each in its frame. */
function bylineOf(frame: Element[], weigh: Weigh): Element[] {
  const short = frame.filter((element) => sizeOf(element, weigh) > 1 && sizeOf(element, weigh) < 60);
  const says = (element: Element, pattern: RegExp): boolean =>
    pattern.test(wordsIn(`${element.attribs.class ?? ""} ${element.attribs.itemprop ?? ""}`));
  const toProfile = ({ attribs }: Element): boolean =>
    /\b(?:u|users?|members?|memberlist|profiles?|people)\b|\/[@~]/.test(attribs.href ?? "");
  const author = short.find(toProfile) ?? short.find((element) => says(element, NAME));
  const time = short.find(({ name }) => name === "time") ?? short.find((element) => says(element, /date|time/));
  return author || time ? [author ?? short[0], time].filter((part) => part !== undefined) : [];
}

/** Leaves of a signed post its message, its byline, and what else is text. `holders` are those above a message. */
function dropFrame(post: Element, messages: Set<Element>, holders: Map<Element, number>, weigh: Weigh): void {
  const enters = (element: Element): boolean => !messages.has(element) && !isSilent(element);
  const frame = descendants(post, enters).filter((element) => !holders.has(element));
  const isAttached = (element: Element): boolean => ATTACHED.test(labelOf(element)) || isTop(element);
  const byline = bylineOf(frame, weigh);
  if (byline.length === 0) return;
  const whole = new Set([...byline, ...frame.filter(isAttached)]);
  const above = new Set([...whole].flatMap((element) => [...ancestorsOf(element)]));
  const stays = (element: Element): boolean => {
    const { running, code, heads } = weigh(element);
    return holders.has(element) || above.has(element) || running + code + heads > 0;
  };
  const isText = (element: Element): boolean =>
    messages.has(element) || whole.has(element) || weigh(element).own > 0 || /^(?:pre|table)$/.test(element.name);
  for (const parent of [post, ...descendants(post, (element) => !isText(element))]) {
    if (!isText(parent)) parent.children = parent.children.filter((child) => !isTag(child) || stays(child));
  }
}

export function narrowThread(region: Element, weigh: Weigh): void {
  const messages = new Set(messagesIn(region, weigh));
  if (messages.size === 0) return;
  const holders = new Map<Element, number>();
  for (const message of messages) {
    for (const above of ancestorsOf(message)) holders.set(above, (holders.get(above) ?? 0) + 1);
  }
  const posts = new Set(outermost(region, (element) => holders.get(element) === 1));
  for (const post of posts) dropFrame(post, messages, holders, weigh);
  // After the last post come the form for a reply, and other threads.
  const all = descendants(region, (element) => !posts.has(element));
  const after = all.slice(all.findLastIndex((element) => posts.has(element)) + 1);
  const running = total(after, (element) => weigh(element).own);
  // A headed text with no links is the page's own, such as a summary of the solution.
  const isOwn = (element: Element): boolean => {
    const { running, headings, links, fields } = weigh(element);
    const isBesidePosts = !holders.has(element) && holders.has(parentOf(element) ?? element);
    return isBesidePosts && running > 0 && headings > 0 && links + fields === 0;
  };
  const gone = new Set(after.filter((element) => weigh(element).code === 0 && !closest(element, isOwn)));
  if (running < weigh(region).running * 0.3) prune(region, (element) => gone.has(element));
}
