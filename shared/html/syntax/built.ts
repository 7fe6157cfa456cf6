// The marks in a stored DOM. Crawls keep them, so their form must stay.

export const DOCTYPE = "<!DOCTYPE html>";

/** After the doctype. Every element that can hold others has its end tag, and holds just what lies before that. */
export const AS_BUILT = "<!--orbweaver: as built-->";

export const isAsBuilt = (text: string): boolean => text.startsWith(AS_BUILT) || text.startsWith(DOCTYPE + AS_BUILT);

/** The value of `hidden` on an element that its style hid in every state of the page. */
export const HIDDEN_BY_STYLE = "by-style";
