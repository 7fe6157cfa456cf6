/** Ends a crawl of an endless site. */
export const DEFAULT_MAX_PAGES = 10_000;
/** Stands for no limit, since every entry carries its remaining depth as a number. */
export const MAX_HOPS = 1_000_000;

export const depthOf = ({ depth = MAX_HOPS }: { depth?: number }): number => depth;
export const maxPagesOf = ({ maxPages = DEFAULT_MAX_PAGES }: { maxPages?: number }): number => maxPages;

/** Whether a fragment such as `#/guide` names a page of its own, as it does in a browser. */
export const keepsRoutes = ({ render }: { render?: object }): boolean => render !== undefined;
