// Tries a spec on the first page of each rule. Pages go through the crawl's own `visit`, so robots.txt, headers,
// cookies, delays and the address guard are as they will be in the crawl.

import { LoginFailed } from "../../errors.ts";
import { featuresOf } from "../../features/index.ts";
import { followsLinks, unfold } from "../../spec/requests.ts";
import { extractPlace, tallyKeys } from "../../spec/rules.ts";
import { splitSecrets } from "../../spec/secrets.ts";
import type { Call, Request, Spec, Tallies } from "../../spec/types.ts";
import { globMatcher } from "../../web/glob.ts";
import { hostOf } from "../../web/url.ts";
import { admitter } from "../fetch/admit.ts";
import { type Host, loadHost, type VisitedRun } from "../fetch/host.ts";
import { refused, type Visit } from "../fetch/record.ts";
import { visit } from "../fetch/visit.ts";
import { createVisitor, type Network, type Visitor } from "../fetch/visitor.ts";
import { Offers, offerFound, offerOf, type Rules } from "../rules/offers.ts";
import { createScope } from "../rules/scope.ts";
import { urlOfKey } from "../stored/keys.ts";
import type { FetchEntry, Offer, Refusal } from "../stored/model.ts";
import { readResponse, type StoredResponse } from "../stored/pack.ts";
import type { Blobs, Clock } from "../stored/ports.ts";
import { type OwnResponse, readDom, readOwnResponses } from "../stored/rendering.ts";

/** How many pages are fetched to find one for each `extract` rule. */
const MAX_SEARCHED_PAGES = 20;
const MAX_WAIT_MS = 60_000;
const MAX_LINKS = 10_000;

export interface TrialOptions extends Omit<Network, "privateAddresses"> {
  clock: Clock;
  random(): number;
  signal: AbortSignal;
  allowPrivate: boolean;
  /** Not even a private address that the spec names. */
  publicOnly?: boolean;
  /** How many requests to list for each page. */
  limit: number;
  /** Pages to fetch besides. They are no seeds, so a host that only they name gets no credentials. */
  urls?: string[];
}

/** A page's body as a crawl would store it, without secrets. */
export interface Contents {
  /** Its DOM, if it was rendered. */
  content: StoredResponse;
  /** The answers to a rendered page's own requests. */
  own: OwnResponse[];
}

