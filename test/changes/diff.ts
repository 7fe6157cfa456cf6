import { differenceRows, rowsOf } from "../../shared/service/rows.ts";

/** The rows of `diff OLD NEW`, as if the newer crawl had this status. */
export const diffCrawls = (older, newer, status, options = {}) =>
  rowsOf(differenceRows(older, { ...newer, status: async () => status }, options));
