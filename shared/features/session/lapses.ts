// Notices a session that has run out on a site that refuses nobody, and shows a guest's view of each page instead.
//
// A page with fewer of a member's marks than the host's best is doubted. It stands once the reference page, which has
// more marks with the session than without, has shown that the session still lasts.
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { ReferencePage } from "./login/credentials.ts";
import type { Sight } from "./login/marks.ts";
import type { Session } from "./session.ts";

const MAX_ASKS = 6;
const MAX_HOSTS = 50;
const CANDIDATES = 3;
/** After so many doubted pages that a guest is shown alike, their kind is taken for public. */
const PUBLIC_PAGES = 5;
/** How many pages of a kind that has been cleared go undoubted. */
const SPARED_PAGES = 100;
/** Each has seemed to show a lapse where there was none, and so cost a login. */
const MAX_BAD_REFERENCES = 3;

/** One page, and the ways to see others of its host. A sight is undefined where the site fails. */
export interface Viewing<Got> {
  key: string;
  /** With its secrets by name, since it may be kept for a start that has other values. */
  url: string;
  signal: AbortSignal;
  get(): Promise<Got>;
  sightOf(got: Got): Promise<Sight | undefined>;
  asMember(url: string): Promise<Sight | undefined>;
  asGuest(url: string): Promise<Sight | undefined>;
  /** Hears that a page waits for its verdict. */
  onDoubt?(got: Got): void;
}

/** What has been learnt of a host's pages with one number of marks. */
interface Sort {
  spared: number;
  alike: number;
  /** A guest's view of them has the same marks, so each needs the reference page. */
  isWatched?: boolean;
}

interface Site {
  candidates: ReferencePage[];
  sorts: Sort[];
  /** One look at the reference page settles all doubts that came before it. */
  settled: number;
  badReferences: number;
}

export class Lapses {
  readonly #session: Session;
  readonly #sites = new LRUCache<string, Site>({
    max: MAX_HOSTS,
    memoMethod: () => ({ candidates: [], sorts: [], settled: 0, badReferences: 0 }),
  });
  readonly #line = pLimit(1);
  #doubts = 0;
  #isMending = false;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Gets a page, and gets it again if the session had run out. With `lapsed`, it is a guest's all the same. */
  async see<Got>(viewing: Viewing<Got>): Promise<{ got: Got; sight?: Sight; lapsed?: true }> {
    const session = this.#session;
    while (this.#isMending) await this.#line(() => {});
    let { number } = session.stored;
    let got = await viewing.get();
    let sight = await viewing.sightOf(got);
    if (!sight || !(await this.#isDoubted(viewing, sight))) return { got, sight };
    viewing.onDoubt?.(got);
    let nth = ++this.#doubts;
    return this.#line(async () => {
      try {
        for (let asks = 1; sight && (await this.#hasLapsed(viewing, sight, number, nth)); asks++) {
          if (session.failure || viewing.signal.aborted || asks === MAX_ASKS) return { got, lapsed: true as const };
          this.#isMending = true;
          number = session.stored.number;
          got = await viewing.get();
          sight = await viewing.sightOf(got);
          if (!sight || !(await this.#isDoubted(viewing, sight))) break;
          viewing.onDoubt?.(got);
          nth = ++this.#doubts;
        }
        return { got, sight };
      } finally {
        this.#isMending = false;
      }
    });
  }

  #referenceOf(key: string): ReferencePage | undefined {
    return this.#session.stored.views?.find((view) => view.key === key);
  }

  #keep(key: string, reference?: ReferencePage): Promise<void> {
    return this.#session.change((stored) => {
      const others = (stored.views ?? []).filter((view) => view.key !== key).slice(1 - MAX_HOSTS);
      return { ...stored, views: reference ? [...others, reference] : others };
    });
  }

  #sortOf(key: string, { marks }: Sight): Sort {
    const { sorts } = this.#sites.memo(key);
    sorts[marks] ??= { spared: 0, alike: 0 };
    return sorts[marks];
  }

  async #isDoubted({ key, url }: Viewing<unknown>, sight: Sight): Promise<boolean> {
    const { marks } = sight;
    const [site, reference] = [this.#sites.memo(key), this.#referenceOf(key)];
    const best = Math.max(reference?.marks ?? 0, site.sorts.length - 1);
    const sort = this.#sortOf(key, sight);
    if (marks > 0 && reference?.guest === undefined) {
      const seen = { key, url, marks };
      site.candidates = [seen, ...site.candidates].sort((a, b) => b.marks - a.marks).slice(0, CANDIDATES);
      // For a worker that takes over.
      if (marks > best) await this.#keep(key, seen);
    }
    return marks < best && site.badReferences < MAX_BAD_REFERENCES && sort.spared-- <= 0;
  }

  async #findReference(viewing: Viewing<unknown>): Promise<Required<ReferencePage> | undefined> {
    const { key } = viewing;
    const kept = this.#referenceOf(key);
    if (kept?.guest !== undefined) return { ...kept, guest: kept.guest };
    const others = this.#sites.memo(key).candidates.splice(0);
    for (const candidate of kept ? [kept, ...others.filter(({ url }) => url !== kept.url)] : others) {
      const guest = (await viewing.asGuest(candidate.url))?.marks ?? Number.POSITIVE_INFINITY;
      if (guest >= candidate.marks) continue;
      await this.#keep(key, { ...candidate, guest });
      return { ...candidate, guest };
    }
    if (kept) await this.#keep(key);
    return undefined;
  }

  /** For a page that was got under the session of that number. If that has run out, there is a new one or a failure. */
  async #hasLapsed(viewing: Viewing<unknown>, sight: Sight, number: number, nth: number): Promise<boolean> {
    const { key, signal } = viewing;
    const [session, site, sort] = [this.#session, this.#sites.memo(key), this.#sortOf(key, sight)];
    if (session.stored.number !== number || session.failure) return true;
    if (nth <= site.settled) return false;
    const reference = await this.#findReference(viewing);
    const before = this.#doubts;
    const now = reference && (await viewing.asMember(reference.url));
    // After a login that came meanwhile, the reference page says nothing of the session that got this page.
    if (signal.aborted || session.stored.number !== number) return true;
    if (!reference || !now || now.marks > reference.guest) {
      if (reference && !now) await this.#keep(key);
      else site.settled = before;
      await this.#learn(viewing, sight, sort);
      return false;
    }
    this.#isMending = true;
    Object.assign(sort, { spared: 0, isWatched: true });
    await session.runOut(number, viewing.url, signal);
    if (session.failure || signal.aborted) return true;
    // What marked the reference page may have been shown only once.
    if (((await viewing.asMember(reference.url))?.marks ?? 0) <= reference.guest) {
      site.badReferences++;
      sort.isWatched = false;
      await this.#keep(key);
    }
    return true;
  }

  /** Spares pages like this one if a lapse would show in them, or would change nothing. One that links to the login is never spared. */
  async #learn(viewing: Viewing<unknown>, sight: Sight, sort: Sort): Promise<void> {
    if (sort.isWatched || sight.marks === 0) return;
    const guest = await viewing.asGuest(viewing.url);
    const wouldShow = guest !== undefined && guest.marks < sight.marks;
    if (guest && !wouldShow && guest.words !== sight.words) sort.isWatched = true;
    else if (wouldShow || ++sort.alike >= PUBLIC_PAGES) sort.spared = SPARED_PAGES;
  }
}
