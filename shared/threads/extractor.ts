// Extraction as the homes run it: in a thread, and so that whatever goes wrong costs only this page's items.
import { messageOf } from "../errors.ts";
import type { Extraction } from "../extract/types.ts";
import { orderedLoop } from "../spec/loops.ts";
import { followsLinks } from "../spec/requests.ts";
import { extractPlace, ruleAt, tallyKeys } from "../spec/rules.ts";
import type { Request, RequestDetails, Spec, Tallies } from "../spec/types.ts";
import { globMatcher } from "../web/glob.ts";
import type { Document } from "../web/types.ts";
import { wrap } from "./parcel.ts";
import { inThread } from "./pool.ts";
import { Stopped, type TimeLimit, timeLimitOf } from "./time-limit.ts";

const MAX_DETAIL = 200;

function problemOf(error: unknown): Extraction["problem"] {
  if (!(error instanceof Stopped)) return { reason: "unreadable", detail: messageOf(error).slice(0, MAX_DETAIL) };
  const detail = `the rules ${error.message}`.slice(0, MAX_DETAIL);
  return { reason: error.why === "time" ? "too-slow" : "too-complex", detail, retryable: true };
}

/** Which rule was at fault cannot be told, so the answer counts as unreadable for each that applies to it. */
function unreadable(spec: Spec, url: string, request?: RequestDetails): Tallies {
  const rules = request && !followsLinks(spec, request.place) ? [] : (spec.extract ?? []);
  const places = rules.flatMap(({ match = "**" }, index) => (globMatcher([match])(url) ? extractPlace(index) : []));
  return Object.fromEntries(
    [...(request ? [request.place] : []), ...places].map((at) => [tallyKeys.unreadable(at), 1]),
  );
}

/** A run of pages goes on past one whose items failed. */
async function following(
  spec: Spec,
  document: Document,
  request: RequestDetails,
  signal?: AbortSignal,
): Promise<Request[]> {
  const rule = ruleAt(spec, request.place);
  if (typeof rule === "string" || (rule.next === undefined && !orderedLoop(rule))) return [];
  return inThread("following", { spec: wrap(spec), document, request }, timeLimitOf(spec, signal)).catch(() => []);
}

/** A download has no query to run, and its body need not be copied to a thread. */
function hasWork(spec: Spec, request?: RequestDetails): boolean {
  const rule = request && ruleAt(spec, request.place);
  if (typeof rule !== "object") return true;
  const loop = orderedLoop(rule)?.[1];
  const asks = rule.items !== undefined || rule.next !== undefined || (loop !== undefined && "first" in loop);
  return asks || (spec.extract !== undefined && followsLinks(spec, (request as RequestDetails).place));
}

/** An `Extractor`. If the limit's signal aborts, the problem is one to retry. */
export async function extractInThread(
  spec: Spec,
  document: Document,
  request?: RequestDetails,
  limit: TimeLimit = timeLimitOf(spec),
): Promise<Extraction> {
  if (!hasWork(spec, request)) return (await import("../extract/items.ts")).extractItems(spec, document, request);
  try {
    return await inThread("extract", { spec: wrap(spec), document, request }, limit);
  } catch (error) {
    const onward = request ? await following(spec, document, request, limit.signal) : [];
    return {
      items: [],
      calls: [],
      following: onward,
      tallies: unreadable(spec, document.url, request),
      problem: problemOf(limit.signal?.aborted ? new Stopped("time", "were stopped") : error),
    };
  }
}
