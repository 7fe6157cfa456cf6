// Inside a page: its present state, as the JSON that `states/part.ts` reads. The page is left as it is.
import { OPENED, SHADOW_MARK, SHEET_NUMBER } from "../../html/syntax/built.ts";
import { MAX_DEPTH } from "../../html/syntax/elements.ts";
import { FLAGS } from "../states/part.ts";

/** What `about` tells of the document. */
export interface About {
  url: string;
  /** What its relative URLs are resolved against. */
  base: string;
  hasDoctype: boolean;
  headingsById: boolean;
  error?: string;
}

export const READ = String.raw`
  // Rules that a script inserts are in no element's text.
  const inserted = new WeakMap();
  for (const owner of [CSSStyleSheet.prototype, CSSGroupingRule.prototype])
    wrap(owner, "insertRule", { apply(insert, self, given) {
      const [at, sheet] = [Reflect.apply(insert, self, given), self.parentStyleSheet ?? self];
      if (!inserted.has(sheet)) inserted.set(sheet, []);
      if (self === sheet) inserted.get(sheet).push(given[0]);
      return at;
    } });
  const rulesOf = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText).join("\n");

  /** The styles of shadow trees, each once with its number. A later state may need those of an earlier one. */
  const sheets = new Map();

  const ids = new WeakMap();
  let lastId = 0;
  function idOf(element) {
    if (!ids.has(element)) ids.set(element, ++lastId);
    return ids.get(element);
  }
  /** The options of a closed menu have no place of their own. */
  const boxOf = (control) => (control?.localName === "option" && control.closest("select")) || control;
  const isUsable = (control) => boxOf(control).getClientRects().length > 0 && !control.disabled && !boxOf(control).disabled;
  /** The controls of the last state, by their ids. */
  let controls = new Map();
  let [hasScrolled, changesRead] = [false, 0];

  const SECRET_FIELD = /passw(?:or)?d|passphrase|pwd|secret(?!ar)|token$|(?:api|private|access).?key|one-time-code|cc-(?:number|csc)/i;
  /** A click on "Show" makes a text field of a password's. */
  const secretFields = new WeakSet();
  /** A hidden field's token is the form's own, and rules may need it. */
  function holdsSecret(element) {
    if (!/^(input|textarea)$/.test(element.localName) || !/^(text|textarea|password|tel|number)$/.test(element.type)) return false;
    const names = ["type", "name", "id", "autocomplete"].map((key) => element.getAttribute(key) ?? "");
    if (names.some((text) => SECRET_FIELD.test(text))) secretFields.add(element);
    return secretFields.has(element);
  }

  /** With what a script or a visitor has put into a control. React copies that to the attribute, even a password. */
  function attributesOf(element, name) {
    const found = new Map();
    for (const key of element.getAttributeNames()) found.set(key, element.getAttribute(key));
    const set = (key, isOn) => (isOn ? found.set(key, found.get(key) ?? "") : found.delete(key));
    if (name === "option") set("selected", element.selected);
    else if (name === "input" && /^(checkbox|radio)$/.test(element.type)) set("checked", element.checked);
    else if (holdsSecret(element)) found.delete("value");
    else if (name === "input" && element.type !== "file" && element.value !== element.defaultValue)
      found.set("value", element.value);
    // It is stored as UTF-8, which would change what such a query asks for.
    else if (name === "a" && document.characterSet !== "UTF-8" && /\?.*[^ -~]/.test(found.get("href")))
      found.set("href", element.href);
    return found;
  }

  /** A style sheet may show what the markup hides, and so may a script once the page is scrolled. */
  function dropOverruled(attributes, element) {
    if (!element.isConnected || !element.ownerDocument.defaultView) return;
    const isSeen = () => element.offsetHeight > 0 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (attributes.has("hidden") && attributes.get("hidden") !== "until-found" && isSeen()) attributes.delete("hidden");
    const style = attributes.get("style");
    const rest = style?.replace(/(^|;)\s*(?:display:\s*none|visibility:\s*hidden)\b[^;]*/gi, "$1");
    // A tooltip or a menu floats over the page, and scrolling does not show it.
    if (rest !== style && (isSeen() || !/absolute|fixed/.test(getComputedStyle(element).position))) attributes.set("style", rest);
  }

  /** Of each dialog, whether it was first shown after a click. */
  const dialogs = new WeakMap();
  function wasOpened(element, attributes) {
    const isDialog = element.localName === "dialog" || attributes.get("role") === "dialog" || attributes.get("aria-modal") === "true";
    if (isDialog && !dialogs.has(element)) dialogs.set(element, clicked !== undefined);
    return dialogs.get(element);
  }

  const told = new WeakMap();
  addEventListener("message", (event) => {
    const html = event.data?.[FROM_FRAME];
    if (typeof html !== "string" || !event.source) return;
    event.stopImmediatePropagation();
    told.set(event.source, html);
    changes++;
  }, true);

  function dataOf({ src }) {
    if (!/^data:text\/html/i.test(src)) return undefined;
    const request = new XMLHttpRequest();
    try {
      request.open("GET", src, false);
      request.send();
    } catch {
      // The page's policy forbids it.
    }
    return request.responseText;
  }

  /** The body of a frame with no address. One of another origin tells what it shows, unless it may run no script. */
  function framed(frame) {
    const source = !frame.contentDocument && (told.get(frame.contentWindow) ?? frame.getAttribute("srcdoc") ?? dataOf(frame));
    const body = (frame.contentDocument ?? (source && new DOMParser().parseFromString(source, "text/html")))?.body;
    const isFilled = body?.querySelector(":not(script, style):not(:empty), img") || body?.innerText.trim();
    return isFilled || [...(body?.querySelectorAll("*") ?? [])].some(shadowOf) ? body : undefined;
  }

  /** A list that uses its rows again moves them by their style, and leaves their order in the tree as it was. */
  function inShownOrder(element) {
    const isPlaced = (child) => getComputedStyle(child).position === "absolute";
    const rows = element.childElementCount > 2 && isPlaced(element.firstElementChild) ? [...element.children] : [];
    if (rows.length === 0 || !rows.every(isPlaced)) return undefined;
    // Spare rows wait far above the list, with whatever they held last.
    const parkedAbove = Math.min(0, element.getBoundingClientRect().top) - 5000;
    const placed = rows.map((row) => [row, row.getBoundingClientRect()]).filter(([, { bottom }]) => bottom > parkedAbove);
    return placed.sort(([, a], [, b]) => a.top - b.top || a.left - b.left).map(([row]) => row);
  }

  function state(selector, maxCharacters, maxElements) {
    const matches = new Set(selector ? all(selector).flatMap((match) => (match.localName === "select" ? [...match.options] : match)) : []);
    [controls, changesRead] = [new Map(), changes];
    let [json, elements] = ["", 0];
    const isTooLarge = () => json.length > maxCharacters || elements > maxElements;
    const addStyle = (css) => (json += ',[0,0,"style",[],' + stringify(css) + "]");
    const mark = (text) => (json += ',[0,0,"#comment",[],' + stringify("${SHADOW_MARK}" + text) + "]");
    const texts = new Map();
    function markSheet(sheet, written) {
      if (!sheet || sheet.disabled) return;
      if (!texts.has(sheet)) texts.set(sheet, written ?? rulesOf(sheet));
      const [css, media] = [texts.get(sheet), sheet.media.mediaText];
      const whole = media ? "@media " + media + " {" + css + "}" : css;
      if (!sheets.has(whole)) sheets.set(whole, sheets.size);
      mark("sheet " + sheets.get(whole));
    }

    /** The style that counts is that of the nodes in the flat tree: a shadow tree stands in for its host's children. */
    function add(node, depth, isShown, isInner) {
      const { nodeType } = node;
      if (nodeType === Node.COMMENT_NODE) json += ',[0,0,"#comment",[],' + stringify(node.data) + "]";
      else if (nodeType === Node.TEXT_NODE || nodeType === Node.CDATA_SECTION_NODE)
        json += saysLoading(node) ? ',[0,${FLAGS.placeholder},"#text",[],' + stringify(node.data) + "]" : "," + stringify(node.data);
      if (nodeType !== Node.ELEMENT_NODE || isTooLarge()) return;
      elements++;
      const name = node.localName;
      // The styles of a shadow tree or a frame would spill over the whole page.
      if (isInner && name === "style" && node.getRootNode().host)
        markSheet(node.sheet, inserted.has(node.sheet) ? undefined : node.textContent);
      if (name === "noscript" || (isInner && name === "style")) return;
      if (isInner && name === "slot") {
        const given = node.assignedNodes();
        mark((given.length ? "slot " : "fallback ") + new URLSearchParams([...attributesOf(node, name)]));
        for (const each of given.length ? given : node.childNodes) add(each, depth, isShown, each.getRootNode() !== document);
        return void mark("end slot");
      }
      if (depth >= ${MAX_DEPTH}) return void (json += "," + stringify(node.textContent));

      let flags = node.namespaceURI === "http://www.w3.org/1999/xhtml" ? 0 : ${FLAGS.foreign};
      if (isShown && !node.checkVisibility({ visibilityProperty: true })) {
        const { display, visibility } = getComputedStyle(node);
        // Further down, what keeps its room may be about to fade in as the page is scrolled.
        const isVeiled = visibility === "hidden" && node.getBoundingClientRect().top + scrollY < innerHeight &&
          ![...node.querySelectorAll("*")].some((inner) => inner.checkVisibility({ visibilityProperty: true }));
        if (display === "none" || isVeiled) [flags, isShown] = [flags | ${FLAGS.hidden}, false];
      }
      if (matches.has(node)) {
        const canClick = isUsable(node) && node.getAttribute("aria-disabled") !== "true";
        flags |= ${FLAGS.control} | (canClick ? ${FLAGS.usable} : 0);
        controls.set(idOf(node), node);
      }
      const body = isWritten(node) && framed(node);
      const attributes = attributesOf(node, name);
      if (isShown) dropOverruled(attributes, node);
      if (isShown && wasOpened(node, attributes)) attributes.set("${OPENED}", "");
      if (body) {
        for (const key of attributes.keys()) if (!/^(id|class|name|title|hidden)$/.test(key)) attributes.delete(key);
        attributes.set("data-frame", "");
      }
      let written = "";
      for (const [key, text] of attributes) written += "," + stringify(key) + "," + stringify(text);
      json += ",[" + idOf(node) + "," + flags + "," + stringify(body ? "div" : name) + ",[" + written.slice(1) + "]";

      const rules = (name === "style" || name === "link") && inserted.get(node.sheet);
      const inner = body || shadowOf(node);
      const rows = hasScrolled && !inner && inShownOrder(node);
      if (name === "textarea") json += "," + stringify(holdsSecret(node) ? "" : (node.value ?? ""));
      else if (name === "style" && rules) json += "," + stringify(rulesOf(node.sheet));
      else if (rows) for (const row of rows) add(row, depth + 1, isShown, isInner);
      else {
        const parent = inner ?? (name === "template" && node.content ? node.content : node);
        const isHost = inner && !body;
        if (isHost) mark("shadow");
        for (let child = parent.firstChild; child; child = child.nextSibling)
          add(child, depth + 1, isShown, isInner || Boolean(inner));
        if (isHost) {
          for (const sheet of inner.adoptedStyleSheets) markSheet(sheet);
          mark("end shadow");
        }
      }
      if (node === document.body) for (const sheet of document.adoptedStyleSheets) addStyle(rulesOf(sheet));
      if (depth === 0)
        for (const [css, number] of sheets)
          json += ',[0,0,"style",["media","not all","${SHEET_NUMBER}","' + number + '"],' + stringify(css) + "]";
      json += "]";
      if (name === "link" && rules) addStyle(rules.join("\n"));
    }

    if (document.documentElement) add(document.documentElement, 0, true, false);
    return isTooLarge() ? null : json.slice(1) || '""';
  }

  function linksToHeadingsById() {
    if ("$docsify" in window) return true;
    if (/[?&]id=/.test(location.hash)) return false;
    return [...document.querySelectorAll('a[href*="?id="]')].some(({ hash = "" }) => {
      const [route, query] = hash.split("?");
      const target = document.getElementById(new URLSearchParams(query).get("id"));
      return route === (location.hash.split("?")[0] || "#/") && /^h[1-6]$/.test(target?.localName);
    });
  }

  const about = () => ({
    url: location.href,
    base: document.baseURI.split("#")[0],
    hasDoctype: document.doctype !== null,
    headingsById: linksToHeadingsById(),
    error,
  });

  offer({ state, about, hasChanged: () => changes !== changesRead });
`;
