// What runs inside each page, before the page's own scripts. It is text, since a bundler would rewrite a function.
import { LOGIN } from "./in-page/login.ts";

/** The name under which the page has the functions below. */
export const HELPER = "__orbweaver";

/** What `look` saw in one short stretch of time. */
export interface Look {
  /** The document is still loading, or its content changed. */
  busy: boolean;
  /** How many characters of text it shows, counted up to 100. */
  text: number;
  /** Milliseconds until its next timer is due. */
  timerInMs: number | null;
  hasWorkers: boolean;
}

const WATCH = `
  const { setTimeout: after, requestAnimationFrame: nextFrame } = window;
  const now = performance.now.bind(performance);
  const whenIdle = scheduler.postTask.bind(scheduler);
  const wait = async (start) => await new Native(start);
  let [changes, hasWorkers, hasLoaded, error] = [0, false, false, undefined];
  // A later document.write makes it "loading" again, for good.
  addEventListener("load", () => (hasLoaded = true));
  // It is cut for showing only after secrets are hidden, since part of one would not be recognised.
  const noteError = (text) => (error ??= String(text).slice(0, 20000));
  addEventListener("error", ({ message }) => noteError(message));
  addEventListener("unhandledrejection", ({ reason }) => noteError(reason));

  // Attributes are left out: an animation changes them for ever.
  const observer = new MutationObserver(() => changes++);
  const observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true });
  observe(document);
  const wrap = (owner, name, traps) => { owner[name] = new Proxy(owner[name], traps); };
  wrap(Element.prototype, "attachShadow", { apply(...call) {
    const root = Reflect.apply(...call);
    observe(root);
    return root;
  } });
  wrap(window, "Worker", { construct(...call) {
    hasWorkers = true;
    return Reflect.construct(...call);
  } });

  // Work that goes on in another thread, and that an app waits for before it asks for its data.
  let working = 0;
  function begin() {
    let isOpen = true;
    working++;
    return () => {
      if (isOpen) [isOpen, working, changes] = [false, working - 1, changes + 1];
    };
  }
  const untilEvent = (...types) => ({ apply(...call) {
    const [target, end] = [Reflect.apply(...call), begin()];
    for (const type of types) target.addEventListener(type, end);
    return target;
  } });
  wrap(IDBFactory.prototype, "open", untilEvent("success", "error", "blocked"));
  wrap(IDBDatabase.prototype, "transaction", untilEvent("complete", "abort"));
  for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"])
    wrap(WebAssembly, name, { apply: (...call) => Reflect.apply(...call).finally(begin()) });

  const dueAt = new Map();
  for (const name of ["setTimeout", "setInterval"]) wrap(window, name, { apply(set, self, [work, ms, ...rest]) {
    if (typeof work !== "function") return set(work, ms);
    const id = set(function (...given) {
      dueAt.delete(id);
      return work.apply(this, given);
    }, ms, ...rest);
    dueAt.set(id, now() + (Number(ms) || 0));
    return id;
  } });
  for (const name of ["clearTimeout", "clearInterval"]) wrap(window, name, { apply(clear, self, [id]) {
    dueAt.delete(id);
    clear(id);
  } });

  function roots() {
    const found = [document];
    for (const root of found) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
      while (walker.nextNode()) if (walker.currentNode.shadowRoot) found.push(walker.currentNode.shadowRoot);
    }
    return found;
  }
  const all = (selector) => roots().flatMap((root) => [...root.querySelectorAll(selector)]);

  function textLength() {
    let length = 0;
    const count = (root) => {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (length < 100 && walker.nextNode()) {
        const { data, parentNode } = walker.currentNode;
        if (!/^(script|style|noscript|title)$/.test(parentNode.localName)) length += data.trim().length;
      }
    };
    count(document);
    if (length < 100) roots().slice(1).forEach(count);
    return length;
  }

  async function look(ms) {
    const [before, loaded] = [changes, hasLoaded || document.readyState === "complete"];
    // A frame delivers scroll events and observers, and a background task comes after all other work.
    // A page whose loading was cut short gets no frame.
    await wait((done) => (nextFrame(done), after(done, 1000)));
    await wait((done) => after(done, ms));
    await whenIdle(() => {}, { priority: "background" });
    let soonest = Infinity;
    for (const at of dueAt.values()) soonest = Math.min(soonest, at);
    const timerInMs = dueAt.size ? Math.max(0, soonest - now()) : null;
    return { busy: !loaded || working > 0 || changes !== before, text: textLength(), timerInMs, hasWorkers };
  }
`;

