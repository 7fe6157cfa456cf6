// The names under which pages report that they look empty.

/** It was not rendered, and a script may have filled it. */
export const SHELLS = "shells";
/** It was rendered, and shows nothing, or lacks something that it asked or waited for. */
export const UNFILLED = "unfilled";
