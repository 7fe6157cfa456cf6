// Tells a page that the site no longer has from one that a crawl could have missed. Diffs and exports both go by it.
import { isDeepStrictEqual } from "node:util";
import { exists, isGone } from "../rules/outcomes.ts";
import { sha256, urlOfKey } from "../stored/keys.ts";
import { readAhead } from "../stored/log.ts";
import type { Counter, PageRecord, Recorded, Rendering, Role, Status } from "../stored/model.ts";
import { missedMore } from "../stored/rendering.ts";
import { isMissed, isSentToLogin, OWN_LOSSES } from "../warnings/losses.ts";
import { endOfRedirects } from "../warnings/seeds.ts";
import type { Results, StoredPage } from "./results.ts";

const GROUP_PAGES = 200;
const GROUPS_AHEAD = 4;
const SHA256_OF_NOTHING = sha256(Buffer.alloc(0));
/** As in `/page/2/` and `?offset=40`. */
const PAGE_NUMBER = /[/?&](?:page[ds]?|pg|start|offset|skip|seite|pagina)[=/-]\d+\/?/i;

/** A page as one crawl found it. */
export interface Version {
  record: Recorded["page"];
  rendering?: Pick<Rendering, "sha256" | "missed">;
}

/** A page of one crawl that the other has no record of. */
export interface Absence {
  page: StoredPage;
  /** The other crawl would have found it, had it been there. */
  isSure: boolean;
  /** The URL whose failure hid it, if that is why it is not sure. */
  behind?: string;
}

/** Whether it is a further page of a list: its URL says so, or the page with the number before its own led to it. */
export const isListPage = ({ url, parent }: Pick<PageRecord, "url" | "parent">): boolean =>
  PAGE_NUMBER.test(url) || url.replace(/\d+(?=\D*$)/, (number) => String(Number(number) - 1)) === parent;

/** The same for the pages of one list. */
export const listOf = (url: string): string =>
  url
    .replace(PAGE_NUMBER, "")
    .replace(/\/$/, "")
    .replace(/(?<=\/\/[^/]*\/.*)\d+/g, "0")
    .replace("?", "&");

/** The same for `/lamps`, `/lamps/2` and `/lamps?page=3`. */
export const listName = (url: string): string => listOf(url).replace(/(?:\/|&\w+=)0$/, "");

/** Whether one crawl cannot tell what a page leads to. `other` is the page in the other crawl. */
export function hidesLinks({ record, rendering }: Version, role: Role, other: Version): boolean {
  if (!exists(record)) return !isGone(record);
  if (isSentToLogin(record)) return !isSentToLogin(other.record);
  if (role === "check" || missedMore(rendering, other.rendering)) return true;
  // A page that always renders with a warning, such as for a tracker, always shows the same links.
  return record.warning !== undefined && !(rendering && other.record.warning !== undefined);
}

/** As when the site's program dies before it has written anything. */
export const isBlank = ({ sha256, contentType = "" }: Version["record"]): boolean =>
  sha256 === SHA256_OF_NOTHING && /html/i.test(contentType);

/** It came with status 200 and is not what it was: a blank page, a sitemap that cannot be read, or a notice in unknown words. */
export function isHollow({ record: now, role }: StoredPage, { record: old }: Version): boolean {
  const isUnread = (page: Version["record"]): boolean =>
    role === "sitemap" ? /html/i.test(page.contentType ?? "") || page.warning !== undefined : isBlank(page);
  if (now.outcome !== "ok" || old.outcome !== "ok" || now.sha256 === old.sha256) return false;
  const hasShrunk = old.title !== undefined && now.title !== old.title && (now.bytes ?? 0) < (old.bytes ?? 0) / 2;
  return hasShrunk || (isUnread(now) && !isUnread(old));
}

/** Which pages such a crawl reached is a matter of timing. Those that depth cut off can be told by its links. */
export const isCutShort = ({
  state,
  limitedBy,
  warnings,
}: Pick<Counter, "state" | "limitedBy" | "warnings">): boolean =>
  state !== "finished" ||
  limitedBy.some((limit) => limit !== "depth") ||
  (warnings ?? []).some(({ code }) => OWN_LOSSES.includes(code));

/** Each page of one crawl, with its row in the other. */
export async function* paired(one: Results, other: Results): AsyncGenerator<[StoredPage, StoredPage | undefined]> {
  async function* groups(): AsyncGenerator<StoredPage[]> {
    const group: StoredPage[] = [];
    for await (const page of one.pages()) if (group.push(page) === GROUP_PAGES) yield group.splice(0);
    yield group;
  }
  const pair = async (pages: StoredPage[]): Promise<[StoredPage, StoredPage | undefined][]> => {
    const found = await other.lookup(pages.map((page) => page.key));
    return pages.map((page, at) => [page, found[at]]);
  };
  for await (const pairs of readAhead(groups(), GROUPS_AHEAD, pair)) yield* pairs;
}

