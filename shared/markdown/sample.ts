// A site's template, as the marks that `main/template.ts` gives to texts.

/** A site needs so many pages, and its template is learned from so many. */
export const SAMPLE_PAGES = 20;
const MIN_SHARE = 0.7;

/** The marks that most of a sample's pages have. */
export function templateOf(pages: number[][]): number[] {
  const counts = new Map<number, number>();
  for (const mark of pages.flat()) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  return [...counts].flatMap(([mark, count]) => (count >= SAMPLE_PAGES * MIN_SHARE ? mark : []));
}
