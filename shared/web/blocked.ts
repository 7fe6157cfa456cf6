// Answers that say "no robots" and nothing about the page.
import { type Answer, headerOf } from "./types.ts";

export const BLOCKED = "blocked";
/** Ends the `detail` of such a record. It is stored, so it must stay. */
export const TURNED_AWAY = "the site turns robots away";

/** Begins the `detail` of a record whose host gave a server error for robots.txt. It is stored too. */
export const ROBOTS_ERROR = "robots.txt answers ";

/** The status that such a `detail` names. */
export const robotsErrorIn = (detail = ""): string | undefined =>
  detail.startsWith(ROBOTS_ERROR) ? detail.slice(ROBOTS_ERROR.length) : undefined;

/** Each header by which a CDN marks its challenge, with the values that do. */
const CHALLENGES: [name: string, value: RegExp][] = [
  ["cf-mitigated", /./],
  ["cf-chl-bypass", /./],
  ["x-amzn-waf-action", /challenge|captcha/i],
  ["x-vercel-mitigated", /./],
  ["x-datadome", /./],
  ["x-kpsdk-ct", /./],
  ["server", /^ddos-guard/i],
];

/** Whatever the headers say. */
export const turnsRobotsAway = (status: number): boolean => status === 429 || status === 999;

export function isChallenge({ status, headers }: Pick<Answer, "status" | "headers">): boolean {
  // AWS WAF sends its challenge with 202, and its captcha with 405.
  if (status === 202 || status === 405) return headerOf(headers, "x-amzn-waf-action") !== undefined;
  return (
    (status === 403 || status === 503) && CHALLENGES.some(([name, value]) => value.test(headerOf(headers, name) ?? ""))
  );
}
