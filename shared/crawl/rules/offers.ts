// Which of a page's finds are offered, and at what reach. Pure: a replay offers the same.

import { depthOf, MAX_HOPS } from "../../spec/extent.ts";
import { followsLinks } from "../../spec/requests.ts";
import { onwardField, ruleAt } from "../../spec/rules.ts";
import type { Request, Spec } from "../../spec/types.ts";
import { referable, refererFor } from "../../web/referrer.ts";
import { hostOf, MAX_URL_LENGTH, originOf } from "../../web/url.ts";
import { shortHash } from "../stored/keys.ts";
import type { Entry, FetchEntry, Offer, Reach, Role } from "../stored/model.ts";
import type { Found, Result } from "../stored/pack.ts";
import { homeAfter } from "./headers.ts";
import { namesLogin } from "./login.ts";
import type { Scope } from "./scope.ts";
import { offerRequest } from "./twins.ts";

export interface Rules {
  spec: Spec;
  scope: Scope;
}

export const MAX_REDIRECTS = 20;
/** Style sheets in a row. Imports add no hop, so depth would not end them. */
export const MAX_IMPORTS = 10;
/** With more seeds on one host, their folders are not searched for sitemaps. */
const MAX_FOLDERS = 20;

const RANKS: Record<Role, { kind: number; tie: number }> = {
  check: { kind: 0, tie: 0 },
  image: { kind: 1, tie: 0 },
  asset: { kind: 1, tie: 1 },
  page: { kind: 2, tie: 0 },
  sitemap: { kind: 2, tie: 1 },
  seed: { kind: 2, tie: 2 },
};

/** Any page outranks any image or asset, and those any check; then fewer hops win; then a seed, sitemap or asset. */
export function reachOf(spec: Spec, role: Role, hops: number, parent?: string, moved?: Reach["moved"]): Reach {
  const { kind, tie } = RANKS[role];
  const rank = (kind * (MAX_HOPS + 1) + MAX_HOPS - hops) * 3 + tie;
  const reach: Reach = { rank, role, depth: kind === 2 ? depthOf(spec) - hops : 0, hops };
  if (parent) reach.parent = parent;
  if (moved) reach.moved = moved;
  return reach;
}

/** A URL past the limit is kept only as long as it takes to refuse it by name, and to tell it from others. */
export const bounded = (url: string): string =>
  url.length > MAX_URL_LENGTH ? `${url.slice(0, MAX_URL_LENGTH)}~${shortHash(url)}` : url;

/** A seed, or a request. One that the seeds' scope does not hold brings its own. */
export function offerOf({ spec, scope }: Rules, request: Request): Offer {
  const { details } = request;
  const url = bounded(request.url);
  const moved: Reach["moved"] = scope.locate(url, undefined) ? undefined : ["", scope.areaOf(url)];
  const reach = reachOf(spec, "seed", 0, request.parent, moved);
  return details ? offerRequest(spec, url, reach, { request: details }) : { key: url, reach };
}

/** The request that comes after an entry's in its run. A `next` link or a cursor is the site's choice, like a redirect. */
export function offerAfter(rules: Rules, entry: FetchEntry, next: Request): Offer {
  const offer = offerOf(rules, next);
  const rule = next.details && ruleAt(rules.spec, next.details.place);
  if (typeof rule !== "object" || !(rule.headers || rule.secrets) || onwardField(rule) === undefined) return offer;
  return { ...offer, extra: { ...offer.extra, ...homeAfter(entry, next.url) } };
}

function signIn(extra?: Partial<FetchEntry>): Partial<FetchEntry> | undefined {
  if (extra?.logout) return { logout: true };
  return extra?.action && extra.action !== "resource" ? { action: extra.action } : undefined;
}

/** The distinct URLs of a step, each at its best reach. */
export class Offers {
  readonly #best = new Map<string, Offer>();
  readonly #limit: number;

  constructor(limit: number, offers: Offer[] = []) {
    this.#limit = limit;
    for (const one of offers) this.add(one.key, one.reach, one.extra);
  }

