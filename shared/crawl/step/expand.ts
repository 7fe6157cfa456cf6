// The entries that ask no page: each turns into offers, or into rows to ask for again.

import { cachedLoader } from "../../memoize.ts";
import { unfold } from "../../spec/requests.ts";
import type { Call } from "../../spec/types.ts";
import { hostOf } from "../../web/url.ts";
import type { Visit } from "../fetch/record.ts";
import { isSpent, roomOf } from "../rules/cap.ts";
import { bounded, Offers, offerAfter, offerFound, offerOf, reachOf, sitemapsEntry } from "../rules/offers.ts";
import { afterBounce } from "../rules/retries.ts";
import type { Run } from "../run.ts";
import { rowKey, shortHash } from "../stored/keys.ts";
import type { Counter, Entry, FetchEntry, LogLine, Offer, Row } from "../stored/model.ts";
import { type Found, type Result, readSection, type Sequel } from "../stored/pack.ts";
import { unlessDamaged } from "../stored/stash.ts";
import type { Fetched } from "./batch.ts";
import { type Committed, reload } from "./commit.ts";
import { lookInFolder } from "./folder-sitemap.ts";

/** A loop is unfolded this far past the cap, since some of its requests may be repeats. */
const SPARE_REQUESTS = 100;
const RETRY_LOG_LINES = 100;

const PACKS_KEPT = 4;

/** `unsettled` is its batch, if that has yet to be counted. */
type Stored = { result: Result; found: Found; unsettled?: Committed };

type RetryEntry = Extract<Entry, { kind: "retry" }>;

export interface Expanded {
  sequel: Omit<Sequel, "absorbed">;
  /** Batches that must be settled before this one may reopen their rows. */
  unsettled: Set<Committed>;
  /** Whether anything came of the batch, so that it is worth a commit. */
  progressed: boolean;
}

export async function expand(run: Run, counter: Counter, entries: Entry[], fetched: Fetched): Promise<Expanded> {
  const expansion = new Expansion(run, counter);
  for (const found of fetched.sitemaps) await expansion.addSitemaps(found);
  await expansion.addEntries(entries);
  for (const visit of fetched.visits) await expansion.addVisit(visit);
  const { sequel, unsettled } = expansion;
  return {
    sequel: { ...sequel, leftovers: [...fetched.leftovers, ...sequel.leftovers] },
    unsettled,
    progressed: fetched.progressed || entries.some(({ kind }) => kind !== "fetch" && kind !== "sitemaps"),
  };
}

