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
import { namesLogin } from "../rules/login.ts";
import { bounded } from "../rules/offers.ts";
import { CALENDAR_ENDS, LOGIN_FORMS, SHELLS } from "../stored/model.ts";
import { endCalendar, MAY_BE_DATED } from "./calendar.ts";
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
  const isRedirected = entry.chain !== undefined;
  const document = { url: entry.url, contentType: contentTypeOf(headers), body, headers, isRedirected };
  const refreshHeader = headerOf(headers, "refresh") ?? "";
  const target = refreshTarget(refreshHeader);
  const refresh = target && resolveLocation(target, entry.url, keepsRoutes(spec));
  const collector = guard.collector(entry.url);
  const doubted = (entry.role === "page" || entry.role === "seed") && entry.request?.saveAs === undefined;
  const options = { request: entry.request, sitemap: entry.role === "sitemap", refresh, extractor, collector, doubted };
  let reading = await readDocument(spec, document, options).catch(
    (error: unknown): Reading => ({ problem: { reason: "unreadable", detail: messageOf(error).slice(0, 200) } }),
  );
  for (const { extract } of visitor.stages) if (extract) reading = await extract(page, document, reading, limit);
  const { charset, title, warning, problem, items, calls, following } = reading;
  let { tallies, examples } = reading;
  function tally(name: string, example: string, count = 1): void {
    [tallies, examples] = [
      { ...tallies, [name]: count },
      { ...examples, [name]: example },
    ];
  }
  const invalid = reading.invalid?.length ? reading.invalid : undefined;
  if (invalid) tally(INVALID_URL, `${quote(invalid[0]?.[1] ?? "")} on ${quote(entry.url)}`, invalid.length);
  if (!hasBrowser && entry.depth > 0 && reading.unbuilt) tally(SHELLS, entry.url.slice(0, 200));
  if (reading.isLoginForm && entry.role === "seed" && !namesLogin(new URL(entry.url))) tally(LOGIN_FORMS, entry.url);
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
  const calendar = MAY_BE_DATED.test(entry.url) ? await endCalendar(visitor, entry, document, reading) : undefined;
  if (calendar?.far[0]) tally(CALENDAR_ENDS, calendar.far[0].slice(0, 200));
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
      dated: calendar && { links: urls(calendar.near) ?? [], trail: calendar.trail },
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
    tallies,
    examples,
    misses: reading.misses,
    calls,
    following,
  };
}