const ACT = `
  const has = (selector) => all(selector).length > 0;
  const isUsable = (element) => element.getClientRects().length > 0 && !element.disabled;

  function click(selector, really) {
    const element = all(selector).find(isUsable);
    if (really) element?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, composed: true }));
    return element !== undefined;
  }

  // Many apps keep the window still, and scroll an element in it.
  function scrollers() {
    const scrolls = (element) =>
      element.scrollHeight > element.clientHeight && /auto|scroll/.test(getComputedStyle(element).overflowY);
    return [document.scrollingElement ?? document.documentElement, ...all("*").filter(scrolls)];
  }
  const extent = () => scrollers().reduce((sum, element) => sum + element.scrollHeight, all("*").length);
  function scroll() {
    for (const element of scrollers()) element.scrollTo({ top: element.scrollHeight, behavior: "instant" });
  }

  function showAll() {
    for (const image of all("img[loading=lazy]")) image.loading = "eager";
    scrollTo({ top: 0, behavior: "instant" });
  }
`;

const READ = `
  /** The tree as it is shown: a shadow tree stands in for its host's children, and a slot for what it was given. */
  function flattened(node, inert) {
    const copy = inert.importNode(node, node.localName === "template");
    const add = (child) => {
      const inShadow = child.nodeType === Node.ELEMENT_NODE && child.getRootNode() !== document;
      if (inShadow && child.localName === "slot") child.assignedNodes({ flatten: true }).forEach(add);
      else if (!(inShadow && child.localName === "style")) copy.appendChild(flattened(child, inert));
    };
    (node.shadowRoot ?? node).childNodes.forEach(add);
    return copy;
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

  /** Leaves the page changed, so that its HTML means the same to a parser with no scripts, at the URL asked for. */
  function read(askedUrl, maxCharacters) {
    const headingsById = linksToHeadingsById();
    for (const element of all("noscript")) element.remove();
    if (document.characterSet !== "UTF-8") {
      for (const link of all("a[href*='?']")) if (/[^ -~]/.test(link.getAttribute("href"))) link.href = link.href;
    }
    if (location.href.split("#")[0] !== askedUrl) {
      const base = document.querySelector("base[href]") ?? document.createElement("base");
      base.setAttribute("href", document.baseURI.split("#")[0]);
      if (!base.isConnected) document.head?.prepend(base);
    }
    let root = document.documentElement;
    if (root && roots().length > 1) root = flattened(root, document.cloneNode(false));
    const html = (document.doctype ? "<!DOCTYPE html>" : "") + (root?.outerHTML ?? "");
    return html.length > maxCharacters ? null : { html, type: document.contentType, headingsById, error };
  }
`;

export const PAGE_SCRIPT = `(() => {
  // A service worker would answer later pages, and a second window would outlive this one.
  delete Navigator.prototype.serviceWorker;
  window.open = () => null;
  if (window !== top) return;
  // A page may replace these with its own.
  const { Promise: Native, Map, Proxy, Reflect, Node, NodeFilter, Event, MouseEvent, URLSearchParams } = window;
  const value = { url: () => location.href };
  const offer = (functions) => Object.assign(value, functions);
  ${WATCH}${ACT}${LOGIN}${READ}
  offer({ look, has, click, extent, scroll, showAll, read });
  Object.defineProperty(window, "${HELPER}", { value: Object.freeze(value) });
})()`;
