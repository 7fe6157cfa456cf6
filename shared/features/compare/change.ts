// The one definition of a change. A crawl with `since` and `diff` both go by it.

import type { KnownPage } from "../../crawl/after/compared/known.ts";
import type { Version } from "../../crawl/read/missed.ts";
import type { StoredPage } from "../../crawl/read/results.ts";
import { exists, isGone } from "../../crawl/rules/outcomes.ts";
import { shortHash } from "../../crawl/stored/keys.ts";
import type { Recorded } from "../../crawl/stored/model.ts";
import { missedMore } from "../../crawl/stored/rendering.ts";
import { isSentToLogin } from "../../crawl/warnings/losses.ts";
import type { Content } from "../../extract/compare/content.ts";
import type { Spec } from "../../spec/types.ts";

/** `unknown` where a failure or a limit of either crawl hides the answer. */
export type Change = "new" | "changed" | "unchanged" | "gone" | "unknown";

/** A page's rows in the two crawls. */
export interface Pair {
  before?: KnownPage;
  after?: StoredPage;
  change: Change;
  /** Something else came in its place, so its content says nothing. */
  isHidden?: boolean;
}

export interface Readable extends Version {
  /** Undefined for a body that only its bytes can judge. */
  contentHash(): Promise<string | undefined>;
  itemsHash(): Promise<string>;
}

export const versionOf = ({ page, body }: Recorded): Version => ({ record: page, rendering: body?.rendering });

export function hashOfContent(content: Content | undefined): string | undefined {
  if (!content) return undefined;
  const { title, text, visible, pdf } = content;
  const more = pdf?.wording ? [pdf.wording, pdf.producer, pdf.pictures] : [];
  return [JSON.stringify([title, text, visible]), ...more].map(shortHash).join(" ");
}

/** Two PDFs are also the same if they have the same words and, where one program made both, the same pictures. */
export function isSameContent(one: string, other = ""): boolean {
  const [isWhole, hasWording, hasProducer, hasPictures] = one
    .split(" ")
    .map((hash, at) => hash === other.split(" ")[at]);
  return Boolean(isWhole || (hasWording && (hasPictures || !hasProducer)));
}

/** Of two pages that differ. A rendered page whose data request failed may differ for that reason alone. */
const differing = ({ rendering: one }: Version, { rendering: other }: Version): Change =>
  missedMore(one, other) || missedMore(other, one) ? "unknown" : "changed";

/** The same shell may show other content, and another shell the same. */
const hashOf = ({ record, rendering }: Version): string | undefined => rendering?.sha256 ?? record.sha256;

/** What can be told without reading a body. */
export function changeByRecords(before: Version, after: Version): Change {
  const [old, now] = [before.record, after.record];
  // After a night with an error, this is the first that anyone hears of it.
  if (isGone(now)) return isGone(old) ? "unchanged" : "gone";
  if (!exists(now)) {
    const isSame = old.outcome === now.outcome && old.status === now.status && hashOf(before) === hashOf(after);
    return isSame ? "unchanged" : "unknown";
  }
  if (!exists(old)) return isGone(old) ? "new" : "unknown";
  // A session that has run out hides the page, as an error does.
  if (isSentToLogin(old) !== isSentToLogin(now)) return "unknown";
  if (old.outcome !== now.outcome || old.location !== now.location) return "changed";
  // A redirect, and a link that was only checked, have no body.
  if (!now.sha256) return "unchanged";
  if (!old.sha256) return "unknown";
  return hashOf(before) === hashOf(after) ? "unchanged" : differing(before, after);
}

/** For a page that `changeOf` could not read. With the same bytes, its items may still differ. */
export const undecided = (byRecords: Change): Change => (byRecords === "unchanged" ? "unknown" : byRecords);

/** Rejects if a body or the items cannot be read. */
export async function changeOf(before: Readable, after: Readable, { compare }: Pick<Spec, "compare">): Promise<Change> {
  const change = changeByRecords(before, after);
  if (![before, after].every(({ record }) => record.outcome === "ok" && record.sha256)) return change;
  if (change !== "unchanged") {
    const content = compare && (await after.contentHash());
    if (!content || !isSameContent(content, await before.contentHash())) return change;
  }
  // Items may come from a script, a header or the page that led here. Only other rules find none in the same bytes.
  const items = await after.itemsHash();
  if (change === "unchanged" && !items) return change;
  return items === (await before.itemsHash()) ? "unchanged" : differing(before, after);
}
