import { SOFT_ERROR } from "../../extract/types.ts";
import { counted } from "../../words.ts";
import { SESSION_REFUSED } from "../stored/model.ts";
import type { Result } from "../stored/pack.ts";
import type { Check } from "./check.ts";
import { describe } from "./losses.ts";

/** Pages and requests that are missing for a reason that may pass, and a crawl whose requests all came to nothing. */
export const unfetched: Check = () => {
  const passing: { count: number; example?: Result } = { count: 0 };
  let refusedRequest: Result | undefined;
  let pages = 0;
  return {
    see(result) {
      const { role, request } = result.entry;
      if (result.page.outcome === "ok" && role !== "sitemap") pages++;
      // A plain seed has a warning of its own, and a link that is only checked is no part of the crawl.
      if (role === "check" || (role === "seed" && !request)) return;
      if (result.page.reason === SOFT_ERROR) return;
      if (result.tallies?.[SESSION_REFUSED] || (result.retryable && result.page.outcome === "ok")) return;
      if (result.retryable) Object.assign(passing, { count: passing.count + 1, example: result });
      else if (request && result.page.outcome !== "redirect") refusedRequest = result;
    },
    warnings({ whole }) {
      if (passing.example) {
        const message = `${counted(passing.count, "URL")} failed for a reason that may pass, such as ${describe(passing.example)}.`;
        return [{ code: "unfetched", message, remedy: "`orbweaver retry` asks again." }];
      }
      if (!whole || pages > 0 || !refusedRequest) return [];
      const message = `No request got a page; one was ${describe(refusedRequest)}.`;
      return [{ code: "no-pages", message, remedy: "`orbweaver try` shows what each rule asks for, and gets." }];
    },
  };
};
