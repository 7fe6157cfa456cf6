// What runs inside each page, before the page's own scripts. It is text, since a bundler would rewrite a function.
import { ACT } from "./in-page/act.ts";
import { GRIDS } from "./in-page/grids.ts";
import { LOGIN } from "./in-page/login.ts";
import { MOTION } from "./in-page/motion.ts";
import { READ } from "./in-page/read.ts";
import { SCROLL } from "./in-page/scroll.ts";
import { WATCH } from "./in-page/watch.ts";
import { WHEEL } from "./in-page/wheel.ts";

/** The name under which the page has the functions that each part offers. */
export const HELPER = "__orbweaver";

export const PAGE_SCRIPT = `(() => {
  // A service worker would answer later pages, and a second window would outlive this one.
  delete Navigator.prototype.serviceWorker;
  window.open = () => null;
  const FROM_FRAME = "${HELPER}";
  if (window !== top) {
    // The page reads its frames from outside, and could not see a closed tree in one.
    const { attachShadow } = Element.prototype;
    Element.prototype.attachShadow = function (init) {
      return attachShadow.call(this, { ...init, mode: "open" });
    };
    // Nor can it see into one that has no origin.
    if (origin !== "null" || /^https?:/.test(location.href)) return;
    const tell = () => top.postMessage({ [FROM_FRAME]: document.body?.outerHTML }, "*");
    addEventListener("load", tell);
    new MutationObserver(tell).observe(document, { subtree: true, childList: true, characterData: true });
    return;
  }
  // A page may replace these with its own.
  const { Promise: Native, Map, Set, WeakMap, WeakSet, Proxy, Reflect, Node, NodeFilter, URLSearchParams } = window;
  const { Event, PointerEvent, WheelEvent, DOMParser, getComputedStyle, JSON: { stringify } } = window;
  const value = { url: () => location.href };
  const offer = (functions) => Object.assign(value, functions);
  ${WATCH}${MOTION}${READ}${SCROLL}${WHEEL}${GRIDS}${ACT}${LOGIN}
  Object.defineProperty(window, "${HELPER}", { value: Object.freeze(value) });
})()`;
