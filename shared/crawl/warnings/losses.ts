// The failures that cost a crawl much of its results, and so keep it from being good: see `read/good.ts`.
import { orderedLoop } from "../../spec/loops.ts";
import { ruleAt } from "../../spec/rules.ts";
import type { RequestRule } from "../../spec/types.ts";
import { counted, formatCount } from "../../words.ts";
import { namesLogin } from "../actions/login.ts";
import { SESSION_REFUSED } from "../stored/model.ts";
import type { Result } from "../stored/pack.ts";
import type { Check } from "./check.ts";

/** A long list of seeds always has a few that are dead. */
const LOST_SEEDS_SHARE = 0.1;
/** Fewer failures than this are a small site's broken links. */
const MANY_FAILURES = 10;
/** How many requests are looked up, to tell a chain's first from its later ones. */
const MAX_LOOKUPS = 100;
/** What sites answer for a page number past their last. */
const PAST_THE_END = [400, 404, 410, 416, 422];

const RETRY = "`orbweaver retry` asks again for what may pass.";

type Answered = Pick<Result, "page">;

const isGone = ({ page }: Answered): boolean => page.status === 404 || page.status === 410;
/** This is all that shows that a pasted cookie has expired. */
const isSentToLogin = ({ page: { url, outcome, location = url } }: Answered): boolean =>
  outcome === "redirect" && namesLogin(new URL(location)) && !namesLogin(new URL(url));
export const describe = ({ page }: Answered): string =>
  `${page.url} (${isSentToLogin({ page }) ? "a redirect to a login" : (page.reason ?? page.status)})`;
/** The site may well have the page, and the crawl does not. */
export const isMissed = ({ page }: Answered): boolean =>
  page.outcome === "failed" || (page.outcome === "http-error" && !isGone({ page })) || isSentToLogin({ page });
const isChain = (rule: RequestRule): boolean => rule.next !== undefined || orderedLoop(rule) !== undefined;

/** It gave no page, and neither an ordinary redirect, the user's own limit nor a hook is the reason. */
const isLost = ({ page, tallies }: Result): boolean =>
  Boolean(tallies?.[SESSION_REFUSED]) ||
  isSentToLogin({ page }) ||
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
  const broken: { count: number; example?: Result } = { count: 0 };
  const note = (example: Result): void => void Object.assign(broken, { count: broken.count + 1, example });
  const doubtful: Result[] = [];
  return {
    see(result) {
      const { request } = result.entry;
      const rule = request && isLost(result) && ruleAt(spec, request.place);
      if (typeof rule !== "object" || !isChain(rule) || endsLoop(rule, result)) return;
      if (request?.base === undefined || !isGone(result)) note(result);
      else if (doubtful.length < MAX_LOOKUPS) doubtful.push(result);
    },
    async warnings({ store }) {
      const keys = doubtful.map(({ key }) => key);
      const rows = keys.length ? await store.rows(keys, "strong") : [];
      // An item that leads straight to a missing page has an ordinary broken link.
      for (const [at, one] of doubtful.entries()) if (rows[at]?.reach.parent !== one.entry.request?.base) note(one);
      if (!broken.example) return [];
      const message = `${counted(broken.count, "chain")} of pages broke off, as at ${describe(broken.example)}.`;
      return [{ code: "chain-broken", message, remedy: `${RETRY} Otherwise crawl again once that page answers.` }];
    },
  };
};

/** Some of the seeds gave nothing, and what lies behind them is missing. Other warnings tell of a crawl with no page. */
export const missingSeeds: Check = (spec) => {
  const requests = { all: 0, lost: 0 };
  const redirects = new Map<string, string>();
  const lost = new Map<string, string>();
  let [pages, example] = [0, ""];
  return {
    see(result) {
      const { role, request } = result.entry;
      const { url, outcome, location } = result.page;
      if (role !== "sitemap" && outcome === "ok") pages++;
      if (role === "sitemap" && result.retryable) {
        [requests.all, requests.lost, example] = [requests.all + 1, requests.lost + 1, describe(result)];
      }
      if (role !== "seed" || request?.base !== undefined) return;
      if (!request) {
        if (isLost(result)) lost.set(url, describe(result));
        else if (location) redirects.set(url, location);
        return;
      }
      const rule = ruleAt(spec, request.place) as RequestRule;
      if (isChain(rule) || (outcome === "redirect" && !isLost(result))) return;
      requests.all++;
      // A loop over ids or page numbers may well ask for some that do not exist.
      if (isLost(result) && !(rule.for && isGone(result)))
        [requests.lost, example] = [requests.lost + 1, describe(result)];
    },
    warnings() {
      let { all, lost: count } = requests;
      for (const seed of spec.seeds) {
        let url = typeof seed === "string" ? seed : undefined;
        if (url === undefined) continue;
        const walked = new Set<string>();
        for (; redirects.has(url) && !walked.has(url); url = redirects.get(url) as string) walked.add(url);
        const loss = walked.has(url) ? `${seed} (a loop of redirects)` : lost.get(url);
        all++;
        if (loss) [count, example] = [count + 1, loss];
      }
      if (!pages || !count || count < all * LOST_SEEDS_SHARE) return [];
      const message = `${formatCount(count)} of the ${counted(all, "starting point")} gave nothing, such as ${example}.`;
      return [{ code: "seeds-lost", message, remedy: `${RETRY} Take a seed that is gone for good out of the spec.` }];
    },
  };
};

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
        else if (retryable || isRefused || (place && isSentToLogin(result)))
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
        { code: "mostly-failed", message, remedy: `${RETRY} --exclude leaves out pages that are always refused.` },
      ];
    },
  };
};
