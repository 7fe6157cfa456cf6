// Inside a page: all its trees, and whether it is still at work on them.
import { LOADING, TRAILS_OFF } from "../../html/syntax/loading.ts";

/** What `look` saw in one short stretch of time. */
export interface Look {
  /** The document is still loading, or its content changed. */
  busy: boolean;
  /** How many characters of text it shows, counted up to 100. */
  text: number;
  elements: number;
  /** Milliseconds until its next timer is due, or an animation ends. After an action, only those that actions set count. */
  timerInMs: number | null;
  hasWorkers: boolean;
  /** Where it shows a placeholder that has not been given up. */
  placeholder?: "in view" | "out of view";
}

export const WATCH = `
  const { setTimeout: after, requestAnimationFrame: nextFrame } = window;
  const now = performance.now.bind(performance);
  const whenIdle = scheduler.postTask.bind(scheduler);
  const wait = async (start) => await new Native(start);
  let [changes, removals, rebuilds, hasWorkers, hasLoaded, error] = [0, 0, 0, false, false, undefined];
  // A later document.write makes it "loading" again, for good.
  addEventListener("load", () => (hasLoaded = true));
  // It is cut for showing only after secrets are hidden, since part of one would not be recognised.
  const noteError = (text) => (error ??= String(text).slice(0, 20000));
  addEventListener("error", ({ message }) => noteError(message));
  addEventListener("unhandledrejection", ({ reason }) => noteError(reason));

  // Most attributes are left out: an animation changes them for ever.
  const observer = new MutationObserver((records) => {
    changes++;
    const hasElements = (list) => records.some((record) => [...record[list]].some(({ localName }) => localName));
    const hasRemoved = hasElements("removedNodes");
    if (hasRemoved) removals++;
    if (hasRemoved || hasElements("addedNodes")) rebuilds++;
  });
  const observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true });
  observe(document);
  const wrap = (owner, name, traps) => { owner[name] = new Proxy(owner[name], traps); };
  const shadows = new WeakMap();
  wrap(Element.prototype, "attachShadow", { apply(attach, host, given) {
    const root = Reflect.apply(attach, host, given);
    shadows.set(host, root);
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

  // Scrolls and clicks are counted. A timer belongs to the last of them, or to that of the timer which set it.
  let [actions, running] = [0, undefined];
  /** The first action whose timers are still worth a full wait. A feed may ask for more some steps before its end. */
  let awaitedFrom = 0;
  const timers = new Map();
  const everyElement = document.getElementsByTagName("*");
  for (const name of ["setTimeout", "setInterval"]) wrap(window, name, { apply(set, self, [work, ms, ...rest]) {
    if (typeof work !== "function") return set(work, ms);
    const timer = { dueAt: now() + (Number(ms) || 0), action: running ?? actions };
    const id = set(function (...given) {
      if (name === "setInterval") Object.assign(timer, { dueAt: now() + (Number(ms) || 0), ranAtSize: everyElement.length });
      else timers.delete(id);
      running = timer.action;
      try {
        return work.apply(this, given);
      } finally {
        running = undefined;
      }
    }, ms, ...rest);
    timers.set(id, timer);
    return id;
  } });
  for (const name of ["clearTimeout", "clearInterval"]) wrap(window, name, { apply(clear, self, [id]) {
    timers.delete(id);
    clear(id);
  } });

  const shadowOf = (element) => element.shadowRoot ?? shadows.get(element);
  /** A frame with no address is no link, so its content can be had only here. */
  const isWritten = (element) =>
    element.localName === "iframe" && (element.hasAttribute("srcdoc") || !/^https?:/.test(element.src));

  function roots() {
    const found = [document];
    for (const root of found) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
      for (let element = walker.nextNode(); element; element = walker.nextNode()) {
        const inner = isWritten(element) ? element.contentDocument : shadowOf(element);
        if (!inner) continue;
        found.push(inner);
        observe(inner);
      }
    }
    return found;
  }
  const all = (selector, within = roots()) => within.flatMap((root) => [...root.querySelectorAll(selector)]);

  const LOADING = ${LOADING};
  const saysLoading = (node, data = node.data) =>
    data.length < 500 && LOADING.test(data) &&
    // The bare word may be a heading, an entry of a menu, or the state of a ship.
    (${TRAILS_OFF}.test(data) || !node.parentElement?.closest("a, h1, h2, h3, h4, h5, h6, th, td, li, dt, dd, label")) &&
    !node.parentElement?.closest("pre, code, option, textarea");
  const SKELETONS = ["skeleton", "shimmer", "spinner", "animate-pulse", "placeholder-glow", "placeholder-wave"]
    .map((name) => "[class*=" + name + " i]")
    .concat("[role=progressbar]:not([aria-valuenow])")
    .join();
  const givenUp = new WeakSet();

  /** A splash screen lies over the whole window, says next to nothing, and has nothing to press. */
  function isCovered() {
    for (let over = document.elementFromPoint(innerWidth / 2, innerHeight / 2); over; over = over.parentElement) {
      const { width, height } = over.getBoundingClientRect();
      if (width * height < 0.9 * innerWidth * innerHeight || getComputedStyle(over).position !== "fixed") continue;
      return over.innerText?.length < 100 && !over.querySelector("a, button, input");
    }
    return false;
  }

  /** How much text it shows, up to 100 characters, and the elements that stand in for what is yet to come. */
  function survey() {
    const within = roots();
    const found = all("[aria-busy=true]", within);
    // A dot that pulses is an ornament.
    for (const element of all(SKELETONS, within))
      if (element.getBoundingClientRect().width >= 16 && element.textContent.trim().length < 20) found.push(element);
    let text = 0;
    for (const root of within) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      for (let node = walker.nextNode(); node; node = walker.nextNode()) {
        if (text < 100 && !/^(script|style|noscript|title)$/.test(node.parentNode.localName)) text += node.data.trim().length;
        if (saysLoading(node)) found.push(node.parentElement ?? root.host);
      }
    }
    const isShown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return { text: isCovered() ? 0 : text, placeholders: found.filter(isShown) };
  }

  function isInView(element) {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    return top < innerHeight && bottom >= 0 && left < innerWidth && right >= 0;
  }

  let surveyed;
  async function look(ms, isPatient) {
    const [before, loaded] = [changes, hasLoaded || document.readyState === "complete"];
    const moving = loaded ? animations() : [];
    // A frame delivers scroll events and observers, and a background task comes after all other work.
    // A page whose loading was cut short gets no frame.
    await wait((done) => (nextFrame(done), after(done, 1000)));
    if (ms) await wait((done) => after(done, ms));
    await whenIdle(() => {}, { priority: "background" });
    if (!loaded || working > 0 || changes !== before) return { busy: true, text: 0, elements: 0, timerInMs: null, hasWorkers };
    // Most steps of scrolling change nothing.
    if (ms || surveyed?.changes !== changes) surveyed = { ...survey(), changes };
    const { text, placeholders } = surveyed;
    const awaited = placeholders.filter((element) => !givenUp.has(element));
    const placeholder = awaited.some(isInView) ? "in view" : awaited.length && !actions ? "out of view" : undefined;
    let soonest = now() + motionInMs(moving, isPatient || (!actions && text < 100));
    const elements = everyElement.length;
    // An interval that has run is waited for only by a placeholder, or for as long as each run adds to the page.
    for (const { dueAt, action, ranAtSize = 0 } of timers.values())
      if (placeholder || (action >= (ms ? awaitedFrom : actions) && elements > ranAtSize)) soonest = Math.min(soonest, dueAt);
    const timerInMs = soonest < Infinity ? Math.max(0, soonest - now()) : null;
    return { busy: false, text, elements, timerInMs, hasWorkers, placeholder };
  }

  /** The placeholders that are in view are waited for no more. */
  function giveUp() {
    for (const element of survey().placeholders) if (isInView(element)) givenUp.add(element);
  }

  offer({
    look,
    giveUp,
    has: (selector) => all(selector).length > 0,
    hasTimers: () => timers.size > 0,
    isLoading: () => survey().placeholders.some((element) => givenUp.has(element) && isInView(element)),
  });
`;
