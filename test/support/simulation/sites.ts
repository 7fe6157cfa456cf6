// A random web, as data.
import type { Dice } from "./dice.ts";

/** What a body leads to and holds. The oracle reads this, never the engine's parse of the body. */
export interface Content {
  links?: string[];
  images?: string[];
  listed?: string[];
  sitemaps?: string[];
  /** Each as its URL and, after a space, its body. */
  requests?: string[];
  skippedRequests?: number;
  /** Each item's `token` field. */
  items?: string[];
}

export interface Served extends Content {
  type: string;
  body: string;
}

export type Trouble = "network" | "timeout" | 500 | 429;

export type Page = { ms: number } & (
  | {
      kind: "body";
      /** `serial` is new for each answer, so two attempts never store the same body. */
      serve(serial: number): Served;
      /** It fails so many times first. Infinity lasts until the user retries. */
      trouble?: { kind: Trouble; times: number };
      /** It redirects there until it is sent this cookie, which it sets itself if `to` is its own URL. */
      gate?: { to: string; cookie: string };
    }
  | { kind: "redirect"; to: string; sets?: string }
  | { kind: "killer" }
);

/** A token bucket. A request that finds it empty gets a 429. */
export interface Limit {
  perSecond: number;
  burst: number;
  /** Its refusals have a Retry-After. */
  tells: boolean;
}

export interface Sites {
  hosts: string[];
  /** By URL and, after a space, the request's body. Anything else is a 404. */
  pages: Map<string, Page>;
  robots: Map<string, { disallow?: string; crawlDelay?: number; failures: number }>;
  /** By host. */
  limits?: Map<string, Limit>;
  /** It answers nothing until the user retries. */
  dead?: { host: string; kind: "network" | "timeout" };
}

export function html(serial: number, links: string[], images: string[], count: number): Served {
  const items = Array.from({ length: count }, (_, index) => `t${serial}-${index}`);
  const tags = [
    ...links.map((url) => `<a href="${url}">a</a>`),
    ...images.map((url) => `<img src="${url}">`),
    ...items.map((token) => `<li id="${token}"></li>`),
  ];
  return { type: "text/html", body: `<!doctype html><title>${serial}</title>${tags.join("")}`, links, images, items };
}

function sitemap(serial: number, urls: string[], index: boolean): Served {
  const [root, entry] = index ? ["sitemapindex", "sitemap"] : ["urlset", "url"];
  const entries = urls.map((url) => `<${entry}><loc>${url}</loc></${entry}>`).join("");
  const body = `<?xml version="1.0"?><${root}>${entries}</${root}><!--${serial}-->`;
  return { type: "application/xml", body, [index ? "sitemaps" : "listed"]: urls };
}

export const picture = (serial: number): Served => ({ type: "image/png", body: `picture ${serial}` });

export function drawTrouble(dice: Dice, chance: number): { kind: Trouble; times: number } | undefined {
  if (!dice.chance(chance)) return undefined;
  return { kind: dice.pick(["network", "timeout", 500, 429]), times: dice.pick([1, 1, 2, Infinity]) };
}

function drawLimit(dice: Dice): Limit {
  return { perSecond: dice.pick([1, 2, 5, 20]), burst: dice.pick([1, 1, 2, 5]), tells: dice.chance(0.25) };
}

/** On a tangled web, many URLs redirect and are both linked and shown as images, so that their roles change. */
export function drawSites(dice: Dice, { killers, tangled }: { killers: boolean; tangled: boolean }): Sites {
  const hosts = dice.some(tangled ? 2 : 1, 4, (index) => `h${index}.test`);
  const size = Math.ceil(dice.int(tangled ? 12 : 4, 26) / hosts.length);
  const urls = hosts.flatMap((host) => Array.from({ length: size }, (_, index) => `http://${host}/p${index}`));
  const pictures = dice.some(1, 4, (index) => `http://${dice.pick(hosts)}/i${index}.png`);
  const sites: Sites = { hosts, pages: new Map(), robots: new Map() };
  const { pages } = sites;
  const share = (most: number): number => (dice.chance(0.5) ? most * dice.next() : 0);
  const shares = {
    redirect: tangled ? 0.45 : share(0.4),
    gate: share(0.15),
    trouble: share(0.4),
    change: share(1),
    missing: share(0.1),
  };
  const ms = (): number => dice.pick([5, 5, 30, 30, 200, 1500]);
  const drawLinks = (): string[] =>
    dice.some(1, dice.pick([2, 3, 7]), () => dice.pick(dice.chance(0.04) ? pictures : urls));

  if (dice.chance(0.08)) sites.dead = { host: "dead.test", kind: dice.pick(["network", "timeout"]) };
  const graves = sites.dead ? dice.some(1, 30, (index) => `http://dead.test/p${index}`) : [];
  for (const url of pictures) pages.set(url, { kind: "body", ms: ms(), serve: picture });
  for (const [index, url] of urls.entries()) {
    const isSeed = url.endsWith("/p0");
    if (!isSeed && dice.chance(shares.missing)) continue;
    if (!isSeed && dice.chance(shares.redirect)) {
      // A target that nothing else leads to shows at once if its redirect is mishandled.
      const to = dice.chance(0.5) ? dice.pick(urls) : `${url}-moved`;
      pages.set(url, { kind: "redirect", ms: ms(), to });
      pages.set(`${url}-moved`, { kind: "body", ms: ms(), serve: (serial) => html(serial, drawLinks(), [], 1) });
      continue;
    }
    const links = [...drawLinks(), ...(isSeed ? drawLinks() : []), ...(index === 0 ? graves : [])];
    const images = dice.some(0, 2, () => dice.pick(dice.chance(tangled ? 0.9 : 0.1) ? urls : pictures));
    const changes = dice.chance(shares.change);
    const serve = (serial: number): Served => html(serial, changes ? drawLinks() : links, images, dice.int(0, 2));
    const gate = dice.chance(shares.gate) ? { to: dice.pick([url, `${url}-gate`]), cookie: `c${index}` } : undefined;
    if (gate && gate.to !== url) pages.set(gate.to, { kind: "redirect", ms: ms(), to: url, sets: gate.cookie });
    const trouble = gate || index === 0 ? undefined : drawTrouble(dice, shares.trouble);
    pages.set(url, { kind: "body", ms: ms(), serve, gate, trouble });
  }
  const victim = dice.pick(urls);
  if (killers && dice.chance(0.1)) pages.set(victim, { kind: "killer", ms: ms() });

  for (const host of hosts) {
    const listed = dice.some(1, 6, () => dice.pick(urls));
    const inner = `http://${host}/inner.xml`;
    const nested = dice.chance(0.3);
    pages.set(inner, { kind: "body", ms: ms(), serve: (serial) => sitemap(serial, listed, false) });
    const serve = (serial: number): Served => sitemap(serial, nested ? [inner] : listed, nested);
    pages.set(`http://${host}/sitemap.xml`, { kind: "body", ms: ms(), serve });
    if (dice.chance(0.4)) continue;
    sites.robots.set(host, {
      disallow: dice.chance(0.4) ? "/p2" : undefined,
      crawlDelay: dice.pick([undefined, undefined, 1, 4]),
      failures: dice.pick([0, 0, 0, 0, 1, 3]),
    });
  }
  if (dice.chance(0.25)) sites.limits = new Map(dice.some(1, 3, () => [dice.pick(hosts), drawLimit(dice)]));
  return sites;
}
