// Whether a URL may be asked for, and if not, why.
import { robotsAllow } from "../../web/robots.ts";
import { MAX_URL_LENGTH, originOf } from "../../web/url.ts";
import { trapIn } from "../rules/traps.ts";
import type { FetchEntry, Refusal } from "../stored/model.ts";
import type { Host } from "./host.ts";
import { refusalOf } from "./record.ts";
import { type RobotsVerdict, robotsOf, type Signals } from "./robots.ts";
import type { Visitor } from "./visitor.ts";

/** `later` while the host's robots.txt is not known. */
export type Admission = "admitted" | "later" | Refusal;

/** In seconds. With a longer `Crawl-delay`, a host is asked only for the seeds. */
const MAX_LINK_DELAY = 3600;

const skipped = (reason: string, detail: string): Refusal => ({ outcome: "skipped", reason, detail });
const whileClosed = ({ closure }: Host): Refusal | undefined => closure && refusalOf(closure);

/** For the entries of one batch: a robots.txt that cannot be had now is waited for only once. */
export function admitter(visitor: Visitor, host: Host, signals: Signals): (entry: FetchEntry) => Promise<Admission> {
  const verdicts = new Map<string, RobotsVerdict | undefined>();
  return async (entry) => {
    const { url } = entry;
    if (url.length > MAX_URL_LENGTH) return skipped("url-too-long", `over ${MAX_URL_LENGTH} characters`);
    const trap = trapIn(visitor.spec, entry);
    if (trap) return skipped("trap", trap);
    const harm = visitor.guard.refusalOf(entry);
    if (harm) return harm;
    if (!visitor.spec.robots) return whileClosed(host) ?? "admitted";
    const origin = originOf(url);
    if (!verdicts.has(origin)) verdicts.set(origin, await robotsOf(visitor, host, origin, signals));
    const verdict = verdicts.get(origin);
    if (!verdict) return "later";
    if ("refusal" in verdict) return whileClosed(host) ?? verdict.refusal;
    const { crawlDelay = 0 } = verdict.robots;
    if (crawlDelay > MAX_LINK_DELAY && entry.role !== "seed")
      return skipped("robots", `robots.txt asks for ${crawlDelay} s between requests`);
    if (!robotsAllow(verdict.robots, url)) return skipped("robots", "robots.txt disallows it");
    return whileClosed(host) ?? "admitted";
  };
}
