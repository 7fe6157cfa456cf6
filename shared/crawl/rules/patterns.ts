// Finds the few globs that cover most of a list of URLs.
import { originOf } from "../../web/url.ts";

export interface Pattern {
  glob: string;
  /** Of the URLs, the part that it covers and no earlier pattern does. */
  share: number;
}

const MAX_PATTERNS = 3;
const MIN_SHARE = 0.1;
const MAX_FOLDERS = 4;
const MAX_PARAMS = 8;
const MAX_GLOB = 120;
/** A narrower pattern wins if it covers this much of what the widest does. */
const NEARLY = 0.9;

/** What a glob or a shell would read in its own way stands for anything. */
const literal = (text: string): string => text.replace(/[*{}[\]'"]+/g, "*");
const shapeOf = (segment: string): string =>
  literal(segment).replace(/(?:%[\dA-F]{2})+|[\d*]+/gi, (part) => (part.startsWith("%") ? part : "*"));

/** The globs that match a URL, each with how narrow it is. */
function candidatesFor(url: string): Map<string, number> {
  const origin = originOf(url);
  const [path = "", query] = url.slice(url.indexOf("/", origin.indexOf("//") + 2)).split(/\?(.*)/s);
  const segments = path.split("/").slice(1);
  const found = new Map<string, number>([[`${literal(origin)}/**`, 0]]);
  for (let depth = 1; depth < segments.length && depth <= MAX_FOLDERS; depth++) {
    const folders = segments.slice(0, depth);
    for (const shape of [shapeOf, literal])
      found.set(`**/${folders.map(shape).join("/")}/**`, depth * 2 + Number(shape === literal));
  }
  // A wiki's namespace, such as `Special:`, is a folder too.
  const namespace = /^.*\/[A-Za-z_]+:/.exec(path)?.[0];
  if (namespace) found.set(`**${literal(namespace)}**`, 10);
  const shape = segments.map(shapeOf).join("/");
  if (query === undefined) found.set(`**/${shape}`, 10);
  else {
    for (const param of query.split("&", MAX_PARAMS)) {
      const [, name, word] = /^([\w.%-]+)=(?:([a-z_]+)$)?/i.exec(param) ?? [];
      if (name) found.set(`**{?,&}${name}=**`, 11);
      if (name && word) found.set(`**{?,&}${name}=${word}**`, 12);
    }
    found.set(`**/${shape}?**`, shape ? 13 : 1);
  }
  return found;
}

/** `allowed` says whether a glob may be offered. */
export function commonPatterns(urls: string[], allowed: (glob: string) => boolean): Pattern[] {
  const patterns: Pattern[] = [];
  let left = urls.map(candidatesFor);
  while (patterns.length < MAX_PATTERNS) {
    const counts = new Map<string, { glob: string; count: number; narrow: number }>();
    for (const candidates of left) {
      for (const [glob, narrow] of candidates)
        counts.set(glob, { glob, narrow, count: (counts.get(glob)?.count ?? 0) + 1 });
    }
    const common = [...counts.values()].filter(
      ({ glob, count }) =>
        count >= Math.max(2, urls.length * MIN_SHARE) && glob.length <= MAX_GLOB && /[^*/]/.test(glob) && allowed(glob),
    );
    const most = Math.max(...common.map(({ count }) => count));
    const [best] = common
      .filter(({ count }) => count >= most * NEARLY)
      .sort((a, b) => b.narrow - a.narrow || b.count - a.count);
    if (!best) break;
    patterns.push({ glob: best.glob, share: best.count / urls.length });
    left = left.filter((candidates) => !candidates.has(best.glob));
  }
  return patterns;
}
