// Inside a page: aiming a click, and laying it out for a picture.

export const ACT = `
  function press(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const how = { bubbles: true, cancelable: true, composed: true, view: window, isPrimary: true, pointerType: "mouse" };
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
      element.dispatchEvent(new PointerEvent(type, { ...how, clientX: x + width / 2, clientY: y + height / 2 }));
  }

  /** Scrolls a control into view. True if that changed the page, which may then have other controls. */
  async function bring(id, replacesRows) {
    const [element, before] = [boxOf(controls.get(id)), changes];
    const top = element?.getBoundingClientRect().top;
    actions++;
    const hasRewound = replacesRows && rewindLists(element);
    element?.scrollIntoViewIfNeeded();
    if (hasRewound || element?.getBoundingClientRect().top !== top) await look(0);
    return changes !== before || !element?.isConnected;
  }

  function choose(option) {
    if (option.selected) return;
    option.selected = true;
    for (const type of ["input", "change"]) boxOf(option).dispatchEvent(new Event(type, { bubbles: true }));
  }

  /** Where the mouse would hit a control. Undefined if it is covered, as by a banner, or is in a frame. */
  function pointOf(element) {
    const { left, top, width, height } = element?.getClientRects()[0] ?? {};
    const [x, y] = [left + width / 2, top + height / 2];
    const hit = width > 0 && element.ownerDocument === document ? element.getRootNode().elementFromPoint?.(x, y) : undefined;
    if (!hit || !element.contains(hit)) return undefined;
    // In the middle of a row may lie one of its own buttons, such as Delete.
    const inner = hit.closest("button, input, [role=button]");
    const isOther = element.matches("tr, [role=row]") && inner && inner !== element && element.contains(inner);
    return isOther ? undefined : { x, y };
  }

  /** Gives the point to click. A control that has none gets the events here. */
  function aim(id) {
    const element = controls.get(id);
    awaitedFrom = ++actions;
    if (!element?.isConnected) return undefined;
    noteClick(element);
    return pointOf(element) ?? (boxOf(element) === element ? press(element) : choose(element));
  }

  /** Those that hold the page's content, and not a menu or a box within it. */
  const mainScrollers = () => scrollers().slice(0, -1).filter(({ element, axis }) =>
    axis === DOWN && element.clientWidth > innerWidth / 2 && element.clientHeight > 300);

  /** Gives how much taller the window must be for nothing to scroll inside it. */
  function showAll() {
    narrowGrids();
    for (const image of all("img[loading=lazy]")) image.loading = "eager";
    for (const { element, axis } of scrollers()) moveTo(element, axis, 0);
    return Math.max(0, ...mainScrollers().map(({ element }) => endOf(element, DOWN)));
  }

  /** For those whose height does not follow the window's. */
  function stretch() {
    for (const { element } of mainScrollers()) element.style.setProperty("min-height", element.scrollHeight + "px", "important");
  }

  offer({ bring, aim, canHit: (id) => Boolean(pointOf(controls.get(id))), showAll, stretch });
`;
