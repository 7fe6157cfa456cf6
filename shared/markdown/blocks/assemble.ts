// Puts a page together as a browser would, where the server sent it in parts.
import { type ChildNode, type Element, isComment, isDocument, isTag, type ParentNode } from "domhandler";
import { isWithin } from "../../html/selectors/walk.ts";
import { MAX_DEPTH } from "../../html/syntax/elements.ts";
import { descendants, parentOf, replaceAll, setChildren } from "./nodes.ts";

/** Each costs a pass over its siblings. */
const MAX_STREAMED_PARTS = 1000;
/** React sends a late part as `S:1`, for the boundary `B:1` with its placeholder, or for the bare place `P:1`. */
const PART_ID = /^(.{0,100})S:([\da-f]+)$/;

/** The placeholder runs from the template to the comment that closes its boundary. */
function placeholderOf(template: Element): ChildNode[] {
  const nodes: ChildNode[] = [];
  let open = 1;
  for (let node = template.next; node; node = node.next) {
    if (isComment(node)) open += node.data === "/$" ? -1 : /^\$[?!~]?$/.test(node.data) ? 1 : 0;
    if (open === 0) return nodes;
    nodes.push(node);
  }
  return [];
}

function placeStreamed(elements: Element[]): boolean {
  if (!elements.some(({ name }) => name === "template")) return false;
  const parts = elements.filter(({ attribs }) => attribs.id !== undefined && PART_ID.test(attribs.id));
  if (parts.length === 0) return false;
  const byId = new Map(elements.map((element) => [element.attribs.id, element]));
  for (const part of parts.slice(0, MAX_STREAMED_PARTS)) {
    const [boundary, bare] = ["B", "P"].map((kind) => byId.get(part.attribs.id?.replace(PART_ID, `$1${kind}:$2`)));
    const place = boundary ?? bare;
    if (place?.name !== "template" || isWithin(place, part)) continue;
    byId.delete(place.attribs.id);
    const replacements = new Map<ChildNode, ChildNode[]>([[place, part.children]]);
    if (boundary) for (const node of placeholderOf(place)) replacements.set(node, []);
    part.children = [];
    replaceAll(replacements);
  }
  return true;
}

/** A host shows its shadow tree, and its own children only where that has a slot for them. */
function attachShadow(template: Element): void {
  const host = parentOf(template);
  if (!host) return;
  const slotted = new Map<string, ChildNode[]>();
  for (const child of host.children) {
    const name = (isTag(child) && child.attribs.slot) || "";
    if (child !== template && !slotted.get(name)?.push(child)) slotted.set(name, [child]);
  }
  setChildren(host, (template.children.find(isDocument) ?? template).children);
  for (const slot of descendants(host).filter(({ name }) => name === "slot")) {
    const given = slotted.get(slot.attribs.name ?? "");
    if (given) setChildren(slot, given);
    slotted.delete(slot.attribs.name ?? "");
  }
}

const isShadow = ({ name, attribs }: Element): boolean => name === "template" && "shadowrootmode" in attribs;

function attachShadows(parent: ParentNode, depth: number): void {
  const template = parent.children.filter(isTag).find(isShadow);
  if (template) attachShadow(template);
  if (depth < MAX_DEPTH) for (const child of parent.children) if (isTag(child)) attachShadows(child, depth + 1);
}

/** Parts within parts can nest deeper than any parser would, and than a walk of the tree can go. */
function flattenDeep(parent: ParentNode, depth: number): void {
  if (depth <= MAX_DEPTH) {
    for (const child of parent.children) if (isTag(child)) flattenDeep(child, depth + 1);
    return;
  }
  const flat: ChildNode[] = [];
  const waiting = parent.children.toReversed();
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (!isTag(node) || !node.children.some(isTag)) flat.push(node);
    else for (const child of node.children.toReversed()) waiting.push(child);
  }
  setChildren(parent, flat);
}

/** Takes the page's elements, and returns them as they stand afterwards. */
export function assemble(root: ParentNode, elements: Element[]): Element[] {
  const [isStreamed, hasShadows] = [placeStreamed(elements), elements.some(isShadow)];
  if (isStreamed) flattenDeep(root, 0);
  if (hasShadows) {
    attachShadows(root, 0);
    flattenDeep(root, 0);
  }
  return isStreamed || hasShadows ? descendants(root) : elements;
}
