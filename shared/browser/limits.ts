// What one page may take. docs/reference/limits.md is written from these.

/** Requests that a page makes itself. Images, fonts and media count only where they are fetched. */
export const MAX_REQUESTS = 500;
/** Of their bodies together, sent and received. */
export const MAX_REQUEST_BYTES = 64 * 2 ** 20;
/** Of the DOM as HTML. */
export const MAX_DOM_CHARACTERS = 16_000_000;
export const MAX_DOM_ELEMENTS = 500_000;
/** Scrolling and clicking end here, so that what they have brought can still be stored. */
export const MAX_MERGED_CHARACTERS = 12_000_000;
/** Of one control. */
export const MAX_CLICKS = 100;
/** How often a page may load itself again, as one does that has just set a cookie. */
export const MAX_RELOADS = 3;
export const VIEWPORT = { width: 1280, height: 800 };
/** By how many pixels a grid that draws only the columns in view is made wider. */
export const MAX_GRID_WIDTH = 30_000;
export const MAX_SCREENSHOT_HEIGHT = 16_000;
export const MAX_TABS = 4;
/** Of one tab's processes together. Half of it may be JavaScript's heap. */
export const TAB_MEMORY_MB = 1024;
/** A browser grows with use, so it is replaced after so many pages. */
export const PAGES_A_TAB = 200;