/** The pages of one crawl that the other has no record of. */
export class Absent {
  /** By key, with the failure that each lies behind. */
  readonly #all = new Map<string, string | undefined>();
  /** Those that the other crawl would have found, had they been there. */
  readonly #unlinked = new Set<string>();
  /** URLs of which the other crawl cannot tell where they lead, with the failure that is the reason. */
  readonly #hidden = new Map<string, string | undefined>();
  /** The lists with a page that failed. What any other page of such a list has dropped may have moved there. */
  readonly #lists = new Map<string, string>();
  readonly #failedBefore = new Set<string>();

  add({ key, record }: StoredPage, sought: boolean): void {
    this.#all.set(key, undefined);
    if (sought) this.#unlinked.add(key);
    else if (!this.#hidden.has(record.url)) this.#hidden.set(record.url, undefined);
  }

  /** Must be shown each page that both crawls have. */
  see(page: StoredPage, inOther: StoredPage): void {
    const { url } = page.record;
    if (isMissed(page.record)) this.#failedBefore.add(url);
    if (exists(page.record) && hidesLinks(inOther, inOther.role, page))
      this.#hidden.set(url, isMissed(inOther.record) ? url : undefined);
  }

  /** For a failure that the other crawl's record does not show. */
  hide(url: string): void {
    this.#hidden.set(url, url);
  }

  /** Once in doubt, a page hides what it leads to in turn. */
  #doubt(key: string, behind?: string): void {
    if (!this.#unlinked.delete(key)) return;
    this.#all.set(key, behind);
    this.#hidden.set(urlOfKey(key), behind);
  }

  /** What `other` saw a link to and did not follow, its redirects that ended in a failure, and its broken lists. */
  async #doubtSeen(other: Results): Promise<void> {
    for await (const { links, images, assets } of other.links())
      for (const url of links.concat(images, assets)) this.#doubt(url);
    const [redirects, missed] = [new Map<string, string>(), new Set<string | undefined>()];
    for await (const { record } of other.pages({ where: ({ outcome }) => outcome !== "ok" })) {
      if (record.location) this.#doubt(record.location);
      if (isMissed(record) && isListPage(record) && !this.#failedBefore.has(record.url))
        this.#lists.set(listOf(record.url), record.url);
      if (isMissed(record) && record.outcome !== "redirect") missed.add(record.url);
      else if (record.location) redirects.set(record.url, record.location);
    }
    for (const url of redirects.keys()) if (missed.has(endOfRedirects(redirects, url))) this.#hidden.set(url, url);
  }

  /** What `one` reached from a hidden URL. */
  async #doubtBehind(one: Results): Promise<void> {
    const [hidden, unlinked] = [this.#hidden, this.#unlinked];
    const lead = (from: string, key: string): void => this.#doubt(key, hidden.get(from));
    // The graph is walked again and not kept, since it may have millions of edges. A page is recorded after the one
    // that first led to it, so one walk settles nearly all.
    for (let left = -1; unlinked.size && hidden.size + this.#lists.size && left !== unlinked.size; ) {
      left = unlinked.size;
      for await (const { key, record } of one.pages()) {
        const { url, parent, location } = record;
        if (parent && hidden.has(parent)) lead(parent, key);
        if (location && hidden.has(url)) lead(url, location);
        const failed = parent && unlinked.has(key) && this.#lists.get(listOf(parent));
        if (failed) this.#doubt(key, failed);
      }
      for await (const { from, links, images, assets } of one.links()) {
        if (hidden.has(from.record.url)) for (const url of links.concat(images, assets)) lead(from.record.url, url);
      }
    }
  }

  async *judged(one: Results, other: Results): AsyncGenerator<Absence> {
    if (this.#all.size === 0) return;
    if (this.#unlinked.size) await this.#doubtSeen(other);
    await this.#doubtBehind(one);
    for await (const page of one.pages()) {
      if (this.#all.has(page.key))
        yield { page, isSure: this.#unlinked.has(page.key), behind: this.#all.get(page.key) };
    }
  }
}

/** Each page of `older` that `newer` has no record of. `status` is that of `newer`. */
export async function* absentPages(older: Results, newer: Results, status: Status): AsyncGenerator<Absence> {
  const isWhole = !isCutShort(status);
  const { seeds, images, assets, sitemaps } = newer.spec;
  const sameRequests = isDeepStrictEqual(older.spec.seeds, seeds);
  // Of anything else that is absent, such as a former seed, the newer crawl says nothing.
  const sought = ({ key, role, record }: StoredPage): boolean =>
    isWhole &&
    record.parent !== undefined &&
    (key === record.url || sameRequests) &&
    (role !== "image" || images || assets === true) &&
    (role !== "asset" || assets === true) &&
    (role !== "sitemap" || sitemaps);
  const absent = new Absent();
  for await (const [before, after] of paired(older, newer)) {
    if (after) absent.see(before, after);
    else absent.add(before, sought(before));
    if (after && isHollow(after, before)) absent.hide(after.record.url);
  }
  yield* absent.judged(older, newer);
}
