import type { Hit } from "../hit.ts";
import { closeReader } from "./closely.ts";
import type { Index } from "./index-reader.ts";
import { readQuery } from "./query.ts";
import { type Candidate, rank } from "./rank.ts";

export { openIndex } from "./index-reader.ts";

/** At least so many pages are read closely, and so many passages of each, if they have this share of its best one's score. */
const READ = { pages: 20, passages: 2, share: 0.75 };

/** A URL that has a fragment is an app's route, which an anchor would replace. */
function anchored(url: string, anchor: string | null): string {
  return anchor === null || url.includes("#") ? url : Object.assign(new URL(url), { hash: `#${anchor}` }).href;
}

export async function searchIndex(index: Index, text: string, limit: number): Promise<Hit[]> {
  const query = await readQuery(index, text);
  const read = closeReader(query);
  async function hitOf({ page, score, passages }: Candidate): Promise<Hit> {
    const { head, passage } = await index.page(page);
    const [url, title] = head;
    const hits = passages
      .slice(0, READ.passages)
      .filter(([, own]) => own >= READ.share * (passages[0]?.[1] ?? 0))
      .map(([number, own]): Hit => {
        const [words, headings, anchor] = passage(number);
        const { snippet, score: close } = read(words);
        return {
          url: anchored(url, anchor),
          title,
          headings,
          snippet,
          score: Number((score + own + close).toFixed(3)),
        };
      });
    return hits.reduce((best, hit) => (hit.score > best.score ? hit : best));
  }
  const hits = await Promise.all(rank(query, index.pages).slice(0, Math.max(limit, READ.pages)).map(hitOf));
  return hits
    .sort((a, b) => b.score - a.score || a.url.length - b.url.length || (a.url < b.url ? -1 : 1))
    .slice(0, limit);
}
