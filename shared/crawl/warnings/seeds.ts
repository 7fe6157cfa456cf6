// Seeds that gave no page, at the end of their redirects.
import { ruleAt } from "../../spec/rules.ts";
import type { RequestRule, Spec } from "../../spec/types.ts";
import { isNear } from "../../web/address.ts";
import { counted, formatCount } from "../../words.ts";
import { isGone } from "../rules/outcomes.ts";
import type { Warning } from "../stored/model.ts";
import type { Result } from "../stored/pack.ts";
import { type Advice, adviceFor } from "./advice.ts";
import type { Check } from "./check.ts";
import { describe, isChain, isLost, RETRY, TO_LOGIN } from "./losses.ts";

const SEEDS_SHOWN = 5;
/** A long list of seeds always has a few that are dead. */
export const LOST_SHARE = 0.1;
const LOOP: Advice & { cause: string } = {
  cause: "its redirects go round in a loop",
  text: "see where it leads in a browser, and start there",
};

/** Undefined for a loop. */
export function endOfRedirects(redirects: Map<string, string>, start: string): string | undefined {
  const walked = new Set<string>();
  let url = start;
  for (; redirects.has(url) && !walked.has(url); url = redirects.get(url) as string) walked.add(url);
  return walked.has(url) ? undefined : url;
}

/** An address that was typed without a scheme has been given https, which such a server may not speak. */
function mayLackTls({ url, reason, detail = "" }: Result["page"]): boolean {
  if (reason !== "network" && !(reason === "tls" && detail.includes("handshake"))) return false;
  const { protocol, hostname, port } = new URL(url);
  return protocol === "https:" && (port !== "" || isNear(hostname));
}

const plainAdvice = (url: string, otherwise: string): string =>
  `if the server has no TLS, crawl ${url.replace("https:", "http:")} instead. Otherwise ${otherwise}`;

function lossOf(spec: Spec, { page, retryable }: Result): typeof LOOP {
  const { detail, reason = "", status } = page;
  const usual = retryable ? "run `orbweaver retry` once the site answers" : "check that the address opens in a browser";
  const text = mayLackTls(page) ? plainAdvice(page.url, usual) : usual;
  return { cause: detail ?? (reason || `it answers ${status}`), ...(adviceFor(spec, reason) ?? { text }) };
}

function notCrawled(causes: Map<string, typeof LOOP>): Warning[] {
  const code = "seed-not-crawled";
  const warnings = [...causes].slice(0, SEEDS_SHOWN).map(([url, { cause, text, fix }]) => ({
    code,
    message: `The seed ${url} was not crawled: ${cause}.`,
    remedy: `${text.charAt(0).toUpperCase()}${text.slice(1)}.`,
    fix,
  }));
  if (causes.size <= SEEDS_SHOWN) return warnings;
  const message = `The same goes for ${counted(causes.size - SEEDS_SHOWN, "more seed")}.`;
  return [...warnings, { code, message, remedy: "`orbweaver export pages` has each with its reason, at 0 hops." }];
}

const isLogin = (loss: string): boolean => loss.endsWith(`(${TO_LOGIN})`);

/** Names each plain seed that was not crawled, and tells if so many starting points are lost that the crawl is not good. */
export const lostSeeds: Check = (spec) => {
  const redirects = new Map<string, string>();
  const causes = new Map<string, typeof LOOP>();
  const losses = new Map<string, string>();
  let [pages, all, lost, example] = [0, 0, 0, ""];
  function count(loss: string | false | undefined): void {
    all++;
    if (!loss) return;
    lost++;
    // So the example is a login only if every loss is.
    if (!example || !isLogin(loss)) example = loss;
  }
  return {
    see(result) {
      const { role, request } = result.entry;
      const { url, outcome, location } = result.page;
      if (role !== "sitemap" && outcome === "ok") pages++;
      if (role === "sitemap" && result.retryable) count(describe(result));
      if (role !== "seed" || request?.base !== undefined) return;
      if (request) {
        const rule = ruleAt(spec, request.place) as RequestRule;
        if (isChain(rule) || (outcome === "redirect" && !isLost(result))) return;
        // A loop over ids or page numbers may well ask for some that do not exist.
        return count(isLost(result) && !(rule.for && isGone(result.page)) && describe(result));
      }
      if (isLost(result)) losses.set(url, describe(result));
      else if (location) redirects.set(url, location);
      if (outcome !== "ok" && outcome !== "redirect") causes.set(url, lossOf(spec, result));
    },
    warnings(_, earlier) {
      for (const seed of spec.seeds.filter((one) => typeof one === "string")) {
        const end = endOfRedirects(redirects, seed);
        if (end === undefined) causes.set(seed, LOOP);
        count(end === undefined ? `${seed} (a loop of redirects)` : losses.get(end));
      }
      // Other warnings tell of a crawl with no page.
      if (!pages || !lost || lost < all * LOST_SHARE) return notCrawled(causes);
      if (isLogin(example) && earlier.some(({ code }) => code === "login-needed")) return notCrawled(causes);
      const message =
        all === 1
          ? `The only starting point gave nothing: ${example}.`
          : `${formatCount(lost)} of the ${counted(all, "starting point")} gave nothing, such as ${example}.`;
      const remedy = isLogin(example)
        ? "Crawl with a login or cookies that open it."
        : `${RETRY} Take a seed that is gone for good out of the spec.`;
      return [{ code: "seeds-lost", message, remedy }, ...notCrawled(causes)];
    },
  };
};