  get room(): number {
    return Math.max(0, this.#limit - this.#best.size);
  }

  add(key: string, reach: Reach, extra?: Partial<FetchEntry>): void {
    const name = reach.join ? `${key} ${reach.join}` : key;
    const known = this.#best.get(name);
    const best = known && known.reach.rank >= reach.rank ? known : { key, reach, extra };
    // A link that acts is not made harmless by a plain one to the same URL.
    const sign = signIn(best === known ? extra : known?.extra);
    if (sign) this.#best.set(name, { ...best, extra: { ...best.extra, ...sign } });
    else if (best !== known) this.#best.set(name, best);
  }

  list(): Offer[] {
    return [...this.#best.values()];
  }
}

type Judge = (url: string) => Reach | undefined;

/** Judges URLs that scope and globs apply to. With `checks`, those out of scope may be asked for their status. */
function pageJudge({ spec, scope }: Rules, from: string, at: Reach, hops: number, checks: boolean): Judge {
  const reaches = {
    seeds: reachOf(spec, "page", hops, from),
    moved: reachOf(spec, "page", hops, from, at.moved),
    outside: checks && spec.external === "check" ? reachOf(spec, "check", hops, from) : undefined,
  };
  return (url) => {
    const area = scope.locate(url, at.moved);
    if (area ? !scope.included(url) : !reaches.outside) return undefined;
    return scope.excluded(url) ? undefined : reaches[area ?? "outside"];
  };
}

/** The links of a page at the depth limit that one more hop would have followed. */
export function linksBeyond(rules: Rules, url: string, found: Found, at: Reach): string[] {
  return at.depth === 1 && found.links ? found.links.filter(linkJudge(rules, url, found, at)) : [];
}

/** Where a seed's area lies after one more redirect. */
function movedBy({ spec, scope }: Rules, from: string, to: string, moved: Reach["moved"]): Reach["moved"] {
  // A login stands in the way of the seed, and may be another company's.
  if (namesLogin(new URL(to)) && !namesLogin(new URL(from))) return undefined;
  const [first, present] = moved ?? [scope.areaOf(from), scope.areaOf(from)];
  const entered = scope.areaOf(to);
  let area = entered;
  // `/docs` to `/docs/` shows that the seed was itself a folder.
  if (spec.scope === "prefix" && !entered.startsWith(scope.areaOf(`${from.split(/[?#]/, 1)[0]}/`))) {
    // A redirect within the area, such as to a language's folder, leaves it as it is.
    const holding = [first, present].filter((folder) => folder && entered.startsWith(folder));
    area = holding.sort((a, b) => b.length - a.length)[0] ?? entered;
  }
  return area === first ? undefined : [first, area];
}

/** The reach of the page that a seed moves on to. It is a link in all but its scope, and outranks a plain one. */
function leadingReach(rules: Rules, from: string, to: string, at: Reach, hops: number): Reach | undefined {
  const { spec, scope } = rules;
  if (hops > MAX_REDIRECTS || !scope.included(to) || scope.excluded(to)) return undefined;
  const reach = reachOf(spec, "page", hops, from, movedBy(rules, from, to, at.moved));
  return { ...reach, rank: reach.rank + 1, leads: true };
}

/** Judges a page's links, among which a seed's refresh takes the scope along. */
function linkJudge(rules: Rules, from: string, { movesTo }: Found, at: Reach): Judge {
  const judge = pageJudge(rules, from, at, at.hops + 1, true);
  if (movesTo === undefined || (at.role !== "seed" && !at.leads)) return judge;
  return (url) => (url === movesTo && leadingReach(rules, from, url, at, at.hops + 1)) || judge(url);
}

function redirectReach(rules: Rules, from: string, to: string, at: Reach): Reach | undefined {
  const { spec, scope } = rules;
  const leading = at.leads && leadingReach(rules, from, to, at, at.hops);
  if (at.role === "page") return leading || pageJudge(rules, from, at, at.hops, true)(to);
  if (at.role === "seed") return reachOf(spec, "seed", at.hops, from, movedBy(rules, from, to, at.moved));
  return at.role !== "sitemap" && scope.excluded(to) ? undefined : reachOf(spec, at.role, at.hops, from, at.moved);
}

/**
 * Offers what a page leads to, from `offset` on among its finds.
 * Returns the offset to go on from, if `offers` ran out of room.
 */
export function offerFound(
  rules: Rules,
  offers: Offers,
  page: { entry: FetchEntry; found: Found; at: Reach },
  offset = 0,
): number | undefined {
  const { spec, scope } = rules;
  const { entry, found, at } = page;
  const from = entry.url;
  if (found.redirect) {
    const { url, ...extra } = found.redirect;
    const reach = redirectReach(rules, from, url, at);
    const chain = [...(entry.chain ?? []), shortHash(from)];
    if (reach) {
      const next = offerRequest(spec, url, reach, {
        ...extra,
        chain,
        imports: entry.imports,
        trail: entry.trail,
        // What one hop was not told, no later one learns.
        referer: entry.referer && refererFor(entry.referer, from, entry.policy),
        policy: found.policy ?? entry.policy,
      });
      offers.add(next.key, next.reach, next.extra);
    }
  }
  const imports = found.sheet && (entry.imports ?? 0) + 1;
  if (imports ? imports > MAX_IMPORTS : at.depth === 0) return undefined;

  const image = reachOf(spec, "image", at.hops, from);
  const asset = reachOf(spec, "asset", at.hops, from);
  const sitemap = reachOf(spec, "sitemap", at.hops, from, at.moved);
  const referred = { referer: referable(from), policy: found.policy };
  const isMap = at.role !== "page";
  const links = at.depth > 1 && linkJudge(rules, from, found, at);
  const lists: [urls: string[] | undefined, judge: Judge | false, extra?: Partial<FetchEntry>][] = [
    [found.images, (url) => (scope.excluded(url) ? undefined : image), referred],
    [found.logouts, links, { ...referred, logout: true }],
    [found.dated?.links, links, found.dated && { ...referred, trail: found.dated.trail }],
    [found.links, links, referred],
    [found.listed, isMap && pageJudge(rules, from, at, at.hops, false)],
    [found.sitemaps, isMap && (() => sitemap)],
    [found.assets, (url) => (scope.excluded(url) ? undefined : asset), { ...referred, imports }],
  ];
  let start = 0;
  for (const [urls = [], judge, extra] of lists) {
    for (let index = Math.max(0, offset - start); judge && index < urls.length; index++) {
      const url = urls[index] as string;
      const reach = judge(url);
      if (!reach) continue;
      if (offers.room === 0) return start + index;
      const policy = found.policies?.[url];
      const action = found.actions?.[url];
      const own = policy || action ? { ...extra, ...(policy && { policy }), ...(action && { action }) } : extra;
      // At the lowest reach, so that a plain link to the same URL raises it, and has it fetched after all.
      offers.add(url, action === "resource" ? reachOf(spec, "check", reach.hops, from) : reach, own);
    }
    start += urls.length;
  }
  return undefined;
}

/** A seed's sitemaps are looked for where its redirects end, since that is where its scope lies. */
export function sitemapsEntry({ spec, scope }: Rules, { entry, page }: Result, at: Reach): Entry | undefined {
  if (!spec.sitemaps || (at.role !== "seed" && !at.leads) || page.outcome === "redirect") return undefined;
  if (entry.request && !followsLinks(spec, entry.request.place)) return undefined;
  const folder = new URL(".", entry.url).pathname;
  // A seed that is no page may be a sitemap itself, and a list of pages is no list of sites.
  const isFile = page.outcome === "ok" && page.charset === undefined;
  const looksInFolder = folder !== "/" && !isFile && scope.seedsOn(hostOf(entry.url)) <= MAX_FOLDERS;
  return { kind: "sitemaps", origin: originOf(entry.url), moved: at.moved, ...(looksInFolder && { folder }) };
}