export interface TriedPage extends Pick<Visit, "examples" | "misses"> {
  /** The request rule that asked for it, unless it is a crawled page. */
  place?: string;
  /** Before any redirect. */
  asked: string;
  page: Visit["result"]["page"];
  /** Undefined if there was no answer. */
  contents(): Promise<Contents | undefined>;
  /** With `render`, whether it was rendered and why. */
  decision?: string;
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

/** A crawl that has no home: its hosts and files stay in memory. */
interface Trial extends Rules {
  visitor: Visitor;
  hosts: Map<string, Host>;
  signal: AbortSignal;
}

const WAIT: Refusal = { outcome: "skipped", reason: "wait", detail: "the host may not be asked for a minute or more" };

async function startTrial(given: Spec, options: TrialOptions): Promise<Trial> {
  const { clock, random, allowPrivate, signal } = options;
  signal.throwIfAborted();
  const { spec, secrets } = splitSecrets({ ...given, retries: 0, since: undefined });
  const objects = new Map<string, Buffer>();
  const run: VisitedRun = {
    id: "trial",
    spec,
    ports: {
      clock,
      random,
      blobs: { put: async (key, data) => void objects.set(key, data), get: async (key) => objects.get(key) },
    },
    store: { host: async () => undefined, putHost: async () => {} },
    budget: { batchSize: 1, fetchMs: 0, waitMs: MAX_WAIT_MS, inlineBytes: Infinity },
  };
  const network = { ...options, privateAddresses: options.publicOnly ? "none" : "named" } as const;
  const visitor = await createVisitor(run, network, async () => ({ ...secrets, allowPrivate }), await featuresOf(spec));
  return { spec, scope: await createScope(spec), visitor, hosts: new Map(), signal };
}

async function fetchEntry(trial: Trial, entry: FetchEntry): Promise<Visit> {
  const { visitor, hosts, signal } = trial;
  for (const { beforeStep } of visitor.stages) {
    const failure = await beforeStep?.(0, signal);
    if (failure) throw new LoginFailed(failure);
  }
  const name = hostOf(entry.url);
  const host = hosts.get(name) ?? (await loadHost(visitor, name, 0));
  hosts.set(name, host);
  const admission = await admitter(visitor, host, { stop: signal, abort: signal })(entry);
  if (typeof admission !== "string") return refused(entry, admission);
  if (admission === "later" || !(await host.gate.enter(MAX_WAIT_MS, signal))) return refused(entry, WAIT);
  const outcome = await visit(visitor, host, entry, { requester: await visitor.requester(), signal });
  host.gate.leave();
  return "again" in outcome ? fetchEntry(trial, outcome.again) : outcome;
}

async function contentsOf({ visitor }: Trial, { response, rendering, file }: Visit): Promise<Contents | undefined> {
  if (!response) return undefined;
  const { blobs } = visitor.ports;
  const pack = Buffer.concat([response, ...(rendering ? [rendering.dom, rendering.requests] : [])]);
  const reader: Pick<Blobs, "get"> = {
    get: async (key, range) => (range ? pack.subarray(range.offset, range.offset + range.length) : blobs.get(key)),
  };
  const sizes = rendering && { ...rendering, dom: rendering.dom.length, requests: rendering.requests.length };
  const body = { pack: "trial", offset: 0, length: response.length, file, rendering: sizes };
  const own = await readOwnResponses(reader, body);
  for (const one of own) if (one.file) one.body = (await blobs.get(one.file)) ?? one.body;
  return { content: (await readDom(reader, body)) ?? (await readResponse(reader, body)), own };
}

const entryOf = ({ key, reach, extra }: Offer): FetchEntry => ({
  kind: "fetch",
  url: urlOfKey(key),
  role: reach.role,
  depth: reach.depth,
  ...extra,
});

/** Fetches a URL to the end of its redirects. `onward` is what the crawl would take on from that page. */
async function fetchPage(trial: Trial, offer: Offer): Promise<Visit & { onward: Offer[] }> {
  const entry = entryOf(offer);
  const visited = await fetchEntry(trial, entry);
  trial.signal.throwIfAborted();
  const offers = new Offers(MAX_LINKS);
  offerFound(trial, offers, { entry, found: visited.found ?? {}, at: offer.reach });
  const onward = offers.list().filter(({ reach: { role } }) => role === "page" || role === "seed");
  if (visited.found?.redirect && onward[0]) return fetchPage(trial, onward[0]);
  const { guard } = trial.visitor;
  return { ...visited, onward: onward.filter((next) => !guard.refusalOf(entryOf(next))) };
}

function describe(
  trial: Trial,
  { key }: Offer,
  visited: Visit & { onward: Offer[] },
  limit: number,
  own?: Request[],
): TriedPage {
  const requests = [...(visited.following ?? [])];
  let [skipped, moreRequests] = [0, false];
  for (const call of visited.calls ?? []) {
    const unfolded = unfold(trial.spec, call, 0, limit + 1);
    skipped += unfolded.skipped;
    if (requests.length <= limit) requests.push(...unfolded.requests);
    moreRequests ||= unfolded.more;
  }
  // The rule's own next pages come first, since a long list of items would otherwise hide them.
  const all = [...(own ?? []).slice(0, Math.ceil(limit / 2)), ...requests];
  return {
    asked: urlOfKey(key),
    page: visited.result.page,
    contents: () => contentsOf(trial, visited),
    items: visited.items ?? [],
    tallies: visited.tallies ?? {},
    decision: visited.decision,
    examples: visited.examples,
    misses: visited.misses,
    requests: all.slice(0, limit),
    moreRequests: moreRequests || all.length > limit || (own?.length ?? 0) > Math.ceil(limit / 2),
    skipped,
    links: visited.onward.map(({ key }) => urlOfKey(key)),
  };
}

/** Yields each page as it is fetched. Rejects with the signal's reason if that aborts. */
export async function* trySpec(spec: Spec, options: TrialOptions): AsyncGenerator<TriedPage> {
  const { limit } = options;
  const trial = await startTrial(spec, options);
  const plainSeeds = spec.seeds.filter((seed) => typeof seed === "string");
  const frontier = new Map(plainSeeds.slice(0, MAX_LINKS).map((url) => [url, offerOf(trial, { url })]));
  const fetched = new Set<string>();
  const requested = new Set<string>();
  let untried = (spec.extract ?? []).map(({ match = "**" }, index) => ({ index, matches: globMatcher([match]) }));

  /** Whether the page was the first for an `extract` rule. */
  function note({ key }: Offer, { tallies = {}, onward, result }: Visit & { onward: Offer[] }): boolean {
    fetched.add(key).add(result.key);
    for (const next of onward) if (!frontier.has(next.key)) frontier.set(next.key, next);
    const before = untried.length;
    const keysOf = (place: string): string[] => [tallyKeys.pages(place), tallyKeys.unreadable(place)];
    // A rule with a type runs on every page, and is tried by the first on which it finds something.
    const isTried = (index: number): boolean =>
      (spec.extract?.[index]?.type ? [tallyKeys.items(extractPlace(index))] : keysOf(extractPlace(index))).some(
        (name) => name in tallies,
      );
    untried = untried.filter(({ index }) => !isTried(index));
    return untried.length < before;
  }

  /** Tries one rule with the first of its calls that gives a request, then the rules nested in it. */
  async function* tryRule(calls: Call[]): AsyncGenerator<TriedPage> {
    for (const call of calls) {
      const [first, ...rest] = unfold(trial.spec, call, 0, limit + 2).requests;
      if (!first) continue;
      const offer = offerOf(trial, first);
      const visited = await fetchPage(trial, offer);
      if (followsLinks(spec, call.place)) note(offer, visited);
      requested.add(first.url).add(visited.result.page.url);
      yield { place: call.place, ...describe(trial, offer, visited, limit, call.base === undefined ? rest : []) };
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

  for (const url of options.urls ?? []) {
    if (requested.has(url) || fetched.has(url)) continue;
    const offer = offerOf(trial, { url });
    const visited = await fetchPage(trial, offer);
    note(offer, visited);
    yield describe(trial, offer, visited, limit);
  }

  for (let searched = 0; searched < MAX_SEARCHED_PAGES; searched++) {
    const isFirstSeed = searched === 0 && plainSeeds.length > 0 && !options.urls?.length;
    const waiting = [...frontier.values()].filter(({ key }) => !fetched.has(key));
    const offer = waiting.find(({ key }) => untried.some(({ matches }) => matches(urlOfKey(key)))) ?? waiting[0];
    if (!offer || (!untried.length && !isFirstSeed)) return;
    const visited = await fetchPage(trial, offer);
    if (note(offer, visited) || isFirstSeed) yield describe(trial, offer, visited, limit);
  }
}
