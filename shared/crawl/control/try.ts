// Tries a spec on the first page of each rule. Pages go through the crawl's own `visit`, so robots.txt, headers,
// cookies, delays and the address guard are as they will be in the crawl.

import { followsLinks, unfold } from "../../spec/requests.ts";
import { extractPlace, tallyKeys } from "../../spec/rules.ts";
import { splitSecrets } from "../../spec/secrets.ts";
import type { Call, Request, Spec, Tallies } from "../../spec/types.ts";
import { globMatcher } from "../../web/glob.ts";
import { robotsAllow } from "../../web/robots.ts";
import type { Fetcher } from "../../web/types.ts";
import { hostOf, originOf } from "../../web/url.ts";
import { holdHost } from "../fetch/host.ts";
import { refused, type Visited } from "../fetch/record.ts";
import { robotsOf } from "../fetch/robots.ts";
import { visit } from "../fetch/visit.ts";
import { Offers, offerFound, wantRequest } from "../rules/offers.ts";
import { createWorker, type Run } from "../run.ts";
import type { Definition, FetchSettings } from "../stored/definition.ts";
import { putJson } from "../stored/definition.ts";
import { blobKeys, urlOfKey } from "../stored/keys.ts";
import { type FetchEntry, FORMAT } from "../stored/model.ts";
import type { Wanted } from "../stored/pack.ts";
import type { Blobs, Clock, Ports, Store } from "../stored/ports.ts";

/** How many pages are fetched to find one for each `extract` rule. */
const MAX_SEARCHED_PAGES = 20;
const MAX_WAIT_MS = 60_000;
const MAX_LINKS = 10_000;

export interface TrialOptions {
  fetcher: Fetcher;
  clock: Clock;
  random(): number;
  signal: AbortSignal;
  allowPrivate: boolean;
  /** How many requests to list for each page. */
  limit: number;
}

export interface TriedPage {
  /** The request rule that asked for it, unless it is a crawled page. */
  place?: string;
  page: Visited["result"]["page"];
  items: string[];
  tallies: Tallies;
  /** The first of the requests that would follow. */
  requests: Request[];
  moreRequests: boolean;
  /** Among the requests, those left out for a null variable. */
  skipped: number;
  /** The links that would be followed. */
  links: string[];
}

/** A run that lives in memory. Fetching needs no more of a home than a place for its settings and hosts. */
async function scratchRun(given: Spec, { fetcher, clock, random, allowPrivate, signal }: TrialOptions): Promise<Run> {
  const objects = new Map<string, Buffer>();
  const blobs: Pick<Blobs, "put" | "get"> = {
    put: async (key, data) => void objects.set(key, data),
    get: async (key) => objects.get(key),
  };
  const store: Pick<Store, "host" | "putHost"> = { host: async () => undefined, putHost: async () => {} };
  const ports = { blobs, store: () => store, clock, random } as unknown as Ports;

  const id = "trial";
  const { spec, secrets } = splitSecrets({ ...given, retries: 0, since: undefined });
  const definition: Definition = { crawl: { v: FORMAT, id, run: id, fingerprint: "", createdAt: 0 }, spec };
  await putJson(ports.blobs, blobKeys.spec(id), definition);
  await putJson(ports.blobs, blobKeys.fetchSecrets(id), { ...secrets, allowPrivate } satisfies FetchSettings);
  signal.throwIfAborted();
  const budget = { batchSize: 1, fetchMs: 0, waitMs: MAX_WAIT_MS, packBytes: 0, offers: MAX_LINKS, overlap: true };
  return createWorker({ ports, fetcher, privateAddresses: "named", budget: { ...budget, inlineBytes: Infinity } }).run(
    id,
  );
}

async function fetchEntry(run: Run, entry: FetchEntry, signal: AbortSignal): Promise<Visited> {
  const host = await holdHost(run, hostOf(entry.url), 0).host;
  const later = {
    outcome: "skipped",
    reason: "wait",
    detail: "the host may not be asked for a minute or more",
  } as const;
  if (run.spec.robots) {
    const verdict = await robotsOf(run, host, originOf(entry.url), { stop: signal, abort: signal });
    if (!verdict || "refusal" in verdict) return refused(entry, verdict?.refusal ?? later);
    if (!robotsAllow(verdict.robots, entry.url)) {
      return refused(entry, { outcome: "skipped", reason: "robots", detail: "robots.txt disallows it" });
    }
  }
  if (!(await host.gate.enter(MAX_WAIT_MS, signal))) return refused(entry, later);
  const outcome = await visit(run, host, entry, { requester: await run.requester(), signal });
  host.gate.leave();
  return "again" in outcome ? fetchEntry(run, outcome.again, signal) : outcome;
}

