import { LRUCache } from "lru-cache";
import { followsLinks, unfold } from "../../spec/requests.ts";
import type { Spec } from "../../spec/types.ts";
import { globMatcher } from "../../web/glob.ts";
import { hostOf } from "../../web/url.ts";
import type { Reach } from "../stored/model.ts";

/** Which URLs a crawl follows. An area is one seed's share of the scope: a host, a domain, or a host and folder. */
export interface Scope {
  areaOf(url: string): string;
  /** `seeds` if the URL lies in a seed's area, `moved` if in the one that a seed's redirect led to, or in one of `more`. */
  locate(url: string, moved: Reach["moved"], more?: Set<string>): "seeds" | "moved" | undefined;
  /** How many seeds a host has. */
  seedsOn(host: string): number;
  included(url: string): boolean;
  excluded(url: string): boolean;
}

function folderOf(url: string): string {
  const path = url.slice(url.indexOf("/", url.indexOf("//") + 2)).split(/[?#]/, 1)[0] ?? "/";
  // Some sites write escapes in lower case, and a seed typed as text has them in upper case.
  return hostOf(url) + path.slice(0, path.lastIndexOf("/") + 1).replace(/%[\da-f]{2}/gi, (hex) => hex.toUpperCase());
}

async function domainNamer(): Promise<(url: string) => string> {
  const { getDomain } = await import("tldts");
  const domains = new LRUCache<string, string>({ max: 10_000 });
  return (url) => {
    const host = hostOf(url);
    let domain = domains.get(host);
    if (!domain) {
      // Private suffixes count, or one github.io site would take in all the others.
      domain = getDomain(host, { allowPrivateDomains: true, validateHostname: false }) ?? host.replace(/:\d+$/, "");
      domains.set(host, domain);
    }
    return domain;
  };
}

function seedUrls(spec: Spec): string[] {
  return spec.seeds.flatMap((seed, index) => {
    if (typeof seed === "string") return seed;
    const place = `seeds.${index}`;
    return followsLinks(spec, place) ? unfold(spec, { place }, 0, 1).requests.map(({ url }) => url) : [];
  });
}

function countSeeds(spec: Spec, groupOf: (url: string) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const group of seedUrls(spec).map(groupOf)) counts.set(group, (counts.get(group) ?? 0) + 1);
  return counts;
}

export async function createScope(spec: Spec): Promise<Scope> {
  const areaOf =
    spec.scope === "domain" ? await domainNamer() : { host: hostOf, prefix: folderOf, any: () => "" }[spec.scope];
  const seedsIn = countSeeds(spec, areaOf);
  let seedsByHost: Map<string, number> | undefined;

  const enclosing = (area: string): string | undefined =>
    spec.scope === "prefix" ? area.slice(0, area.lastIndexOf("/", area.length - 2) + 1) || undefined : undefined;

  return {
    areaOf,
    locate(url, moved, more) {
      if (spec.scope === "any") return "seeds";
      for (let area: string | undefined = areaOf(url); area !== undefined; area = enclosing(area)) {
        if (area === moved?.[1] || more?.has(area)) return "moved";
        // The seed that moved no longer holds its old area.
        if ((seedsIn.get(area) ?? 0) > (area === moved?.[0] ? 1 : 0)) return "seeds";
      }
      return undefined;
    },
    seedsOn(host) {
      seedsByHost ??= countSeeds(spec, hostOf);
      return seedsByHost.get(host) ?? 0;
    },
    included: spec.include?.length ? globMatcher(spec.include) : () => true,
    excluded: spec.exclude?.length ? globMatcher(spec.exclude) : () => false,
  };
}
