// What a user's hooks are given, and what they may give back. The library exports these types.

type Cheerio = import("cheerio/slim").CheerioAPI;

export interface HookRequest {
  readonly url: string;
  readonly method: string;
  /** Names in lower case. What they are when the hook ends is sent. */
  headers: Record<string, string>;
  readonly body?: string;
}

/** An integer too large for a `number` is a `bigint`. */
export type HookItem = Record<string, unknown>;

export interface HookPage {
  url: string;
  status: number;
  /** Names in lower case. Repeated headers are joined by commas, and `set-cookie` is left out. */
  headers: Record<string, string>;
  body: Buffer;
  /** The body, decoded from its charset. */
  text: string;
  /** The page is parsed when this is first used. */
  $: Cheerio;
  /** Absolute URLs, before scope and globs are applied. */
  links: string[];
  /** From the spec's rules. */
  items: HookItem[];
}

type Sooner<T> = T | Promise<T>;

export interface Hooks {
  /** Before each try of a request, but not of robots.txt. */
  request?(request: HookRequest): unknown;
  /** For each 2xx answer but an image, an asset or a sitemap. A list that it returns replaces what was found. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook need not return anything
  page?(page: HookPage): Sooner<{ links?: (string | URL | undefined)[]; items?: HookItem[] } | undefined | void>;
  /** For each item, from a rule or from `page`. Null drops it. */
  item?(item: HookItem): Sooner<HookItem | null>;
}

export const HOOK_NAMES = ["request", "page", "item"] as const;
export type HookName = (typeof HOOK_NAMES)[number];

/** A hooks file with all that it imports, as one module. */
export interface CompiledHooks {
  /** The file's base name. */
  name: string;
  code: string;
  /** The source map, as JSON. */
  map: string;
}
