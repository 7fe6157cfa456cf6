// The failures that cost a crawl much of its results, and so keep it from being good: see `read/good.ts`.
import { orderedLoop } from "../../spec/loops.ts";
import { ruleAt } from "../../spec/rules.ts";
import type { RequestRule } from "../../spec/types.ts";
import { counted, formatCount } from "../../words.ts";
import { namesLogin } from "../rules/login.ts";
import { hasFailed, isGone } from "../rules/outcomes.ts";
import { type Recorded, SESSION_REFUSED, UNCONFIRMED_COOKIES, UNCONFIRMED_LOGIN } from "../stored/model.ts";
import type { Result } from "../stored/pack.ts";
import { type Check, counting } from "./check.ts";

/** The losses that are no fault of the site. No record tells what they left out, and they fail the crawl's command. */
export const OWN_LOSSES = [
  "damaged-pack",
  "abandoned",
  "default-cap",
  UNCONFIRMED_LOGIN.doubted,
  UNCONFIRMED_COOKIES.doubted,
];
/** The codes of the warnings that mean that results are missing. A broken link, or a page that failed, is none of them. */
export const LOSSES = [...OWN_LOSSES, "chain-broken", "hooks-failed", "seeds-lost", "mostly-failed", "login-needed"];

/** Fewer failures than this are a small site's broken links. */
const MANY_FAILURES = 10;
const LOOKUP_KEYS = 100;
/** What sites answer for a page number past their last. */
const PAST_THE_END = [400, 404, 410, 416, 422];

export const RETRY = "`orbweaver retry` asks again for what may pass.";
export const TO_LOGIN = "a redirect to a login";

type Page = Recorded["page"];

/** This is all that shows that a pasted cookie has expired. */
export const isSentToLogin = ({ url, outcome, location = url }: Page): boolean =>
  outcome === "redirect" && namesLogin(new URL(location)) && !namesLogin(new URL(url));
export const describe = ({ page }: Pick<Result, "page">): string =>
  `${page.url} (${isSentToLogin(page) ? TO_LOGIN : (page.reason ?? page.status)})`;
/** The site may well have the page, and the crawl does not. */
export const isMissed = (page: Page): boolean => hasFailed(page) || isSentToLogin(page);
export const isChain = (rule: RequestRule): boolean => rule.next !== undefined || orderedLoop(rule) !== undefined;

/** It gave no page, and neither an ordinary redirect, the user's own limit nor a hook is the reason. */
export const isLost = ({ page, tallies }: Result): boolean =>
  Boolean(tallies?.[SESSION_REFUSED]) ||
  isSentToLogin(page) ||
  (page.outcome !== "ok" && page.outcome !== "redirect" && page.reason !== "max-cost" && page.reason !== "hook");

/** Whether the failure is how a loop with `until` is meant to end. */
function endsLoop(rule: RequestRule, { page, retryable }: Result): boolean {
  const loop = orderedLoop(rule)?.[1];
  if (!loop || "first" in loop || retryable || page.reason === "blocked") return false;
  if (loop.until === "missing") return page.outcome === "http-error" || page.reason === "not-the-file";
  return PAST_THE_END.includes(page.status ?? 0);
}

/** A run of `next`, `until` or a cursor that stopped at a failure. */
export const brokenChains: Check = (spec) => {
  const broken = { count: 0, example: "" };
  const note = (example: string): void => void Object.assign(broken, { count: broken.count + 1, example });
  const doubtful: { key: string; base: string; example: string }[] = [];
  return {
    see(result) {
      const { request } = result.entry;
      const rule = request && isLost(result) && ruleAt(spec, request.place);
      if (typeof rule !== "object" || !isChain(rule) || endsLoop(rule, result)) return;
      if (request?.base === undefined || !isGone(result.page)) note(describe(result));
      else doubtful.push({ key: result.key, base: request.base, example: describe(result) });
    },
    async warnings({ store }) {
      while (doubtful.length) {
        const group = doubtful.splice(-LOOKUP_KEYS);
        const keys = group.map(({ key }) => key);
        const rows = await store.rows(keys, "strong");
        // An item that leads straight to a missing page has an ordinary broken link.
        for (const [at, { base, example }] of group.entries()) if (rows[at]?.reach.parent !== base) note(example);
      }
      if (!broken.count) return [];
      const message = `${counted(broken.count, "chain")} of pages broke off, as at ${broken.example}.`;
      return [{ code: "chain-broken", message, remedy: `${RETRY} Otherwise crawl again once that page answers.` }];
    },
  };
};

export const failedHooks = counting(
  ({ page }) => page.reason === "hook",
  (count, { url, detail }) => ({
    code: "hooks-failed",
    message: `The hooks failed on ${counted(count, "page")}, such as ${url}: ${detail}.`,
    remedy: "Mend them, then run `orbweaver retry`.",
  }),
);

/** The site went down, or began to refuse the crawl, on the way. */
export const mostlyFailed: Check = () => {
  /** For the whole crawl, and by its place for each `then` rule, whose requests are no stray links. */
  const groups = new Map<string, { pages: number; failures: number; example: string }>();
  return {
    see(result) {
      const { entry, page, retryable } = result;
      if ((entry.role !== "page" && entry.role !== "seed") || page.reason === "hook") return;
      const isRefused = page.reason === "blocked" || page.status === 401 || page.status === 403;
      const isLoginPage = entry.chain !== undefined && namesLogin(new URL(page.url));
      for (const place of entry.request?.base === undefined ? [""] : ["", entry.request.place]) {
        const group = groups.get(place) ?? { pages: 0, failures: 0, example: "" };
        groups.set(place, group);
        if (page.outcome === "ok") group.pages += Number(!isLoginPage);
        else if (retryable || isRefused || (place && isSentToLogin(page)))
          Object.assign(group, { failures: group.failures + 1, example: describe(result) });
      }
    },
    warnings() {
      const bad = [...groups].find(
        ([place, { pages, failures }]) => failures > pages && (place || (pages && failures >= MANY_FAILURES)),
      );
      if (!bad) return [];
      const { pages, failures, example } = bad[1];
      const message = `${counted(failures, "page")} failed or were refused, such as ${example}, and only ${formatCount(pages)} came.`;
      return [
        { code: "mostly-failed", message, remedy: `${RETRY} \`exclude\` leaves out pages that are always refused.` },
      ];
    },
  };
};
