// All that decides what is on the screen lies in the browser's history, so Back and a reload give the view as it was.
// The browser writes that to the disk, so nothing that a user types into a spec or a login belongs here.
import { useEffect, useState } from "preact/hooks";
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";

/** In the address. An empty one is left out. */
export type Params = Partial<
  Record<"crawl" | "tab" | "q" | "outcome" | "to" | "since" | "of" | "ask" | "page" | "new", string>
>;

/** In the history's entry, since it is too long for an address or not worth sharing. */
interface Kept {
  record?: PageRecord;
  /** The cursors that led to the screenful of each list. */
  trails?: Record<string, string[]>;
  notice?: string;
  /** The values that were picked on a page. */
  picks?: { name: string; value: string; link?: string; at: number }[];
}

export const params = (): Params => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const kept = (): Kept => history.state ?? {};

export const linkTo = (view: Params): string =>
  `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
export const crawlLink = (crawl: string): string => linkTo({ crawl, tab: "pages" });
/** The same view, with these changes. */
export const linkWith = (changes: Params): string => linkTo({ ...params(), ...changes });

function change(method: "pushState" | "replaceState", link: string, state: Kept): void {
  history[method](state, "", link);
  dispatchEvent(new Event("popstate"));
}

/** A step that Back undoes. */
export const go = (link: string, state: Kept = {}): void => change("pushState", link, state);
export const replace = (link: string, state: Kept = {}): void => change("replaceState", link, state);
export const keep = (changes: Kept): void => replace(location.hash, { ...kept(), ...changes });
export const openRecord = (record: PageRecord): void => go(location.hash, { ...kept(), record });

const lastViews = new Map<string, [link: string, state: Kept]>();

export const remember = (run: string): unknown =>
  lastViews.set(run, [location.hash, { trails: kept().trails, picks: kept().picks }]);

/** Opens a crawl as it was left. A click that asks for a new tab is left to the browser. */
export function comeBack(event: MouseEvent, run: string): void {
  const last = lastViews.get(run);
  if (!last || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(...last);
}

/** Draws the component again whenever the view changes. */
export function useView(): Params {
  const [, redraw] = useState({});
  useEffect(() => {
    const update = (): void => redraw({});
    addEventListener("popstate", update);
    update();
    return () => removeEventListener("popstate", update);
  }, []);
  return params();
}
