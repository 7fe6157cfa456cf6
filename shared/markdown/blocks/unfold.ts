// Shows what a reader gets with one click: tabs, accordions, slides, and pictures that load late.
import { type ChildNode, Element, isTag, Text } from "domhandler";
import { nextElementSibling, prevElementSibling } from "domutils";
import { isWithin } from "../../html/selectors/walk.ts";
import { IMAGE_ATTRIBUTES } from "../../html/syntax/references.ts";
import { isCommand, isQuestion, opensPopup } from "./buttons.ts";
import {
  ancestorsOf,
  BLOCKS,
  classes,
  descendants,
  hasClass,
  isHeading,
  nameOf,
  oneLine,
  outermost,
  parentOf,
  rawText,
  removeAll,
  replaceAll,
  setChildren,
  textOf,
} from "./nodes.ts";

const FOLD = /accordion|collaps|tab-?(?:pane|panel|content)|spoiler|faq|answer|(?:read|show)-?more|expand/i;
const SLIDE = /(?:^|[\s_-])(?:slide|carousel[_-]+(?:item|cell)|owl-item)(?:\s|$)/;
const DECK = classes("slides");
const LABELS = classes("tabbed-labels tabs");
const PANELS = classes("tabbed-content blocks");
/** How far above a row of tabs their panels may start. */
const MAX_WRAPPERS = 3;

export const isHidden = ({ attribs }: Element): boolean =>
  "hidden" in attribs ||
  attribs["aria-hidden"] === "true" ||
  (attribs.style !== undefined && /display:\s*none|visibility:\s*hidden/i.test(attribs.style));

function show({ attribs }: Element): void {
  delete attribs.hidden;
  delete attribs["aria-hidden"];
  delete attribs.style;
}

const visibilityOf = ({ attribs }: Element): string | undefined =>
  attribs.style && /visibility:\s*(hidden|visible)/i.exec(attribs.style)?.[1]?.toLowerCase();

/** A part of what is invisible may be visible again. The invisibility is then handed down to the other parts. */
function unveil(elements: Element[]): void {
  const visible = elements.filter((element) => visibilityOf(element) === "visible");
  const around = new Set(visible.flatMap((element) => [...ancestorsOf(element)].reverse()));
  for (const element of around) {
    if (visibilityOf(element) !== "hidden") continue;
    element.attribs.style = element.attribs.style?.replace(/visibility:\s*hidden/gi, "") ?? "";
    const parts = element.children.filter(isTag);
    setChildren(element, parts);
    for (const part of parts)
      if (!visibilityOf(part)) part.attribs.style = `visibility:hidden;${part.attribs.style ?? ""}`;
  }
}

/** What ties controls to their panels. */
interface Wiring {
  /** The few elements with more than a class and a link, as an id, a role or a target is. */
  wired: Element[];
  byId: Map<string | undefined, Element>;
}

function isWired({ attribs }: Element): boolean {
  for (const name in attribs) if (name !== "class" && name !== "href") return true;
  return false;
}

const isPanel = ({ attribs }: Element): boolean => attribs.role === "tabpanel";
const isTab = ({ attribs }: Element): boolean =>
  attribs.role === "tab" || /^(?:tab|pill)$/.test(attribs["data-toggle"] ?? attribs["data-bs-toggle"] ?? "");

/** The id of what it opens. */
function targetOf(element: Element): string | undefined {
  const { attribs } = element;
  const opens = isTab(element) || "aria-expanded" in attribs || "data-toggle" in attribs || "data-bs-toggle" in attribs;
  const fragment = attribs["data-bs-target"] ?? attribs["data-target"] ?? (opens ? attribs.href : undefined);
  return attribs["aria-controls"] ?? (fragment?.startsWith("#") ? fragment.slice(1) : undefined);
}

/** Tabs that name no panel go with the panels near them, in order. */
function pairedInOrder(list: Element): [Element, Element][] {
  const tabs = outermost(list, isTab);
  let above = parentOf(list);
  for (let level = 0; above && above.children.length < 200 && level < MAX_WRAPPERS; level++) {
    const panels = outermost(above, isPanel);
    if (panels.length === tabs.length) return tabs.map((tab, at) => [tab, panels[at] as Element]);
    if (panels.length > 0) break;
    above = parentOf(above);
  }
  return [];
}

/** MkDocs and VitePress have a row of labels, and then a row of blocks. */
function pairedLabels(row: Element): [Element, Element][] {
  const labels = row.children.filter(isTag).filter(({ name }) => name === "label");
  const next = nextElementSibling(row);
  const panels = next && hasClass(next, PANELS) ? next.children.filter(isTag) : [];
  return panels.length === labels.length ? labels.map((label, at) => [label, panels[at] as Element]) : [];
}

const wordsOf = (control: Element): string => oneLine(textOf(control)) || oneLine(control.attribs["aria-label"] ?? "");

function wrapped(name: string, child: ChildNode): Element {
  const element = new Element(name, {});
  setChildren(element, [child]);
  return element;
}

