// Why a link was not checked, and the sentence that tells a link check's result.

import type { LinkType } from "../../extract/types.ts";
import { depthOf } from "../../spec/extent.ts";
import type { Spec } from "../../spec/types.ts";
import { counted, formatCount } from "../../words.ts";
import { createScope } from "../rules/scope.ts";
import type { PageRecord, Status } from "../stored/model.ts";
import type { Results } from "./results.ts";

/** How many distinct URLs were not checked, by reason. */
export type Unchecked = Record<string, number>;

/** Stands for the links of one page that could not all be read. */
export const PARTLY_READ = "partly-read";

/** Each goes on from a number. */
const REASONS: Partial<Record<string, string>> = {
  external: "outside the scope (`external: check` checks them)",
  excluded: "left out by include or exclude",
  depth: "beyond the depth limit",
  "max-pages": "beyond maxPages",
  "max-cost": "beyond maxCost",
  unfinished: "not reached, since the crawl did not finish",
  nofollow: "marked nofollow, or only named as a canonical URL or a translation",
  "not-followed": "not followed, such as canonical URLs and translations (`external: check` follows those)",
  robots: "disallowed by robots.txt",
  blocked: "on sites that turn robots away",
  "private-address": "at a private address",
  action: "that would change something on the site",
  logout: "that would log out",
  trap: "in a crawler trap",
};

/** `from` is the page that holds the link, and is unset for a seed. */
export type Explain = (url: string, type: LinkType, from?: PageRecord) => string;

/** Returns a function that tells why the crawl has no record of a URL. */
export async function explainer(results: Results): Promise<Explain> {
  const { spec } = results;
  const [scope, { state, limitedBy }] = await Promise.all([createScope(spec), results.status()]);
  return (url, type, from) => {
    if (from && scope.excluded(url)) return "excluded";
    if (from && type === "link") {
      // A seed's redirect may have moved the scope to where the page lies.
      const isInside = scope.locate(url, ["", scope.areaOf(from.url)]) !== undefined;
      if (!isInside && spec.external !== "check") return "external";
      if (isInside && !scope.included(url)) return "excluded";
      if (from.hops + 1 >= depthOf(spec)) return "depth";
    }
    if (state !== "finished") return "unfinished";
    if (limitedBy.includes("maxPages")) return "max-pages";
    if (limitedBy.includes("maxCost")) return "max-cost";
    return spec.nofollow ? "nofollow" : "not-followed";
  };
}

/** Undefined if every link was checked. */
export function uncheckedText({ [PARTLY_READ]: partly = 0, ...links }: Unchecked): string | undefined {
  const counts = Object.entries(links).sort(([, a], [, b]) => b - a);
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  const parts = counts.map(([reason, count]) => `${formatCount(count)} ${REASONS[reason] ?? `skipped as ${reason}`}`);
  const sentences = [
    total > 0 && `${counted(total, "link")} ${total === 1 ? "was" : "were"} not checked: ${parts.join("; ")}.`,
    partly > 0 && `${counted(partly, "page")} could be read only in part, and may hold more links.`,
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}

export function linkSummary(
  broken: number,
  unchecked: Unchecked,
  spec: Pick<Spec, "images" | "assets">,
  state: Status["state"] = "finished",
): string {
  const left = [
    state !== "finished" && "The crawl has not finished, so there may be more links.",
    uncheckedText(unchecked),
    !spec.assets &&
      `${spec.images ? "Scripts" : "Images, scripts"} and style sheets were not checked (\`assets\` checks them).`,
  ].filter(Boolean);
  if (broken > 0) return [`${counted(broken, "link")} ${broken === 1 ? "is" : "are"} broken.`, ...left].join(" ");
  return left.length ? `None of the checked links is broken. ${left.join(" ")}` : "No link is broken.";
}
