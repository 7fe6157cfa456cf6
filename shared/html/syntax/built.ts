// The marks in a stored DOM. Crawls keep them, so their form must stay.

export const DOCTYPE = "<!DOCTYPE html>";

/** After the doctype. Every element that can hold others has its end tag, and holds just what lies before that. */
export const AS_BUILT = "<!--orbweaver: as built-->";

export const isAsBuilt = (text: string): boolean => text.startsWith(AS_BUILT) || text.startsWith(DOCTYPE + AS_BUILT);

/** The value of `hidden` on an element that its style hid in every state of the page. */
export const HIDDEN_BY_STYLE = "by-style";

/**
 * Begins the comments from which a shadow tree can be built again. `shadow`, `slot ATTRIBUTES` and `fallback ATTRIBUTES`
 * each reach to their `end`: the tree, what a slot was given, and what it shows instead. `sheet NUMBER` stands for styles.
 */
export const SHADOW_MARK = "orbweaver: ";

/** The attribute with that number, on a `style` after the body which applies to no medium. */
export const SHEET_NUMBER = "data-shadow-sheet";

/** The attribute of a dialog that a click opened. It shows what the user asked for, unlike one that opens by itself. */
export const OPENED = "data-opened-by-click";