/** Each label moves to the top of its panel. */
function labelTabs(elements: Element[], { wired, byId }: Wiring): void {
  const panelOf = new Map<Element, Element>();
  for (const element of wired) {
    const target = isTab(element) ? byId.get(targetOf(element)) : undefined;
    if (target) panelOf.set(element, target);
    const tab = isPanel(element) ? byId.get(element.attribs["aria-labelledby"]) : undefined;
    if (tab && isTab(tab)) panelOf.set(tab, element);
  }
  const lists = wired.filter(({ attribs }) => attribs.role === "tablist").slice(0, 500);
  const rows = elements.filter((element) => hasClass(element, LABELS));
  for (const [tab, panel] of [...lists.flatMap(pairedInOrder), ...rows.flatMap(pairedLabels)]) {
    if (!panelOf.has(tab)) panelOf.set(tab, panel);
  }
  const moved: Element[] = [];
  const labelled = new Set<Element>();
  for (const [tab, panel] of panelOf) {
    show(panel);
    if (labelled.has(panel) || panel.name === "pre" || isWithin(panel, tab)) continue;
    labelled.add(panel);
    setChildren(panel, [wrapped("p", wrapped("strong", new Text(wordsOf(tab)))), ...panel.children]);
    moved.push(tab);
  }
  removeAll(moved);
}

/** What opens a menu or a dialog is furniture, and so is what it opens. */
function isFolded(panel: Element, control: Element | undefined): boolean {
  if (control && opensPopup(control)) return false;
  const name = nameOf(panel);
  if (/menu|modal|nav|drop-?down|popup|popover|search|tooltip/i.test(name)) return false;
  const isRegion = panel.attribs.role === "region" && "aria-labelledby" in panel.attribs;
  if (control || isRegion || isPanel(panel) || panel.attribs.hidden === "until-found" || FOLD.test(name)) return true;
  const parent = parentOf(panel);
  return panel.name === "dd" || (parent !== undefined && hasClass(parent, FOLD) && panel.name !== "span");
}

/** Sentences right after a question are its answer, though they be hidden, or marked up as a menu that drops down. */
function isAnswer(panel: Element): boolean {
  const question = prevElementSibling(panel);
  if (!question || !BLOCKS.has(panel.name) || /modal|popup|popover|tooltip/i.test(nameOf(panel))) return false;
  if (!isQuestion(question) || descendants(panel).some(({ name }) => name === "input")) return false;
  return oneLine(textOf(panel, ({ name }) => name === "a")).length * 2 > oneLine(textOf(panel)).length;
}

function openFolds(elements: Element[], { wired, byId }: Wiring): void {
  const controlOf = new Map<Element, Element>();
  for (const element of wired) {
    const panel = byId.get(targetOf(element));
    if (panel) controlOf.set(panel, element);
  }
  for (const element of elements) {
    const control = controlOf.get(element);
    const hidden = isHidden(element);
    if ((control || hidden) && isFolded(element, control)) {
      show(element);
      if (control) keepWords(control);
    } else if ((element.name === "nav" || hidden) && isAnswer(element)) {
      show(element);
      if (element.name === "nav") element.name = "div";
    } else if (element.name === "button" && hasClass(element, /accordion|faq|question/i)) keepWords(element);
  }
}

/** A carousel's controls bring each slide into view. One that loops has copies of some at both ends. */
function showSlides(elements: Element[]): void {
  const isSlide = (element: Element): boolean =>
    hasClass(element, SLIDE) || element.attribs["aria-roledescription"] === "slide";
  const slides = elements
    .filter((element) => hasClass(element, DECK) || isSlide(element))
    .flatMap((element) => (hasClass(element, DECK) ? element.children.filter(isTag) : element));
  const isCopy = (slide: Element): boolean => hasClass(slide, /(?:^|[\s_-])(?:cloned?|slide-duplicate)(?!\S)/);
  for (const slide of slides) if (prevElementSibling(slide) ?? nextElementSibling(slide)) show(slide);
  removeAll(slides.filter(isCopy));
}

/** A button is furniture, unless it is the question that its panel answers. */
function keepWords(control: Element): void {
  if (control.name !== "button" && control.name !== "a") return;
  if (isCommand(wordsOf(control))) return;
  const parent = parentOf(control);
  control.name = parent && isHeading(parent) ? "span" : "div";
}

/** A `noscript` that repeats the picture beside it is left out. Where that is only a placeholder, it goes instead. */
function dropTwins(elements: Element[]): void {
  const gone = new Map<ChildNode, ChildNode[]>();
  const addresses = ({ attribs }: Element): string[] => IMAGE_ATTRIBUTES.flatMap((name) => attribs[name] ?? []);
  const imagesIn = (element: Element): Element[] =>
    element.name === "img" ? [element] : descendants(element).filter(({ name }) => name === "img");
  for (const noscript of elements.filter(({ name }) => name === "noscript")) {
    const [image, another] = imagesIn(noscript);
    if (!image || another || rawText(noscript).trim()) continue;
    for (const near of [prevElementSibling(noscript), nextElementSibling(noscript)]) {
      const [twin] = near && /^(?:img|picture|span|a)$/.test(near.name) ? imagesIn(near) : [];
      if (!twin || gone.has(twin)) continue;
      const isLazy = hasClass(twin, /lazy/i) || !/^(?!data:)./.test(twin.attribs.src ?? "");
      if (addresses(twin).includes(image.attribs.src ?? "")) gone.set(noscript, []);
      else if (isLazy && (twin.attribs.alt ?? "") === (image.attribs.alt ?? "")) gone.set(twin, []);
      else continue;
      break;
    }
  }
  replaceAll(gone);
}

export function unfold(elements: Element[]): void {
  const wiring: Wiring = { wired: elements.filter(isWired), byId: new Map() };
  for (const element of wiring.wired) if (element.attribs.id) wiring.byId.set(element.attribs.id, element);
  unveil(wiring.wired);
  labelTabs(elements, wiring);
  openFolds(elements, wiring);
  showSlides(elements);
  dropTwins(elements);
}
