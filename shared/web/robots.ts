// robots.txt by RFC 9309.
import { kept } from "../memoize.ts";
import { escapeHighBytes, resolveLocation } from "./location.ts";
import { withoutFragment } from "./url.ts";

export interface Robots {
  /** `+` (allow) or `-`, then the pattern. In order of precedence, so the first that matches decides. */
  rules: string[];
  /** Seconds. */
  crawlDelay?: number;
  sitemaps: string[];
}

/** RFC 9309 asks for 500 KiB. What lies beyond is not read. */
export const ROBOTS_MAX_BYTES = 512_000;
/** A year, which no crawl outlasts. */
export const MAX_CRAWL_DELAY = 365 * 86_400;
const AGENT = "orbweaver";

interface Group {
  rules: Set<string>;
  crawlDelay?: number;
}

/** Gives rules and URLs one spelling: escapes in upper case, and only on the characters that need them. */
function normalize(bytes: string): string {
  const escapeOf = (char: string): string => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return bytes.replace(/%[0-9a-f]{2}|[^\w.~:/?[\]@!$&()*+,;=%-]/gi, (found) => {
    if (found.length === 1) return escapeOf(found);
    const char = String.fromCharCode(Number.parseInt(found.slice(1), 16));
    return /[\w.~-]/.test(char) ? char : found.toUpperCase();
  });
}

function patternOf(value: string): string {
  // A rule should be a path, but sites also write whole URLs and leave out the first slash.
  const path = value.replace(/^https?:\/\/[^/]*/i, "");
  const rooted = /^[/*]/.test(path) ? path : `/${path}`;
  return normalize(rooted)
    .replace(/\*+/g, "*")
    .replace(/\$(?!$)/g, "%24");
}

/** The file's bytes as latin1, in UTF-8 if it was saved as UTF-16, and without a line that the limit cut. */
function textOf(body: Buffer): string {
  const kept = body.subarray(0, ROBOTS_MAX_BYTES);
  const mark = kept.toString("hex", 0, 2);
  let bytes = kept;
  if (mark === "fffe" || mark === "feff") {
    const units = Buffer.from(kept.subarray(0, kept.length & ~1));
    bytes = Buffer.from((mark === "feff" ? units.swap16() : units).toString("utf16le"));
  }
  const text = bytes.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  if (body.length < ROBOTS_MAX_BYTES) return text;
  return text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r"), 0));
}

function* fieldsOf(text: string): Generator<[name: string, value: string]> {
  // With the high bytes escaped, `trim` cannot take A0 for a space.
  for (const line of escapeHighBytes(text).split(/[\r\n]+/)) {
    const [content = ""] = line.split("#", 1);
    const colon = content.indexOf(":");
    if (colon > 0)
      yield [
        content
          .slice(0, colon)
          .toLowerCase()
          .replace(/[\s_-]/g, ""),
        content.slice(colon + 1).trim(),
      ];
  }
}

/** Keeps what applies to Orbweaver: every group that names it, or else every group for `*`. */
export function parseRobots(body: Buffer, url: string): Robots {
  const groups = new Map<string, Group>();
  const sitemaps = new Set<string>();
  const current = new Set<Group>();
  let naming = false;

  for (const [name, value] of fieldsOf(textOf(body))) {
    if (name === "useragent") {
      if (!naming) current.clear();
      naming = true;
      const agent = /^(\*(?!\S)|[a-z_-]+)/.exec(value.toLowerCase())?.[0];
      if (agent !== AGENT && agent !== "*") continue;
      const group = groups.get(agent) ?? { rules: new Set() };
      groups.set(agent, group);
      current.add(group);
    } else if (name === "allow" || name === "disallow") {
      naming = false;
      if (value) for (const group of current) group.rules.add((name === "allow" ? "+" : "-") + patternOf(value));
    } else if (name === "crawldelay") {
      // Whoever writes a delay under one agent, and then names another, means two groups.
      naming = false;
      const seconds = Math.min(Number.parseFloat(value.replace(",", ".")), MAX_CRAWL_DELAY);
      if (seconds > 0) for (const group of current) group.crawlDelay = Math.max(seconds, group.crawlDelay ?? 0);
    } else if (name === "sitemap" && value) {
      const sitemap = resolveLocation(value, url);
      if (sitemap) sitemaps.add(sitemap);
    }
  }

  const group = groups.get(AGENT) ?? groups.get("*");
  // The longest pattern wins, and of two as long, the one that allows ("+" sorts before "-").
  const rules = [...(group?.rules ?? [])].sort((a, b) => b.length - a.length || a.charCodeAt(0) - b.charCodeAt(0));
  while (rules.at(-1)?.[0] === "+") rules.pop();
  return { rules, ...(group?.crawlDelay ? { crawlDelay: group.crawlDelay } : {}), sitemaps: [...sitemaps] };
}

interface Matcher {
  allow: boolean;
  /** The pattern, cut at each `*`. */
  start: string;
  middle: string[];
  /** Set if the pattern ends in `$`; `exact` if it has no `*` before that. */
  end?: string;
  exact: boolean;
}

const compiled = kept((rules: string[]) => rules.map(compile));

function compile(rule: string): Matcher {
  const anchored = rule.endsWith("$");
  const [start = "", ...middle] = rule.slice(1, anchored ? -1 : undefined).split("*");
  const exact = anchored && middle.length === 0;
  return { allow: rule[0] === "+", start, end: anchored ? middle.pop() : undefined, middle, exact };
}

/** Taking each part at its first place never spoils a match, so there is no going back. */
function matches({ start, middle, end, exact }: Matcher, path: string): boolean {
  if (exact) return path === start;
  if (!path.startsWith(start)) return false;
  let at = start.length;
  for (const part of middle) {
    const found = path.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return end === undefined || (path.length - end.length >= at && path.endsWith(end));
}

/** `url` is canonical. */
export function robotsAllow({ rules }: Robots, url: string): boolean {
  if (rules.length === 0) return true;
  const path = normalize(withoutFragment(url).slice(url.indexOf("/", "https://".length)))
    .replaceAll("*", "%2A")
    .replaceAll("$", "%24");
  if (path === "/robots.txt") return true;
  return compiled(rules).find((matcher) => matches(matcher, path))?.allow ?? true;
}
