// What a 2xx body holds: its title, links and items.

import { messageOf } from "../../errors.ts";
import { type Reading, readDocument } from "../../extract/read.ts";
import type { Extractor } from "../../extract/types.ts";
import { isPrompt, refreshTarget } from "../../html/syntax/references.ts";
import { keepsRoutes } from "../../spec/extent.ts";
import { quote } from "../../spec/problems.ts";
import { timeLimitOf } from "../../threads/time-limit.ts";
import { resolveLocation } from "../../web/location.ts";
import { headersForbidFollowing } from "../../web/nofollow.ts";
import { policyOfHeaders } from "../../web/referrer.ts";
import { contentTypeOf, headerOf } from "../../web/types.ts";
import { INVALID_URL } from "../../web/url.ts";
import { bounded } from "../rules/offers.ts";
import { SHELLS } from "../stored/model.ts";
import type { Findings } from "./record.ts";
import type { Answered } from "./stages.ts";
import type { Visitor } from "./visitor.ts";

/** `hasBrowser` says that the page was rendered, or could have been. */
export async function readBody(visitor: Visitor, page: Answered, hasBrowser = false): Promise<Findings> {
  const { spec, dropParams, guard } = visitor;
  const { entry, answer, signal } = page;
  const { headers, body } = answer;
  const limit = timeLimitOf(spec, signal);
  const extractor: Extractor = (rules, read, request) => visitor.extractor(rules, read, request, limit);
  const document = { url: entry.url, contentType: contentTypeOf(headers), body, headers };
  const refreshHeader = headerOf(headers, "refresh") ?? "";
  const target = refreshTarget(refreshHeader);
  const refresh = target && resolveLocation(target, entry.url, keepsRoutes(spec));
  const collector = guard.collector(entry.url);
  const options = { request: entry.request, sitemap: entry.role === "sitemap", refresh, extractor, collector };
  let reading = await readDocument(spec, document, options).catch(
    (error: unknown): Reading => ({ problem: { reason: "unreadable", detail: messageOf(error).slice(0, 200) } }),
  );
  for (const { extract } of visitor.stages) if (extract) reading = await extract(page, document, reading, limit);
  const { charset, title, warning, problem, items, tallies, examples, calls, following } = reading;
  const invalid = reading.invalid?.length ? reading.invalid : undefined;
  const isUnrendered = !hasBrowser && entry.depth > 0 && reading.unbuilt;
  const urls = (list?: string[]): string[] | undefined => {
    if (!list?.length) return undefined;
    return spec.ignoreParams ? [...new Set(list.map((url) => bounded(dropParams(url))))] : list.map(bounded);
  };
  const movesTo = refresh && isPrompt(refreshHeader) ? refresh : reading.movesTo;
  if (spec.nofollow && headersForbidFollowing(headers)) {
    if (reading.links?.length) reading.nofollow = true;
    reading.unfollowed = (reading.links ?? []).concat(reading.unfollowed ?? []);
    reading.links = undefined;
  }
  const links = urls(reading.links);
  return {
    page: {
      charset,
      title,
      warning,
      ...(problem && {
        outcome: "failed",
        reason: problem.reason,
        detail: problem.detail,
      }),
    },
    retryable: problem?.retryable,
    found: {
      links,
      unfollowed: urls(reading.unfollowed),
      nofollow: reading.nofollow,
      ...guard.note(collector, (url) => bounded(dropParams(url)), links),
      images: urls(reading.images),
      listed: urls(reading.listed),
      sitemaps: urls(reading.sitemaps),
      assets: urls(reading.assets),
      sheet: reading.sheet,
      fragments: urls(reading.fragments),
      invalid,
      movesTo: movesTo && bounded(dropParams(movesTo)),
      policy: reading.policy ?? policyOfHeaders(headers),
      policies:
        reading.policies &&
        Object.fromEntries(Object.entries(reading.policies).map(([url, own]) => [bounded(dropParams(url)), own])),
    },
    anchors: reading.anchors,
    items,
    tallies:
      invalid || isUnrendered
        ? { ...tallies, ...(invalid && { [INVALID_URL]: invalid.length }), ...(isUnrendered && { [SHELLS]: 1 }) }
        : tallies,
    examples:
      invalid || isUnrendered
        ? {
            ...examples,
            ...(invalid && { [INVALID_URL]: `${quote(invalid[0]?.[1] ?? "")} on ${quote(entry.url)}` }),
            ...(isUnrendered && { [SHELLS]: entry.url.slice(0, 200) }),
          }
        : examples,
    misses: reading.misses,
    calls,
    following,
  };
}
