// Where a redirect leads, and what its request takes along.

import { keepsRoutes } from "../../spec/extent.ts";
import type { RequestDetails } from "../../spec/types.ts";
import { resolveLocation } from "../../web/location.ts";
import { policyOfHeaders } from "../../web/referrer.ts";
import { type Answer, headerOf } from "../../web/types.ts";
import { withoutFragment } from "../../web/url.ts";
import { homeAfter, isSameHost } from "../rules/headers.ts";
import { bounded, MAX_REDIRECTS } from "../rules/offers.ts";
import { shortHash } from "../stored/keys.ts";
import type { FetchEntry } from "../stored/model.ts";
import type { Findings } from "./record.ts";
import type { Visitor } from "./visitor.ts";

const REDIRECTS = new Set([300, 301, 302, 303, 307, 308]);

/** As in a browser, a POST becomes a GET unless the redirect is a 307 or 308. */
function redirected(request: RequestDetails, status: number): RequestDetails {
  if (status !== 303 && (status > 303 || request.method !== "POST")) return request;
  const { method, body, contentType, ...rest } = request;
  return rest;
}

/** Undefined if the answer is no redirect. */
export function readRedirect(
  { spec, dropParams }: Pick<Visitor, "spec" | "dropParams">,
  entry: FetchEntry,
  { status, headers }: Pick<Answer, "status" | "headers">,
): Findings | undefined {
  const location = REDIRECTS.has(status) ? headerOf(headers, "location") : undefined;
  if (location === undefined) return undefined;
  // As in a browser, a route is taken along unless the target has a fragment of its own.
  const route = location.includes("#") ? "" : entry.url.slice(withoutFragment(entry.url).length);
  const resolved = resolveLocation(location + route, entry.url, keepsRoutes(spec));
  if (!resolved) return { page: { detail: "its Location is no http or https URL" } };
  // Dropping parameters must not turn a redirect that adds them into a loop.
  const plain = entry.request || entry.role === "seed" ? resolved : dropParams(resolved);
  const url = bounded(plain === entry.url || entry.chain?.includes(shortHash(plain)) ? resolved : plain);
  if ((entry.chain?.length ?? 0) >= MAX_REDIRECTS) {
    const detail = `over ${MAX_REDIRECTS} in a row`;
    return { page: { outcome: "failed", reason: "too-many-redirects", detail, location: url } };
  }
  return {
    page: { outcome: "redirect", location: url },
    found: {
      policy: policyOfHeaders(headers),
      redirect: {
        url,
        ...(entry.request && { request: redirected(entry.request, status), ...homeAfter(entry, url) }),
        ...((entry.away || !isSameHost(entry.url, url)) && { away: true }),
        ...((entry.sawCookie || headerOf(headers, "set-cookie") !== undefined) && { sawCookie: true }),
      },
    },
  };
}
