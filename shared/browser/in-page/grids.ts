// Inside a page: grids that draw only the columns in view. Such a one is made wide enough for all, so its rows are whole.
import { MAX_GRID_WIDTH } from "../limits.ts";

/** What `widenGrids` found: a grid that now draws all its columns, or one that must be read in strips. */
export type Widened = "widened" | "in strips" | undefined;

export const GRIDS = `
  /** A grid may wait for its scrolling or its size to rest before it draws, for up to so many looks. */
  const [GRID_LOOK_MS, GRID_LOOKS] = [100, 10];
  const tried = new WeakSet();
  const widths = [];

  async function dropsColumns(element) {
    const [left, before] = [element.scrollLeft, rebuilds];
    moveTo(element, ACROSS, endOf(element, ACROSS));
    await look(GRID_LOOK_MS);
    const drops = rebuilds !== before;
    element.scrollTo({ left, behavior: "instant" });
    if (drops) await look(GRID_LOOK_MS);
    return drops;
  }

  /** With all the boxes around it. An animation does that, and leaves the DOM as it is. */
  function widen(element) {
    const more = Math.min(endOf(element, ACROSS) + 20, ${MAX_GRID_WIDTH});
    const boxes = [];
    for (let box = element; box && box !== document.documentElement; box = box.parentElement ?? box.getRootNode().host)
      boxes.push([box, box.offsetWidth + more + "px"]);
    return boxes.map(([box, minWidth]) => box.animate({ minWidth, boxSizing: "border-box" }, { fill: "forwards" }));
  }

  async function widenGrids() {
    const isGrid = (element) => element.closest("[role=grid], [role=treegrid]") || scrollsAlong(element, DOWN);
    let result;
    for (const element of all("*")) {
      if (tried.has(element) || !scrollsAlong(element, ACROSS) || !isGrid(element)) continue;
      tried.add(element);
      if (!(await dropsColumns(element))) continue;
      const [before, own] = [all("*").length, widen(element)];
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
