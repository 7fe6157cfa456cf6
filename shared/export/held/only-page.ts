// A site that is down may answer 200 all the same, with one page in the place of all its others.
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { isContent } from "../common/bodies.ts";

const MAINTENANCE =
  /maint(?:enance|enimiento)|manuten|wartung|onderhoud|(?:service|site|temporarily) unavailable|back (?:soon|shortly)|be (?:right )?back|维护|メンテナンス|техническ/i;
/** A single product may say these of itself. */
const ABSENCE = /unavailable|under construction|coming (?:soon|shortly)|offline/i;

export const saysDown = (title: string): boolean => MAINTENANCE.test(title) || ABSENCE.test(title);

export interface OnlyPage {
  title: string;
  /** Under each of its URLs. */
  pages: StoredPage[];
  redirects: StoredPage[];
}

/** The one page that a crawl got, unless it got several or none. */
export async function onlyPage(results: Results): Promise<OnlyPage | undefined> {
  const only: OnlyPage = { title: "", pages: [], redirects: [] };
  const looks = new Set<string | undefined>();
  for await (const page of results.pages()) {
    const { outcome, charset, sha256, title = "" } = page.record;
    if (isContent(page)) {
      // Only HTML has a charset, and a title.
      if (looks.add(charset ? title : sha256).size > 1) return undefined;
      only.title = title;
      only.pages.push(page);
    } else if (outcome === "redirect") only.redirects.push(page);
  }
  return only.pages.length ? only : undefined;
}
