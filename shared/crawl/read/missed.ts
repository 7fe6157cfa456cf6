// What a page's record says of what its crawl could have missed.
import { exists, isGone } from "../rules/outcomes.ts";
import { sha256 } from "../stored/keys.ts";
import type { Counter, PageRecord, Recorded, Rendering, Role } from "../stored/model.ts";
import { missedMore } from "../stored/rendering.ts";
import { isSentToLogin, OWN_LOSSES } from "../warnings/losses.ts";
import type { StoredPage } from "./results.ts";

const SHA256_OF_NOTHING = sha256(Buffer.alloc(0));
/** As in `/page/2/` and `?offset=40`. */
const PAGE_NUMBER = /[/?&](?:page[ds]?|pg|start|offset|skip|seite|pagina)[=/-]\d+\/?/i;

/** A page that fails holds back other news in its first so many crawls. After that it is taken for dead. */
export const PATIENCE_CRAWLS = 7;
/** So small a site may well be cut down to one page. */
export const FEW_PAGES = 3;

/** A page as one crawl found it. */
export interface Version {
  record: Recorded["page"];
  rendering?: Pick<Rendering, "sha256" | "missed">;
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

/** Tells which hollow pages stand in for the site's own. A single one may well have been edited. */
export class StandIns {
  /** How many have each title, or redirect to each URL. */
  readonly looks: Map<string, number>;

  constructor(looks = new Map<string, number>()) {
    this.looks = looks;
  }

  add({ record }: StoredPage): void {
    this.join([[record.location ?? record.title ?? "", 1]]);
  }

  join(looks: Iterable<[string, number]>): void {
    for (const [title, count] of looks) this.looks.set(title, count + (this.looks.get(title) ?? 0));
  }

  /** Once all have been added. */
  has({ role, record }: StoredPage): boolean {
    return role === "sitemap" || isBlank(record) || (this.looks.get(record.location ?? record.title ?? "") ?? 0) > 1;
  }
}
