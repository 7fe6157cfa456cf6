// The Referrer Policy standard: how much of a page's URL a request that it leads to may tell.
import type { Headers } from "./types.ts";
import { hostOf, originOf, withoutFragment } from "./url.ts";

type Share = "url" | "origin" | "nothing";

/** What each policy tells the page's own origin, another one, and one that is less secure. */
const POLICIES = {
  "no-referrer": ["nothing", "nothing", "nothing"],
  "no-referrer-when-downgrade": ["url", "url", "nothing"],
  origin: ["origin", "origin", "origin"],
  "origin-when-cross-origin": ["url", "origin", "origin"],
  "same-origin": ["url", "nothing", "nothing"],
  "strict-origin": ["origin", "origin", "nothing"],
  "strict-origin-when-cross-origin": ["url", "origin", "nothing"],
  "unsafe-url": ["url", "url", "url"],
} as const satisfies Record<string, [Share, Share, Share]>;

export type ReferrerPolicy = keyof typeof POLICIES;

const DEFAULT: ReferrerPolicy = "strict-origin-when-cross-origin";
/** Only a `meta` may use these. */
const OLD_NAMES = new Map<string, ReferrerPolicy>([
  ["never", "no-referrer"],
  ["default", DEFAULT],
  ["always", "unsafe-url"],
  ["origin-when-crossorigin", "origin-when-cross-origin"],
]);
const MAX_LENGTH = 4096;
/** Browsers count these as secure over plain http. */
const LOOPBACK = /^(?:127(?:\.\d+){3}|\[::1\]|(?:.*\.)?localhost\.?)(?::\d+)?$/;

function named(text = ""): ReferrerPolicy | undefined {
  const name = text.trim().toLowerCase();
  return Object.hasOwn(POLICIES, name) ? (name as ReferrerPolicy) : undefined;
}

/** Of several, the last that is known counts. */
export function policyOfHeaders(headers: Headers): ReferrerPolicy | undefined {
  let policy: ReferrerPolicy | undefined;
  for (const [, value] of headers.filter((header) => header[0] === "referrer-policy"))
    for (const one of value.split(",")) policy = named(one) ?? policy;
  return policy;
}

export const policyOfMeta = (content = ""): ReferrerPolicy | undefined =>
  named(content) ?? OLD_NAMES.get(content.trim().toLowerCase());

/** From an element's `rel` and `referrerpolicy`. */
export const policyOfElement = (rel = "", attribute?: string): ReferrerPolicy | undefined =>
  /(?:^|\s)noreferrer(?:\s|$)/i.test(rel) ? "no-referrer" : named(attribute);

/** As much of a page's URL as any policy tells. Each of its links' entries holds this, so it must be short. */
export const referable = (page: string): string => (page.length > MAX_LENGTH ? `${originOf(page)}/` : page);

/** The `Referer` of a request for `url` that `page` led to. Both are canonical, so neither is parsed. */
export function refererFor(page: string, url: string, policy = DEFAULT): string | undefined {
  const origin = originOf(page);
  const isDowngrade = page.startsWith("https:") && url.startsWith("http:") && !LOOPBACK.test(hostOf(url));
  const share = POLICIES[policy][origin === originOf(url) ? 0 : isDowngrade ? 2 : 1];
  if (share === "nothing") return undefined;
  const whole = origin + withoutFragment(page.slice(page.indexOf("/", "https://".length)));
  return share === "url" && whole.length <= MAX_LENGTH ? whole : `${origin}/`;
}
