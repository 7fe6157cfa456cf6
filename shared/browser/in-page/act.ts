// Inside a page: scrolling over all of it, aiming a click, and laying it out for a picture.

export const ACT = `
  const windowScroller = () => document.scrollingElement ?? document.documentElement;
  const DOWN = { at: "scrollTop", whole: "scrollHeight", seen: "clientHeight", to: "top", overflow: "overflowY" };
  const ACROSS = { at: "scrollLeft", whole: "scrollWidth", seen: "clientWidth", to: "left", overflow: "overflowX" };
  const endOf = (element, axis) => element[axis.whole] - element[axis.seen];
  const scrollsAlong = (element, axis) =>
    element[axis.seen] > 0 && endOf(element, axis) > 1 && /auto|scroll/.test(getComputedStyle(element)[axis.overflow]);

  /** Many apps keep the window still, and scroll an element in it. The inner ones come first, and the window last. */
  function scrollers() {
    const found = all("*").flatMap((element) => {
      const axis = element !== windowScroller() && [DOWN, ACROSS].find((each) => scrollsAlong(element, each));
      return axis && !/^(textarea|select|pre|code)$/.test(element.localName) ? [{ element, axis }] : [];
    });
    return [...found.reverse(), { element: windowScroller(), axis: DOWN }];
  }

  // Each scroller is passed over in rounds. A round ends at the bottom, or once the page has grown there.
  let passes = new WeakMap();
  let last;
  const moveTo = (element, axis, place) => element.scrollTo({ [axis.to]: place, behavior: "instant" });

  function tailOf(element) {
    let tail = element.lastElementChild;
    while (tail && !tail.checkVisibility()) tail = tail.previousElementSibling;
    return tail ? tailOf(tail) : element;
  }
  const placeOf = (tail, element) => Math.round(tail.getBoundingClientRect().top + element.scrollTop);

  function endRoundIfGrown() {
    const { element, axis, pass, end, tail, place, removed } = last;
    if (endOf(element, axis) <= end) return;
    // What grows further up is a lazy section, or a row that has been measured, and is no more of the page.
    const isAppended = removed === removals && tail.isConnected && placeOf(tail, element) === place;
    if (isAppended || pass.at >= pass.end) pass.isOver = true;
  }

  /** Moves one scroller by most of its height, and gives its id. Undefined when the round is over for all. */
  function scroll() {
    if (last) endRoundIfGrown();
    // Looking for scrollers is dear, so it waits until the last one is done, or the page around them has changed.
    const isOpen = ({ element }) => !passes.get(element)?.isOver;
    const goesOn = last?.element.isConnected && isOpen(last) && (last.element !== windowScroller() || last.changes === changes);
    const next = goesOn ? last : scrollers().find(isOpen);
    last = undefined;
    if (!next) return undefined;
    const { element, axis } = next;
    const end = endOf(element, axis);
    if (!passes.has(element)) passes.set(element, { at: element[axis.at] > 0 ? -Infinity : 0, end });
    const pass = passes.get(element);
    [hasScrolled, clicked] = [true, undefined];
    actions++;
    awaitedFrom ||= actions;
    if (element !== windowScroller() && !isInView(element)) element.scrollIntoView({ behavior: "instant" });
    const stride = 0.8 * Math.max(20, Math.min(element[axis.seen], axis === DOWN ? innerHeight : innerWidth));
    pass.at = Math.max(0, Math.min(end, pass.at + stride));
    pass.isOver = pass.at >= end;
    moveTo(element, axis, pass.at);
    const tail = tailOf(element);
    last = { element, axis, pass, end, tail, place: placeOf(tail, element), removed: removals, changes };
    return idOf(element);
  }

  /** Whether any scroller has grown past where it was left. With \`fromTop\`, all is passed over again. */
  function nextRound(fromTop) {
    if (fromTop) passes = new WeakMap();
    last = undefined;
    return scrollers().filter(({ element, axis }) => {
      const [pass, end] = [passes.get(element), endOf(element, axis)];
      if (pass) Object.assign(pass, { end, isOver: pass.at >= end });
      return !pass?.isOver;
    }).length > 0;
  }

  function press(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const how = { bubbles: true, cancelable: true, composed: true, view: window, isPrimary: true, pointerType: "mouse" };
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
      element.dispatchEvent(new PointerEvent(type, { ...how, clientX: x + width / 2, clientY: y + height / 2 }));
  }

  /** Scrolls a control into view. True if that changed the page, which may then have other controls. */
  async function bring(id) {
    const [element, before] = [controls.get(id), changes];
    const top = element?.getBoundingClientRect().top;
    actions++;
    element?.scrollIntoViewIfNeeded();
    if (element?.getBoundingClientRect().top !== top) await look(0);
    return changes !== before || !element?.isConnected;
  }

  /** Where the mouse would hit a control. One that is covered, as by a banner, or is in a frame gets the events here. */
  function aim(id) {
    const element = controls.get(id);
    awaitedFrom = ++actions;
    if (!element?.isConnected) return undefined;
    noteClick(element);
    const { left, top, width, height } = element.getClientRects()[0] ?? {};
    const [x, y] = [left + width / 2, top + height / 2];
    const hit = width > 0 && element.ownerDocument === document ? element.getRootNode().elementFromPoint?.(x, y) : undefined;
    // In the middle of a row may lie one of its own buttons, such as Delete.
    const inner = hit?.closest("button, input, [role=button]");
    const isOther = element.matches("tr, [role=row]") && inner && inner !== element && element.contains(inner);
    const isHit = hit && element.contains(hit) && !isOther;
    return isHit ? { x, y } : press(element);
  }

  /** Those that hold the page's content, and not a menu or a box within it. */
  const mainScrollers = () => scrollers().slice(0, -1).filter(({ element, axis }) =>
    axis === DOWN && element.clientWidth > innerWidth / 2 && element.clientHeight > 300);

  /** Gives how much taller the window must be for nothing to scroll inside it. */
  function showAll() {
    for (const image of all("img[loading=lazy]")) image.loading = "eager";
    for (const { element, axis } of scrollers()) moveTo(element, axis, 0);
    return Math.max(0, ...mainScrollers().map(({ element }) => endOf(element, DOWN)));
  }

  /** For those whose height does not follow the window's. */
  function stretch() {
    for (const { element } of mainScrollers()) element.style.setProperty("min-height", element.scrollHeight + "px", "important");
  }

  offer({ scroll, nextRound, bring, aim, showAll, stretch });
`;
