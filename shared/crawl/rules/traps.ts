// URLs that only a loop makes: a relative link that piles up, or a parameter that each page adds again.
import type { Spec } from "../../spec/types.ts";
import { globMatcher } from "../../web/glob.ts";
import type { FetchEntry } from "../stored/model.ts";

const TIMES = 4;
/** In segments. A longer run is not looked for. */
const MAX_RUN = 100;

function repeatedRun(path: string): string | undefined {
  const segments = path.split("/").slice(1);
  for (let length = 1; length <= Math.min(MAX_RUN, segments.length / TIMES); length++) {
    for (let at = length, same = 0; at < segments.length; at++) {
      same = segments[at] === segments[at - length] ? same + 1 : 0;
      if (same === (TIMES - 1) * length) return `/${segments.slice(at + 1 - length, at + 1).join("/")}`;
    }
  }
  return undefined;
}

function repeatedParam(query: string): string | undefined {
  const counts = new Map<string, number>();
  return query.split("&").find((param) => {
    const count = (counts.get(param) ?? 0) + 1;
    counts.set(param, count);
    return count === TIMES && param !== "";
  });
}

/** What a canonical URL repeats, in words. */
export function repetitionIn(url: string): string | undefined {
  const mark = url.indexOf("?");
  const run = repeatedRun(url.slice(url.indexOf("/", url.indexOf("//") + 2), mark < 0 ? undefined : mark));
  if (run) return `its path has ${run.slice(0, 100)} ${TIMES} times in a row`;
  const param = mark < 0 ? undefined : repeatedParam(url.slice(mark + 1));
  return param && `its query has ${param.slice(0, 100)} ${TIMES} times`;
}

/** Why a link is a trap, if it is one. What the user asked for is none, and neither is what leads no further. */
export function trapIn({ include }: Pick<Spec, "include">, { url, role, request }: FetchEntry): string | undefined {
  const repetition = role === "page" && !request ? repetitionIn(url) : undefined;
  return repetition && !(include && globMatcher(include)(url)) ? repetition : undefined;
}
