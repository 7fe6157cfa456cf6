// Pages that a site sent in the place of those that were asked for: its login, or a notice.

import { SOFT_ERROR } from "../../extract/types.ts";
import type { Tallies } from "../../spec/types.ts";
import { counted } from "../../words.ts";
import { LOGIN_FORMS, UNCONFIRMED_COOKIES, UNCONFIRMED_LOGIN, type Warning } from "../stored/model.ts";
import { type Check, counting } from "./check.ts";
import { isSentToLogin, RETRY } from "./losses.ts";
import { LOST_SHARE } from "./seeds.ts";

/** A login page links to a few others, such as one for a lost password. With more, the site is open. */
const PAGES_AROUND_A_LOGIN = 10;

/** Seeds that led to a login, or showed its form, in a crawl that has no login. */
export const loginNeeded: Check = ({ login, cookies, headers = {}, seeds }) => {
  const sent = { count: 0, url: "" };
  return {
    see({ entry, page }) {
      if (entry.role === "seed" && entry.request?.base === undefined && isSentToLogin(page))
        Object.assign(sent, { count: sent.count + 1, url: page.location });
    },
    warnings({ tallies, examples, counter }) {
      const forms = tallies[LOGIN_FORMS] ?? 0;
      const count = sent.count + (counter.ok <= forms * PAGES_AROUND_A_LOGIN ? forms : 0);
      if (login || count < seeds.length * LOST_SHARE) return [];
      const url = sent.url || (examples[LOGIN_FORMS] as string);
      const code = "login-needed";
      const message = `The site wants a login: ${counted(count, "seed")} gave only its login page, ${url.split("?")[0]}.`;
      if (cookies || Object.keys(headers).some((name) => /^cookie$/i.test(name)))
        return [
          { code, message, remedy: "The cookies may have run out. Log in, and start a new crawl with new ones." },
        ];
      const remedy = "Give the spec a login, or a browser's `cookies`.";
      return [{ code, message, remedy, fix: { login: { url } } }];
    },
  };
};

function doubtsOfCookies(tallies: Tallies): Warning[] {
  const { doubted, alike, unlike } = UNCONFIRMED_COOKIES;
  const remedy = "Log in, save the cookies again, and start a new crawl. If a guest's view is wanted, leave them out.";
  const lead = "The cookies' session may have run out";
  if (tallies[doubted])
    return [{ code: doubted, message: `${lead}: pages link to the login, and none to a logout.`, remedy }];
  if (!tallies[alike] || tallies[unlike]) return [];
  return [{ code: alike, message: `${lead}: the site shows the same pages without them.`, remedy }];
}

/** Warns if the login or the cookies had no sign of their own that they worked, and no page gave one either. */
export function doubtsOfLogin(tallies: Tallies): Warning[] {
  if (tallies[UNCONFIRMED_LOGIN.confirmed]) return [];
  if (!tallies[UNCONFIRMED_LOGIN.doubted]) return doubtsOfCookies(tallies);
  const message = "Nothing shows that the login worked: the site showed the crawl the same pages as a guest.";
  const remedy =
    "Check its values. If they are right, set login.success to a selector that only a member's page matches.";
  return [{ code: UNCONFIRMED_LOGIN.doubted, message, remedy }];
}

export const unconfirmedLogin: Check = () => ({
  warnings: ({ tallies, whole }) => (whole ? doubtsOfLogin(tallies) : []),
});

export const softErrors = counting(
  ({ page }) => page.reason === SOFT_ERROR,
  (count, { url, detail }) => ({
    code: SOFT_ERROR,
    message: `${counted(count, "page")} came with status 200 and only a notice, as from a site under maintenance. At ${url}, ${detail}.`,
    remedy: `${RETRY} If those are the real pages, crawl with \`keepNotices\`.`,
  }),
);
