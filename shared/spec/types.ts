import type { StoredCookie } from "../web/cookies.ts";
import type { FieldRule, Login, RenderSettings, Shaped } from "./schema.ts";

export type { ExtractRule, FieldRule, ItemsRule, Login, Loop, RenderSettings, RequestRule } from "./schema.ts";

export type ValueType = "number" | "integer" | "boolean" | "date" | "datetime" | "url";

/** What finds items: a CSS selector, a JSONPath or an XPath. */
export type Each = string | { xpath: string };

/** Text is a CSS selector, `selector@attribute` or a JSONPath. */
export type SingleField = string | FieldRule;

/** In a list of one, a field gives all its matches. */
export type Field = SingleField | [SingleField];

/** An integer too big for a number is kept as text: see `exact.ts`. */
export type Scalar = string | number | boolean;

/** In the form that Playwright saves. A domain with a leading dot includes its subdomains. */
export interface GivenCookie extends Omit<StoredCookie, "subdomains"> {
  /** Seconds since 1970. */
  expires?: number;
}

/** An origin's web storage, as Playwright saves it among its `origins`. */
export interface GivenStorage {
  origin: string;
  localStorage?: { name: string; value: string }[];
  sessionStorage?: { name: string; value: string }[];
}

/** The value of a `${NAME}` in a URL's query. */
export interface UrlSecret {
  name: string;
  value: string;
  /** What stands before it in its parameter, such as `key=`. */
  prefix: string;
  /** Those of the URLs in which the spec has it. No other gets it. */
  origins: string[];
}

/**
 * A checked spec with its defaults filled in. It survives `JSON.stringify` unchanged. A plain seed is a canonical URL,
 * `depth` and `maxPages` stay unset unless the user set them (see `extent.ts`), and a started crawl keeps only the base
 * name of its `hooks`. Each host in `insecure` is `name` or `name:port`.
 */
export interface Spec extends Omit<Shaped, "$schema" | "proxy" | "render" | "cookies"> {
  proxy?: string[];
  render?: RenderSettings;
  /** Empty once its secrets are taken out. */
  cookies?: (GivenCookie | GivenStorage)[];
  /** Only the command line sets them, from the environment. */
  urlSecrets?: UrlSecret[];
}

/** What a spec holds that only the fetcher may read. Header names are in lower case. */
export interface Secrets {
  headers: Record<string, string>;
  /** The headers of request rules, by place. */
  requestHeaders: Record<string, Record<string, string>>;
  /** Their names as they were written, by place; those of the spec itself at "". */
  spellings?: Record<string, string[]>;
  proxies: string[];
  /** The `secrets` of request rules, by place. */
  bodySecrets?: Record<string, Record<string, string>>;
  urlSecrets?: UrlSecret[];
  login?: Login;
  cookies?: Spec["cookies"];
}

/** A request rule with its inherited variables bound, still to be unfolded over its `for`. */
export interface Call {
  /** Where the rule stands in the spec, such as `seeds.0.items.then.1`. */
  place: string;
  /** Encoded by `spec/requests.ts`, and opaque elsewhere. */
  vars?: string;
  /** The page that the variables came from. */
  base?: string;
}

/** What sets a request apart from a plain GET of its URL. */
export interface RequestDetails extends Call {
  /** Unset for GET. */
  method?: string;
  body?: string;
  contentType?: string;
  /** A relative path, in which only the spec's own slashes divide folders. */
  saveAs?: string;
  /** Digests of the pages before it in an `until: empty` run. */
  seen?: string;
  /** Its `join`, where the same request had been made for another item, so that it needs a row of its own. */
  twin?: string;
}

export interface Request {
  url: string;
  /** Unset where the rule adds nothing to a plain seed, so that a link to the same URL is the same page. */
  details?: RequestDetails;
  /** The page whose answer led to it: the one before it in its run, or the one with its item. Unset for a seed. */
  parent?: string;
}

/** Counts by name, added up over a crawl to tell which rules and fields matched. */
export type Tallies = Record<string, number>;

/** For some tallies, by the same name, one case to show in a warning. */
export type Examples = Record<string, string>;