/** Fetches a URL to the end of its redirects. `onward` is what the crawl would take on from that page. */
async function fetchPage(run: Run, wanted: Wanted, signal: AbortSignal): Promise<Visited & { onward: Wanted[] }> {
  const { key, reach, extra } = wanted;
  const entry: FetchEntry = { kind: "fetch", url: urlOfKey(key), role: reach.role, depth: reach.depth, ...extra };
  const visited = await fetchEntry(run, entry, signal);
  signal.throwIfAborted();
  const offers = new Offers(MAX_LINKS);
  offerFound(run, offers, { entry, found: visited.found ?? {}, at: reach });
  const onward = offers.list().filter(({ reach: { role } }) => role === "page" || role === "seed");
  return visited.found?.redirect && onward[0] ? fetchPage(run, onward[0], signal) : { ...visited, onward };
}

function describe(run: Run, visited: Visited & { onward: Wanted[] }, limit: number, own?: Request[]): TriedPage {
  const requests = [...(visited.following ?? [])];
  let [skipped, moreRequests] = [0, false];
  for (const call of visited.calls ?? []) {
    const unfolded = unfold(run.spec, call, 0, limit + 1);
    skipped += unfolded.skipped;
    if (requests.length <= limit) requests.push(...unfolded.requests);
    moreRequests ||= unfolded.more;
  }
  // The rule's own next pages come first, since a long list of items would otherwise hide them.
  const all = [...(own ?? []).slice(0, Math.ceil(limit / 2)), ...requests];
  return {
    page: visited.result.page,
    items: visited.items ?? [],
    tallies: visited.tallies ?? {},
    requests: all.slice(0, limit),
    moreRequests: moreRequests || all.length > limit || (own?.length ?? 0) > Math.ceil(limit / 2),
    skipped,
    links: visited.onward.map(({ key }) => urlOfKey(key)),
  };
}

/** Yields each page as it is fetched. Rejects with the signal's reason if that aborts. */
export async function* trySpec(spec: Spec, options: TrialOptions): AsyncGenerator<TriedPage> {
  const { signal, limit } = options;
  const run = await scratchRun(spec, options);
  const plainSeeds = spec.seeds.filter((seed) => typeof seed === "string");
  const frontier = new Map(plainSeeds.slice(0, MAX_LINKS).map((url) => [url, wantRequest(run, { url })]));
  const fetched = new Set<string>();
  let untried = (spec.extract ?? []).map(({ match = "**" }, index) => ({ index, matches: globMatcher([match]) }));

  /** Whether the page was the first for an `extract` rule. */
  function note({ key }: Wanted, { tallies = {}, onward, result }: Visited & { onward: Wanted[] }): boolean {
    fetched.add(key).add(result.key);
    for (const next of onward) if (!frontier.has(next.key)) frontier.set(next.key, next);
    const before = untried.length;
    const keysOf = (place: string): string[] => [tallyKeys.pages(place), tallyKeys.unreadable(place)];
    untried = untried.filter(({ index }) => !keysOf(extractPlace(index)).some((name) => name in tallies));
    return untried.length < before;
  }

  /** Tries one rule with the first of its calls that gives a request, then the rules nested in it. */
  async function* tryRule(calls: Call[]): AsyncGenerator<TriedPage> {
    for (const call of calls) {
      const [first, ...rest] = unfold(run.spec, call, 0, limit + 2).requests;
      if (!first) continue;
      const wanted = wantRequest(run, first);
      const visited = await fetchPage(run, wanted, signal);
      if (followsLinks(spec, call.place)) note(wanted, visited);
      yield { place: call.place, ...describe(run, visited, limit, call.base === undefined ? rest : []) };
      const nested = visited.calls ?? [];
      for (const place of new Set(nested.map((child) => child.place))) {
        yield* tryRule(nested.filter((child) => child.place === place));
      }
      return;
    }
  }

  for (const [index, seed] of spec.seeds.entries()) {
    if (typeof seed !== "string") yield* tryRule([{ place: `seeds.${index}` }]);
  }

  for (let searched = 0; searched < MAX_SEARCHED_PAGES; searched++) {
    const isFirstSeed = searched === 0 && plainSeeds.length > 0;
    const waiting = [...frontier.values()].filter(({ key }) => !fetched.has(key));
    const wanted = waiting.find(({ key }) => untried.some(({ matches }) => matches(urlOfKey(key)))) ?? waiting[0];
    if (!wanted || (!untried.length && !isFirstSeed)) return;
    const visited = await fetchPage(run, wanted, signal);
    if (note(wanted, visited) || isFirstSeed) yield describe(run, visited, limit);
  }
}
