import type { Spec } from "../../spec/types.ts";
import { counted } from "../../words.ts";
import type { Result } from "../stored/pack.ts";
import { adviceFor } from "./advice.ts";
import type { Check } from "./check.ts";

const SEEDS_SHOWN = 5;
const LOOP = { cause: "its redirects go round in a loop", advice: "see where it leads in a browser, and start there" };

function lossOf(spec: Spec, { page, retryable }: Result): typeof LOOP {
  const { detail, reason = "", status } = page;
  const usual = retryable ? "run `orbweaver retry` once the site answers" : "check that the address opens in a browser";
  return { cause: detail ?? (reason || `it answers ${status}`), advice: adviceFor(spec, reason) ?? usual };
}

/** Seeds that gave no page, at the end of their redirects. */
export const lostSeeds: Check = (spec) => {
  const redirects = new Map<string, string>();
  const lost = new Map<string, typeof LOOP>();
  return {
    see(result) {
      const { role, request } = result.entry;
      const { url, outcome, location } = result.page;
      if (role !== "seed" || request || outcome === "ok") return;
      if (outcome === "redirect" && location) redirects.set(url, location);
      else lost.set(url, lossOf(spec, result));
    },
    warnings() {
      for (const seed of spec.seeds.filter((one) => typeof one === "string")) {
        const walked = new Set<string>();
        let url: string | undefined = seed;
        for (; url !== undefined && !walked.has(url); url = redirects.get(url)) walked.add(url);
        if (url !== undefined) lost.set(seed, LOOP);
      }
      const code = "seed-not-crawled";
      const warnings = [...lost].slice(0, SEEDS_SHOWN).map(([url, { cause, advice }]) => ({
        code,
        message: `The seed ${url} was not crawled: ${cause}.`,
        remedy: `${advice.charAt(0).toUpperCase()}${advice.slice(1)}.`,
      }));
      if (lost.size <= SEEDS_SHOWN) return warnings;
      const message = `The same goes for ${counted(lost.size - SEEDS_SHOWN, "more seed")}.`;
      return [...warnings, { code, message, remedy: "`orbweaver export pages` has each with its reason, at 0 hops." }];
    },
  };
};