class Expansion {
  readonly unsettled = new Set<Committed>();
  readonly #run: Run;
  readonly #counter: Counter;
  readonly #offers: Offers;
  readonly #sequel: Omit<Sequel, "absorbed" | "wanted"> = {
    leftovers: [],
    reopenings: [],
    skippedRequests: 0,
    limitedBy: [],
  };
  readonly #packOf = cachedLoader(PACKS_KEPT, (batch: string) => this.#readPack(batch));

  constructor(run: Run, counter: Counter) {
    this.#run = run;
    this.#counter = counter;
    this.#offers = new Offers(run.budget.offers);
  }

  get sequel(): Expanded["sequel"] {
    return { ...this.#sequel, wanted: this.#offers.list() };
  }

  async addEntries(entries: Entry[]): Promise<void> {
    for (const entry of entries) {
      if (entry.kind === "seeds") this.#seeds(entry.offset);
      else if (entry.kind === "unfold") this.#unfold(entry.call, entry.offset);
      else if (entry.kind === "retry") await this.#retry(entry);
    }
    await this.#revisit(entries.filter((entry) => entry.kind === "revisit"));
  }

  /** Takes in the requests that a result leads to, and a redirect back to a page that wanted a cookie. */
  async addVisit({ result, found, calls = [], following = [] }: Visit): Promise<void> {
    for (const request of following) this.#offer(offerAfter(this.#run, result.entry, request));
    for (const call of calls) this.#unfold(call, 0);
    const redirect = found?.redirect;
    if (!redirect?.sawCookie || !result.entry.chain?.includes(shortHash(redirect.url))) return;
    const [row] = await this.#run.store.rows([rowKey(redirect.url, redirect.request)], "strong");
    const stored = row && (await this.#stored(row));
    const bounced = stored?.result.page.outcome === "redirect" && afterBounce(stored.result.entry);
    if (stored && bounced) this.#reopen(stored, { ...bounced, sealedCookies: redirect.sealedCookies });
  }

  async addSitemaps({ urls, entry }: Fetched["sitemaps"][number]): Promise<void> {
    const { spec } = this.#run;
    const reach = reachOf(spec, "sitemap", 0, undefined, entry.moved);
    for (const url of urls) this.#offers.add(bounded(url), reach);
    const namesNone = urls.length === 1 && urls[0] === `${entry.origin}/sitemap.xml`;
    if (!entry.folder || !namesNone || roomOf(spec, this.#counter, this.#run.pageCost).room === 0) return;
    const { url, later } = await lookInFolder(this.#run, entry, async (row) => (await this.#stored(row))?.found);
    if (url) this.#offers.add(bounded(url), reach);
    if (later) this.#sequel.leftovers.push(later);
  }

  #offer({ key, reach, extra }: Offer): void {
    this.#offers.add(key, reach, extra);
  }

  #later(entry: Entry, host?: string): void {
    const { leftovers } = this.#sequel;
    const last = leftovers.at(-1);
    if (last && !last.notBefore && last.host === host && last.entries[0]?.kind === entry.kind) last.entries.push(entry);
    else leftovers.push({ host, entries: [entry] });
  }

  /** There may be millions of URLs still to offer. None could be taken on, and each would cost a read. */
  #givesUp(): boolean {
    const spent = isSpent(this.#run.spec, this.#counter);
    if (spent) this.#sequel.limitedBy = [...new Set([...this.#sequel.limitedBy, "maxCost" as const])];
    return spent;
  }

  #seeds(offset: number): void {
    if (this.#givesUp()) return;
    const { seeds, depth } = this.#run.spec;
    for (let index = offset; index < seeds.length && depth !== 0; index++) {
      const seed = seeds[index];
      if (this.#offers.room === 0) {
        this.#later({ kind: "seeds", offset: index }, "");
        return;
      }
      if (typeof seed === "string") this.#offer(offerOf(this.#run, { url: seed }));
      else this.#unfold({ place: `seeds.${index}` }, 0);
    }
  }

  #unfold(call: Call, offset: number): void {
    const { spec } = this.#run;
    if (this.#offers.room === 0) {
      this.#later({ kind: "unfold", call, offset }, "");
      return;
    }
    const { room, limit } = roomOf(spec, this.#counter, this.#run.pageCost);
    const window = Math.min(this.#offers.room, room + SPARE_REQUESTS);
    const { requests, skipped, more } = unfold(spec, call, offset, window);
    for (const request of requests) this.#offer(offerOf(this.#run, request));
    this.#sequel.skippedRequests += skipped;
    if (!more) return;
    if (room === 0 || offset > spec.maxPages) {
      this.#sequel.limitedBy = [limit];
      return;
    }
    // Behind its own requests in their host's queue, so that a long loop unfolds no faster than it is fetched.
    const last = requests.at(-1);
    this.#later({ kind: "unfold", call, offset: offset + window }, last ? hostOf(last.url) : "");
  }

  async #revisit(entries: Extract<Entry, { kind: "revisit" }>[]): Promise<void> {
    if (!entries.length) return;
    const keys = entries.map(({ key }) => key);
    const rows = await this.#run.store.rows(keys, "strong");
    const work = entries.flatMap((entry, index) => (rows[index]?.record ? [{ entry, row: rows[index] }] : []));
    // Pack by pack, so that each is read once.
    const batchOf = ({ row }: { row: Row }): string => row.record?.batch ?? "";
    work.sort((a, b) => Number(batchOf(a) > batchOf(b)) - Number(batchOf(a) < batchOf(b)));
    for (const { entry, row } of work) {
      if (this.#offers.room === 0) {
        this.#later(entry);
        continue;
      }
      const stored = await this.#stored(row);
      if (!stored) continue;
      const { result, found } = stored;
      const { reach } = row;
      if (result.entry.role === "check" && reach.role !== "check") {
        // Only its status was taken, and now its body is wanted.
        this.#reopen(stored, {
          role: reach.role,
          depth: reach.depth,
          // Format 1 gave a check no referer.
          ...(this.#run.format === 1 && reach.role === "image" && { referer: result.entry.referer ?? reach.parent }),
        });
        continue;
      }
      if (this.#givesUp()) continue;
      const offset = offerFound(this.#run, this.#offers, { entry: result.entry, found, at: reach }, entry.offset);
      if (offset !== undefined) this.#later({ ...entry, offset });
      const sitemaps = sitemapsEntry(this.#run, result, reach);
      if (sitemaps && !entry.offset) this.#later(sitemaps);
    }
  }

  async #retry(entry: RetryEntry): Promise<void> {
    const { store, budget } = this.#run;
    const lines = await store.log(RETRY_LOG_LINES, entry.after);
    for (const line of lines) {
      // The finish names a damaged pack in its warnings.
      if (line.retryable > 0 && line.pass < this.#counter.pass) await unlessDamaged(this.#retryBatch(line, entry));
      if (this.#sequel.reopenings.length >= budget.offers || line === lines[RETRY_LOG_LINES - 1]) {
        this.#later({ ...entry, after: line.key }, "");
        return;
      }
    }
  }

  async #retryBatch({ batch, pack, pass, records }: LogLine, { abandonedIn }: RetryEntry): Promise<void> {
    const { blobs } = this.#run.ports;
    if (records > 0) {
      if (abandonedIn !== undefined) return;
      const { results } = await readSection(blobs, pack, "results");
      for (const result of results) if (result.retryable) this.#reopen({ result }, { gated: undefined }, batch);
    } else if (pass === (abandonedIn ?? this.#counter.pass - 1)) {
      // Only the last pass counts, since each pass has already taken up what the one before it abandoned.
      const { abandoned = [] } = (await readSection(blobs, pack, "links")).sequel;
      for (const entry of abandoned) {
        // An abandoned `retry` entry reads this same log, so run unchanged it would find itself here again and never end.
        // `abandonedIn` limits it to its unfinished job: the entries that the pass before its own had abandoned.
        this.#later(entry.kind === "retry" ? { ...entry, abandonedIn: entry.abandonedIn ?? pass - 1 } : entry);
      }
    }
  }

  /** It takes effect only if the row is still in the result's round. */
  #reopen({ result, unsettled }: Omit<Stored, "found">, changes: Partial<FetchEntry>, batch?: string): void {
    const { key, entry, page } = result;
    const round = entry.round ?? 0;
    const { reopenings } = this.#sequel;
    if (reopenings.some((other) => other.key === key && other.round === round)) return;
    if (unsettled) this.unsettled.add(unsettled);
    const { outcome, bytes, status } = page;
    reopenings.push({
      key,
      round,
      entry: { ...entry, ...changes, round: round + 1 },
      page: { outcome, bytes, status },
      items: result.items,
      itemsIn: result.items ? batch : undefined,
    });
  }

  async #stored({ key, record }: Row): Promise<Stored | undefined> {
    return record && (await this.#packOf(record.batch)).get(key);
  }

  async #readPack(batch: string): Promise<Map<string, Stored>> {
    const [state] = await this.#run.store.batches([batch]);
    const committed = state?.pack && (await reload(this.#run, batch, state.pack));
    const { results = [], found = [] } = committed?.pack ?? {};
    const unsettled = state?.plan ? undefined : committed;
    return new Map(results.map((result, index) => [result.key, { result, found: found[index] ?? {}, unsettled }]));
  }
}
