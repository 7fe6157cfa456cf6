// Inside a page: scrolling over all of it.

/** One move of one scroller. */
export interface Step {
  id: number;
  isUpward: boolean;
}

export const SCROLL = `
  const windowScroller = () => document.scrollingElement ?? document.documentElement;
  const DOWN = { at: "scrollTop", whole: "scrollHeight", seen: "clientHeight", to: "top", overflow: "overflowY" };
  const ACROSS = { at: "scrollLeft", whole: "scrollWidth", seen: "clientWidth", to: "left", overflow: "overflowX" };
  /** Its places count from the bottom, so they hold when rows are put in at the top. */
  const UP = { ...DOWN };
  const endOf = (element, axis) => element[axis.whole] - element[axis.seen];
  const strideOf = ({ element, axis }) => 0.8 * Math.max(20, Math.min(element[axis.seen], axis === ACROSS ? innerWidth : innerHeight));

  /** A script that draws its own scroll bar hides the overflow, and takes the wheel for itself. */
  const takesWheel = new WeakMap();
  function scrollsAlong(element, axis) {
    if (element[axis.seen] === 0 || endOf(element, axis) <= 1) return false;
    if (/^(textarea|select|pre|code)$/.test(element.localName)) return false;
    const overflow = getComputedStyle(element)[axis.overflow];
    if (overflow !== "hidden" || axis !== DOWN) return /auto|scroll/.test(overflow);
    if (!takesWheel.has(element)) {
      const [top, wheel] = [element.scrollTop, new WheelEvent("wheel", { deltaY: element.scrollTop ? -1 : 1, cancelable: true })];
      takesWheel.set(element, !element.dispatchEvent(wheel));
      element.scrollTop = top;
    }
    return takesWheel.get(element);
  }

  /** Of each scroller, whether it was first seen away from its top, as a chat is. It may load older rows up there. */
  const opensBelow = new WeakMap();

  /** A notice about cookies may pin the body, or cut it off at the window's edge, until it is answered. */
  function unlockBody() {
    const { body } = document;
    if (!body || body.scrollHeight <= innerHeight + 1) return;
    const { position, overflowY } = getComputedStyle(body);
    // An app that scrolls inside a pinned body is left as it is.
    const runsOver = (child) => {
      const style = getComputedStyle(child);
      const height = style.overflowY === "visible" ? child.scrollHeight : child.offsetHeight;
      return /static|relative/.test(style.position) && child.offsetTop + height > innerHeight + 1;
    };
    const isLocked = position === "fixed" || /hidden|clip/.test(overflowY);
    if (!isLocked || /auto|scroll/.test(overflowY) || ![...body.children].some(runsOver)) return;
    if (position === "fixed") body.style.setProperty("position", "static", "important");
    if (overflowY !== "visible") body.style.setProperty("overflow", "visible", "important");
  }

  /** Many apps keep the window still, and scroll an element in it. The inner ones come first, and the window last. */
  function scrollers() {
    unlockBody();
    const found = all("*").flatMap((element) => {
      const axis = element !== windowScroller() && [DOWN, ACROSS].find((each) => scrollsAlong(element, each));
      return axis ? [{ element, axis }] : [];
    });
    found.reverse().push({ element: windowScroller(), axis: DOWN });
    for (const { element, axis } of found)
      if (!opensBelow.has(element)) opensBelow.set(element, axis === DOWN && element.scrollTop > 0);
    return found;
  }

  // Each scroller is passed over in rounds. A round ends at the far end, or once the page has grown there.
  let passes = new WeakMap();
  let last;

  const alongAxis = (element, axis, place) => (axis === UP ? endOf(element, axis) - place : place);
  const positionOf = (element, axis) => alongAxis(element, axis, Math.abs(element[axis.at]));
  function moveTo(element, axis, place) {
    const offset = alongAxis(element, axis, place);
    element.scrollTo({ [axis.to]: offset, behavior: "instant" });
    // A reversed column counts from its bottom into the negative, and so does a row that reads from the right.
    if (offset > 0 && element[axis.at] === 0) element.scrollTo({ [axis.to]: -offset, behavior: "instant" });
  }

  function passOf({ element, axis }) {
    if (passes.has(element)) return passes.get(element);
    const goesUp = opensBelow.get(element) && element.scrollTop > 0;
    const at = goesUp ? positionOf(element, UP) : element[axis.at] === 0 ? 0 : -Infinity;
    const end = endOf(element, axis);
    const pass = { element, axis: goesUp ? UP : axis, at, from: at, end, nearest: end - at, removed: removals };
    passes.set(element, pass);
    return pass;
  }

  function tailOf(element) {
    let tail = element.lastElementChild;
    while (tail && !tail.checkVisibility()) tail = tail.previousElementSibling;
    return tail ? tailOf(tail) : element;
  }
  const placeOf = (tail, element) => Math.round(tail.getBoundingClientRect().top + element.scrollTop);

  function endRoundIfGrown() {
    const { pass, tail, place } = last;
    const { element, axis } = pass;
    const end = endOf(element, axis);
    const isNearer = end - pass.at < pass.nearest;
    if (isNearer) pass.nearest = end - pass.at;
    // A virtual list guesses how tall its rows are, and grows as it draws them. Unlike a feed's, its end comes nearer.
    if (pass.isVirtual && isNearer) return void Object.assign(pass, { end, isOver: pass.at >= end });
    if (end <= pass.endAtStep) return;
    // What grows further up is a lazy section, and is no more of the page.
    const isAppended = axis !== UP && pass.removed === removals && tail.isConnected && placeOf(tail, element) === place;
    if (isAppended || pass.at >= pass.end) pass.isOver = true;
  }

  /** Grids that cannot be made to draw all their columns. Each is passed over once for each strip of them. */
  const inStrips = new WeakSet();
  function beginNextStrip(pass) {
    const { element, axis, left = 0 } = pass;
    if (axis !== DOWN || !inStrips.has(element) || left >= endOf(element, ACROSS)) return;
    Object.assign(pass, { at: -Infinity, left: left + strideOf({ element, axis: ACROSS }), isOver: false });
  }

  /** Moves one scroller by most of its height. Undefined when the round is over for all. */
  function scroll(hasDropped) {
    if (last && hasDropped) last.pass.isVirtual = true;
    if (last) endRoundIfGrown();
    if (last?.pass.isOver) beginNextStrip(last.pass);
    // Looking for scrollers is dear, so it waits until the last one is done, or the page around them has changed.
    const isOpen = ({ element }) => !passes.get(element)?.isOver;
    const known = last?.pass;
    const goesOn = known?.element.isConnected && isOpen(known) && (known.element !== windowScroller() || last.changes === changes);
    const next = goesOn ? known : scrollers().find(isOpen);
    last = undefined;
    if (!next) return undefined;
    const pass = passOf(next);
    const { element, axis } = pass;
    const end = endOf(element, axis);
    [hasScrolled, clicked] = [true, undefined];
    actions++;
    awaitedFrom ||= actions;
    if (element !== windowScroller() && !isInView(element)) element.scrollIntoView({ behavior: "instant" });
    pass.at = Math.max(0, Math.min(end, pass.at + strideOf(pass)));
    Object.assign(pass, { isOver: pass.at >= end, removed: removals, endAtStep: end });
    moveTo(element, axis, pass.at);
    if (pass.left) moveTo(element, ACROSS, pass.left);
    const tail = tailOf(element);
    last = { pass, tail, place: placeOf(tail, element), changes };
    return { id: idOf(element), isUpward: axis === UP };
  }

  /** Whether any scroller has grown past where it was left. With \`fromTop\`, all is passed over again. */
  function nextRound(fromTop) {
    if (fromTop) passes = new WeakMap();
    last = undefined;
    return scrollers().filter(({ element }) => {
      const pass = passes.get(element);
      if (!pass) return true;
      // A list that drops old rows as it loads new ones keeps its length, and moves its reader back.
      if (pass.removed !== removals) pass.at = Math.min(pass.at, positionOf(element, pass.axis) + 1);
      pass.end = endOf(element, pass.axis);
      pass.nearest = pass.end - pass.at;
      pass.isOver = pass.at >= pass.end;
      return !pass.isOver;
    }).length > 0;
  }

  /** What is left once the page may grow no more: the last rows of a virtual list, and all below where a chat began. */
  function finishRounds() {
    let isAnyLeft = false;
    for (const pass of scrollers().flatMap(({ element }) => passes.get(element) ?? [])) {
      const growth = endOf(pass.element, pass.axis) - pass.endAtStep;
      pass.isOver = pass.hasFinished || !(pass.isVirtual && growth > 0 && growth <= 2 * strideOf(pass));
      pass.hasFinished = true;
      if (pass.isOver && pass.axis === UP)
        Object.assign(pass, { axis: DOWN, at: alongAxis(pass.element, UP, pass.from), isOver: false, hasFinished: false });
      isAnyLeft ||= !pass.isOver;
    }
    return isAnyLeft;
  }

  /** A virtual list may keep its place as Next replaces its rows, and would show the last of them first. */
  function rewindLists(control) {
    const lists = scrollers().filter(({ element }) => {
      const pass = passes.get(element);
      return pass?.isVirtual && !opensBelow.get(element) && element.scrollTop > 0 && !element.contains(control ?? null);
    });
    for (const { element } of lists) moveTo(element, DOWN, 0);
    return lists.length > 0;
  }

  offer({ scroll, nextRound, finishRounds });
`;
