// Whether a crawl is good: whether its results may take the place of an earlier crawl's.
import type { Crawl, Warning } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { gotPages } from "./results.ts";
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

/** What keeps a crawl from being good. A good one has no flaw. */
export async function flawsOf(ports: Ports, crawl: Crawl): Promise<Flaw[]> {
  const { state, ok, warnings = [] } = await counterOf(ports, crawl);
  if (state !== "finished") return [{ code: "unfinished", message: `It has not finished: its state is ${state}.` }];
  const losses = warnings.filter(({ code }) => LOSSES.includes(code));
  if (losses.length || (ok > 0 && (await gotPages(ports, crawl)))) return losses;
  return [{ code: "no-pages", message: "It got no page." }];
}
