// A body that has not changed since an earlier crawl is not read again, where that could only find the same.

import { kept } from "../../memoize.ts";
import { hasUserinfo } from "../../spec/credentials/logged-in.ts";
import type { Spec } from "../../spec/types.ts";
import { headersForbidFollowing } from "../../web/nofollow.ts";
import { policyOfHeaders } from "../../web/referrer.ts";
import { headerOf } from "../../web/types.ts";
import { shortHash } from "../stored/keys.ts";
import { readBody } from "./body.ts";
import type { Findings } from "./record.ts";
import type { Answered } from "./stages.ts";
import type { Visitor } from "./visitor.ts";

/** Set by the build. */
declare const SOURCE_DIGEST: string | undefined;
const CODE = typeof SOURCE_DIGEST === "string" ? SOURCE_DIGEST : "unbuilt";

/** Other code may find more, and any key but these may change what is found. */
const digestOf = kept(({ id, label, since, seeds, ...rest }: Spec) =>
  shortHash(JSON.stringify([CODE, Object.entries(rest).sort()])).slice(0, 12),
);

/** Names all that `readBody` goes by, besides the URL and the body. Undefined where that is too much to name. */
function readerOf({ spec, guard, stages }: Visitor, { entry, answer: { headers } }: Answered): string | undefined {
  if (spec.extract || entry.request || guard.loggedIn || stages.some(({ extract }) => extract)) return undefined;
  if (entry.trail || hasUserinfo(entry.url) || headerOf(headers, "refresh") !== undefined) return undefined;
  const place = `${entry.role} ${entry.depth > 0} ${entry.chain !== undefined}`;
  return `${digestOf(spec)} ${place} ${headersForbidFollowing(headers)} ${policyOfHeaders(headers) ?? ""}`;
}

function hasOnly(object: object, keys: string[]): boolean {
  for (const key in object) if (object[key as never] !== undefined && !keys.includes(key)) return false;
  return true;
}

/** Whether the page's record and its `found` hold all of it, and it neither depends on the day nor teaches the guard. */
function isSelfContained(findings: Findings): boolean {
  const { page = {}, found } = findings;
  if (found?.dated || found?.actions || found?.logouts) return false;
  return hasOnly(findings, ["page", "found", "anchors"]) && hasOnly(page, ["charset", "title"]);
}

export async function readBodyOnce(visitor: Visitor, page: Answered): Promise<Findings> {
  const reader = readerOf(visitor, page);
  const earlier = reader && page.answer.earlier && (await page.answer.earlier());
  if (earlier && earlier.found?.reader === reader) return earlier;
  const findings = await readBody(visitor, page);
  if (findings.found && isSelfContained(findings)) findings.found.reader = reader;
  return findings;
}
