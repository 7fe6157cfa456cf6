/** Of a whole page's row. All are text. */
export const MARKDOWN_COLUMNS = "url title markdown description language canonical published contentType sha256".split(
  " ",
);
