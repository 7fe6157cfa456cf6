// Whether a crawl is good: whether its results may take the place of an earlier crawl's.
import type { Crawl, Warning } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { openResults } from "./results.ts";
import { counterOf } from "./status.ts";

/** The warnings that mean that results are missing. A broken link, or a page that failed, is none of them. */
const LOSSES = [
  "damaged-pack",
  "abandoned",
  "default-cap",
  "chain-broken",
  "hooks-failed",
  "seeds-lost",
  "mostly-failed",
];

/** `code` is a warning's, or `unfinished` or `no-pages`. */
export type Flaw = Pick<Warning, "code" | "message">;

/** Whether anything is `ok` but the sitemaps that the crawl looked for by itself. Its counter says that something is. */
async function gotPages(ports: Ports, crawl: Crawl): Promise<boolean> {
  const results = await openResults(ports, crawl, () => {});
  if (!results.spec.sitemaps) return true;
  for await (const { role } of results.pages({ where: ({ outcome }) => outcome === "ok" })) {
    if (role !== "sitemap") return true;
  }
  return false;
}

/** What keeps a crawl from being good. A good one has no flaw. */
export async function flawsOf(ports: Ports, crawl: Crawl): Promise<Flaw[]> {
  const { state, ok, warnings = [] } = await counterOf(ports, crawl);
  if (state !== "finished") return [{ code: "unfinished", message: `It has not finished: its state is ${state}.` }];
  const losses = warnings.filter(({ code }) => LOSSES.includes(code));
  if (ok > 0 && (await gotPages(ports, crawl))) return losses;
  return [...losses, { code: "no-pages", message: "It got no page." }];
}
