// Inside a page: grids that draw only the columns in view. Such a one is made wide enough for all, so its rows are whole.

/** What `widenGrids` found: a grid that now draws all its columns, or one that must be read in strips. */
export type Widened = "widened" | "in strips" | undefined;

export const GRIDS = `
  /** A grid may wait for its scrolling or its size to rest before it draws, for up to so many looks. */
  const [GRID_LOOK_MS, GRID_LOOKS] = [100, 10];
  const GRID_ROLES = "[role=grid], [role=treegrid]";
  const tried = new WeakSet();
  const widths = [];

  async function redrawsAt(element, left) {
    let hasRedrawn = false;
    const own = new MutationObserver(() => (hasRedrawn = true));
    own.observe(element.closest(GRID_ROLES) ?? element, { subtree: true, childList: true, characterData: true });
    moveTo(element, ACROSS, left);
    await look(GRID_LOOK_MS);
    own.disconnect();
    return hasRedrawn;
  }

  /** It must redraw on the way back too, since a live table does so by itself now and then. */
  async function dropsColumns(element) {
    const left = positionOf(element, ACROSS);
    if (await redrawsAt(element, endOf(element, ACROSS))) return redrawsAt(element, left);
    moveTo(element, ACROSS, left);
    return false;
  }

  /** With all the boxes around it. An animation does that, and leaves the DOM as it is. */
  function widen(element, maxWidth) {
    const more = Math.min(endOf(element, ACROSS) + 20, maxWidth);
    const boxes = [];
    for (let box = element; box && box !== document.documentElement; box = box.parentElement ?? box.getRootNode().host)
      boxes.push([box, box.offsetWidth + more + "px"]);
    return boxes.map(([box, minWidth]) => box.animate({ minWidth, boxSizing: "border-box" }, { fill: "forwards" }));
  }

  async function widenGrids(maxWidth) {
    const isGrid = (element) => element.closest(GRID_ROLES) || scrollsAlong(element, DOWN);
    let result;
    for (const element of all("*")) {
      if (tried.has(element) || !scrollsAlong(element, ACROSS) || !isGrid(element)) continue;
      tried.add(element);
      if (!(await dropsColumns(element))) continue;
      const [before, own] = [all("*").length, widen(element, maxWidth)];
      const hasMore = () => all("*").length > before;
      dispatchEvent(new Event("resize"));
      for (let looks = 0; looks < GRID_LOOKS && !hasMore(); looks++) await look(GRID_LOOK_MS);
      if (hasMore() && !scrollsAlong(element, ACROSS)) {
        widths.push(...own);
        result ??= "widened";
      } else {
        for (const width of own) width.cancel();
        inStrips.add(element);
        result = "in strips";
      }
    }
    return result;
  }

  function narrowGrids() {
    for (const width of widths.splice(0)) width.cancel();
  }

  offer({ widenGrids });
`;
